/* MetricKit's diagnostics, as an app saves them from jsonRepresentation(). That may be any of:
 *
 *     a payload      {"hangDiagnostics": [DIAGNOSTIC, ...], "crashDiagnostics": [...], ...}
 *     a diagnostic   {"callStackTree": TREE, "diagnosticMetaData": {"hangDuration": "2 sec", ...}}
 *     a tree         {"callStackPerThread": true, "callStacks": [{"callStackRootFrames": [...]}]}
 *
 * Frames have an image, an offset and a count that includes their "subFrames". There are no names,
 * times or states. The keys are Apple's; what they mean in each kind is inferred from reports. */
#include "import/metrickit/metrickit.h"

#include "import/common/json/document.h"
#include "import/common/json/extent.h"
#include "import/metrickit/frames.h"

#include <inttypes.h>

/* How far down a payload may lie, in what an app has wrapped it in. */
#define MAX_WRAPPING_DEPTH 8
#define MAX_DIAGNOSTICS 10000

enum diagnostic_kind {
    KIND_UNKNOWN,
    KIND_CRASH,
    KIND_HANG,
    KIND_CPU,
    KIND_DISK_WRITES,
    KIND_LAUNCH,
    KIND_LIMIT,
};

static const struct {
    const char *name;
    const char *list;   /* its key in a payload */
    const char *amount; /* the key in its metadata that no other kind has */
} kinds[KIND_LIMIT] = {
    [KIND_UNKNOWN] = {"call stack tree", "", ""},
    [KIND_CRASH] = {"crash", "crashDiagnostics", "signal"},
    [KIND_HANG] = {"hang", "hangDiagnostics", "hangDuration"},
    [KIND_CPU] = {"CPU exception", "cpuExceptionDiagnostics", "totalCPUTime"},
    [KIND_DISK_WRITES] = {"disk writes", "diskWriteExceptionDiagnostics", "writesCaused"},
    [KIND_LAUNCH] = {"launch", "appLaunchDiagnostics", "launchDuration"},
};

struct diagnostic {
    enum diagnostic_kind kind;
    struct json tree, metadata, payload; /* the last two may be missing */
};

typedef ARRAY(struct diagnostic) diagnostic_list;

static bool probe(const struct input *input)
{
    const struct text json = json_after_preamble(input->head);
    return text_contains(json, TEXT("\"callStackRootFrames\"")) ||
           text_contains(json, TEXT("\"callStackPerThread\""));
}

/* ---- Finding the diagnostics ---- */

static bool looks_like_crash(struct json tree)
{
    JSON_EACH (stack, json_member(tree, "callStacks"))
        JSON_EACH (root, json_member(stack, "callStackRootFrames"))
            if (!metrickit_is_snapshot(root))
                return false;
    return json_is_true(json_member(tree, "callStackPerThread"));
}

static enum diagnostic_kind kind_of(const struct diagnostic *diagnostic)
{
    for (enum diagnostic_kind kind = KIND_CRASH; kind < KIND_LIMIT; kind++)
        if (json_has(diagnostic->metadata, kinds[kind].amount))
            return kind;
    return json_has(diagnostic->metadata, "exceptionType") || looks_like_crash(diagnostic->tree)
               ? KIND_CRASH
               : KIND_UNKNOWN;
}

/* `around` has what the levels above the value have said. */
static void find_diagnostics(diagnostic_list *list, struct json value, struct diagnostic around,
                             int depth)
{
    if (json_has(value, "callStacks")) {
        around.tree = value;
        around.kind = around.kind ? around.kind : kind_of(&around);
        ARRAY_PUSH(list, around);
        return;
    }
    if (depth == MAX_WRAPPING_DEPTH)
        return;
    if (json_has(value, "timeStampBegin"))
        around.payload = value;
    if (json_has(value, "diagnosticMetaData"))
        around.metadata = json_member(value, "diagnosticMetaData");
    JSON_EACH (element, value)
        find_diagnostics(list, element, around, depth + 1);
    JSON_EACH_MEMBER (member, value) {
        struct diagnostic within = around;
        for (enum diagnostic_kind kind = KIND_CRASH; kind < KIND_LIMIT; kind++)
            if (text_is(member.key, kinds[kind].list))
                within.kind = kind;
        find_diagnostics(list, member.value, within, depth + 1);
    }
}

/* ---- Writing them ---- */

/* "hang of com.example.demo (2 sec)". Amounts may be in any language, so they stay text. */
static void add_run(struct writer *writer, const struct diagnostic *diagnostic, int number,
                    bool is_loaded)
{
    const struct text amount =
        json_word(json_member(diagnostic->metadata, kinds[diagnostic->kind].amount));
    const struct text app = json_member_text(diagnostic->metadata, "bundleIdentifier");
    struct buffer target = {0};
    buffer_add_string(&target, kinds[diagnostic->kind].name);
    if (app.length)
        buffer_printf(&target, " of %.*s", TEXT_ARGS(app));
    if (amount.length)
        buffer_printf(&target, " (%s%.*s)", diagnostic->kind == KIND_CRASH ? "signal " : "",
                      TEXT_ARGS(amount));
    writer_add_run(writer,
                   &(struct run){number, is_loaded, buffer_text(&target), NO_TIME, NO_DURATION});
    buffer_clear(&target);
}

static void set_properties(struct writer *writer, struct json object)
{
    JSON_EACH_MEMBER (member, object) {
        char *name = text_copy(member.key);
        writer_set_property(writer, name, json_word(member.value));
        free(name);
    }
}

/* Threads have no ids, so they are numbered as a crash report does. */
static owner_id thread_of(struct writer *writer, const struct diagnostic *diagnostic,
                          struct json stack, int64_t position)
{
    const int64_t stated_pid = json_int_or(json_member(diagnostic->metadata, "pid"), NO_PID);
    const int64_t pid = stated_pid < 0 ? NO_PID : stated_pid;
    writer_name_owner(writer, writer_process(writer, pid),
                      json_member_text(diagnostic->metadata, "bundleIdentifier"), NAME_RECORDED);
    if (!json_is_true(json_member(diagnostic->tree, "callStackPerThread")))
        return writer_process(writer, pid);
    const owner_id thread = writer_thread(writer, pid, position);
    const bool is_blamed = json_is_true(json_member(stack, "threadAttributed"));
    const struct label name = label_printf("Thread %" PRId64 "%s", position,
                                           !is_blamed                       ? ""
                                           : diagnostic->kind == KIND_CRASH ? " (crashed)"
                                                                            : " (to blame)");
    writer_name_owner(writer, thread, text_of(name.text), NAME_RECORDED);
    if (is_blamed)
        writer_set_property(writer, PROPERTY_BLAMED, text_of(name.text));
    return thread;
}

static bool write_diagnostic(struct writer *writer, const struct diagnostic *diagnostic,
                             struct error *error)
{
    const enum diagnostic_kind kind = diagnostic->kind;
    set_properties(writer, diagnostic->payload);
    set_properties(writer, diagnostic->metadata);
    if (kind == KIND_CRASH || kind == KIND_HANG || kind == KIND_LAUNCH)
        writer_set_wall_time(writer);
    int64_t position = 0;
    JSON_EACH (stack, json_member(diagnostic->tree, "callStacks")) {
        const struct sample model = {NO_TIME, thread_of(writer, diagnostic, stack, position++),
                                     NO_CPU, kind == KIND_CPU ? STATE_RUNNING : STATE_NONE};
        JSON_EACH (root, json_member(stack, "callStackRootFrames"))
            (kind == KIND_CRASH ? metrickit_add_crash : metrickit_add_tree)(writer, model, root);
        if (!writer_progress(writer, "Reading call stacks", FRACTION_UNKNOWN, error))
            return false;
    }
    return true;
}

static bool write_runs(struct import *import, const diagnostic_list *list, struct error *error)
{
    if (!list->count)
        return FAIL(error, "this JSON of MetricKit has no \"callStacks\"");
    if (list->count > MAX_DIAGNOSTICS)
        return FAIL(error, "it holds more than the limit of %d diagnostics", MAX_DIAGNOSTICS);
    const int count = (int)list->count;
    const int chosen = import->request->run == LAST_RUN ? count : import->request->run;
    if (chosen < 1 || chosen > count)
        return FAIL(error, "there is no run %d; it has %s, one for each diagnostic", chosen,
                    format_counted(count, "run").text);
    import->has_chosen_run = true;
    for (int number = 1; number <= count; number++)
        add_run(import->writer, &list->items[number - 1], number, number == chosen);
    return write_diagnostic(import->writer, &list->items[chosen - 1], error);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct json_document document = {0};
    diagnostic_list list = {0};
    bool is_loaded = json_document_read(&document, input->source, error);
    if (is_loaded) {
        find_diagnostics(&list, document.values, (struct diagnostic){0}, 0);
        is_loaded = write_runs(import, &list, error);
    }
    ARRAY_CLEAR(&list);
    json_document_clear(&document);
    return is_loaded;
}

const struct importer metrickit_importer = {
    .description = "MetricKit diagnostics",
    .probe = probe,
    .load = load,
    .origin = &metrickit_origin,
    .is_whole = true,
};
