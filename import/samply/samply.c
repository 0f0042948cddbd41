/* What samply saves: the Firefox Profiler's processed format, by that project's log of changes.
 *
 *     {"meta": {"preprocessedProfileVersion": 49, "interval": 1.0, ...}, "libs": [...],
 *      "threads": [{"pid": "501", "tid": "7", "samples": {"time": [...], "stack": [...],
 *                   "weight": [...], "threadCPUDelta": [...]}, ...}]}
 *
 * Times are milliseconds. By samply's source, a thread that has used no CPU time since its last
 * sample gets that stack again, in one row for the whole wait, which has the time of its end. */
#include "import/samply/samply.h"

#include "core/base/arith.h"
#include "import/common/json/document.h"
#include "import/common/json/extent.h"
#include "import/common/sampled_states.h"
#include "import/common/scanner.h"
#include "import/samply/stacks.h"

#include <inttypes.h>

#define VERSION_KEY "preprocessedProfileVersion"
#define OLDEST_VERSION 41
#define NEWEST_VERSION 70

#define NS_DIGITS_OF_MS 6
#define MAX_INTERVAL_NS (3600 * NS_PER_S)
#define ROWS_PER_PROGRESS 4096

/* A thread that never waits still loses some time, since samply stops it for each sample. */
#define BUSY_SHARE 0.9

struct samply_profile {
    struct writer *writer;
    struct samply_stacks stacks;
    int64_t interval_ns;
    bool has_cpu_time;
    struct sampled_states states; /* begun only if waiting was sampled */
};

/* A thread's samples, taken a row at a time. */
struct samply_rows {
    struct json times, stacks, weights, cpu_times;
    bool has_deltas;
    int64_t interval_ns;
    int64_t count;     /* so far */
    double owed_steps; /* the CPU time so far, less that of the running rows, in intervals */

    /* The latest. */
    struct json stack;
    int64_t time_ns, weight;
    double cpu_steps;
    bool is_waiting;
};

static bool probe(const struct input *input)
{
    const struct text json = json_after_preamble(input->head);
    return text_starts_with(json, "{") && json_glance(json, 2, VERSION_KEY).data;
}

static bool read_ms(struct json value, int64_t *ns)
{
    return json_to_fixed(value, NS_DIGITS_OF_MS, ns) && *ns >= -TIME_LIMIT_NS &&
           *ns <= TIME_LIMIT_NS;
}

/* ---- Rows ---- */

static struct samply_rows rows_of(const struct samply_profile *profile, struct json thread)
{
    const struct json table = json_member(thread, "samples");
    const bool has_deltas = json_has(table, "timeDeltas");
    return (struct samply_rows){json_member(table, has_deltas ? "timeDeltas" : "time"),
                                json_member(table, "stack"),
                                json_member(table, "weight"),
                                json_member(table, "threadCPUDelta"),
                                has_deltas,
                                profile->interval_ns};
}

static struct json take_cell(struct json *column)
{
    struct json value;
    return json_take_element(column, &value) ? value : NO_JSON;
}

/* A thread that woke for a moment gets a row like a busy one's. So a row runs only once the thread
 * has gathered the CPU time for it, as it would under a timer that counts CPU time. */
static bool earns_interval(struct samply_rows *rows)
{
    rows->owed_steps = MIN(rows->owed_steps + rows->cpu_steps, 1.5);
    const bool is_earned = rows->owed_steps >= 0.5;
    rows->owed_steps -= is_earned;
    return is_earned;
}

/* A first sample has no CPU time before it, and on Linux nor may one just after a switch. Only one
 * that repeats the last, or stands for several, is a wait. */
static bool take_row(struct samply_rows *rows)
{
    const int64_t last_stack = json_int_or(rows->stack, -1);
    int64_t time_ns;
    if (!json_take_element(&rows->stacks, &rows->stack) ||
        !read_ms(take_cell(&rows->times), &time_ns))
        return false;
    time_ns += rows->has_deltas ? rows->time_ns : 0;
    rows->time_ns = CLAMP(time_ns, -TIME_LIMIT_NS, TIME_LIMIT_NS);
    rows->weight = json_int_or(take_cell(&rows->weights), 1);
    const int64_t cpu_us = json_int_or(take_cell(&rows->cpu_times), -1);
    const bool repeats = rows->count++ && json_int_or(rows->stack, -1) == last_stack;
    rows->cpu_steps = (double)MAX(cpu_us, 0) * NS_PER_US / (double)rows->interval_ns;
    rows->is_waiting = cpu_us > 0 ? rows->weight == 1 && !earns_interval(rows)
                                  : cpu_us == 0 && (repeats || rows->weight > 1);
    return true;
}

/* ---- Threads ---- */

/* "501.1" is the second to have had that number, as after an exec. */
static int64_t id_of(struct json thread, const char *key)
{
    struct scanner in = {json_word(json_member(thread, key))};
    uint64_t id;
    return text_to_uint(scan_span(&in, DIGITS), &id) && id <= INT64_MAX ? (int64_t)id : NO_TID;
}

/* --per-cpu-threads adds these, which have the other threads' samples again. */
static bool stands_for_cpu(struct json thread)
{
    return id_of(thread, "pid") == 0 && text_is(json_member_text(thread, "processName"), "CPU");
}

static owner_id owner_of(struct writer *writer, struct json thread)
{
    const int64_t pid = id_of(thread, "pid");
    const owner_id owner = writer_thread(writer, pid, id_of(thread, "tid"));
    const struct text name = json_member_text(thread, "name");
    const struct text process = json_member_text(thread, "processName");
    const bool is_main =
        json_is_true(json_member(thread, "isMainThread")) || text_is(name, "GeckoMain");
    if (is_main)
        writer_set_main_thread(writer, owner);
    if (!is_main || !(text_equal(name, process) || text_is(name, "GeckoMain")))
        writer_name_owner(writer, owner, name, NAME_RECORDED);
    writer_name_owner(writer, writer_process(writer, pid), process, NAME_RECORDED);
    return owner;
}

/* A sample speaks for the time up to the next, unless one is missing between them. A wait reaches
 * back to the sample before it. `held` is the last row's stretch, whose end is settled here. */
static void add_stretch(struct samply_profile *profile, struct stretch *held,
                        const struct samply_rows *row, stack_id stack)
{
    const int64_t interval_ns = profile->interval_ns;
    int64_t start_ns =
        row->time_ns - MIN(saturating_multiply(row->weight - 1, interval_ns), row->time_ns);
    if (held->step_count) {
        if (row->is_waiting)
            start_ns = MIN(held->time.end_ns, row->time_ns);
        if (start_ns < held->time.end_ns + interval_ns)
            held->time.end_ns = MAX(start_ns, held->time.start_ns);
        sampled_states_add(&profile->states, held);
    }
    *held = (struct stretch){held->owner,
                             row->is_waiting ? STATE_BLOCKED : STATE_RUNNING,
                             stack,
                             {start_ns, row->time_ns + interval_ns},
                             row->weight};
}

static void add_row(struct samply_profile *profile, struct stretch *held,
                    const struct samply_rows *row)
{
    const stack_id stack = samply_stack(&profile->stacks, row->stack);
    if (row->time_ns < 0 || row->weight < 0) {
        writer_warn_of_loss(profile->writer, "sample-negative",
                            "samples with a negative time or weight were left out");
    } else if (profile->states.writer && row->weight) {
        add_stretch(profile, held, row, stack);
    } else if (row->weight) {
        const int64_t unit = profile->has_cpu_time ? profile->interval_ns : 1;
        writer_add_sample(profile->writer,
                          &(struct sample){row->time_ns, held->owner, NO_CPU,
                                           profile->has_cpu_time ? STATE_RUNNING : STATE_NONE,
                                           saturating_multiply(row->weight, unit), stack});
    }
}

static bool write_thread(struct samply_profile *profile, struct json thread, struct error *error)
{
    struct writer *writer = profile->writer;
    struct samply_rows rows = rows_of(profile, thread);
    const int64_t row_count = (int64_t)json_length(rows.stacks);
    const int64_t marker_count =
        (int64_t)json_length(json_member(json_member(thread, "markers"), "name"));
    const struct text weighing = json_member_text(json_member(thread, "samples"), "weightType");
    if (marker_count)
        writer_report(writer, SEVERITY_NOTE, "markers-left-out", marker_count,
                      "the profile's markers were not loaded");
    if (!row_count)
        return true;
    if (weighing.length && !text_is(weighing, "samples")) {
        writer_warn(writer, "thread-not-sampled",
                    "threads that are weighed in %.*s, and not in samples, were left out",
                    TEXT_ARGS(weighing));
        return true;
    }
    samply_stacks_enter(&profile->stacks, thread);
    struct stretch held = {owner_of(writer, thread)};
    while (take_row(&rows)) {
        add_row(profile, &held, &rows);
        if (rows.count % ROWS_PER_PROGRESS == 0 &&
            !writer_progress(writer, "Reading samples", FRACTION_UNKNOWN, error))
            return false;
    }
    if (held.step_count)
        sampled_states_add(&profile->states, &held);
    if (rows.count < row_count)
        writer_report(writer, SEVERITY_LOSS, "samples-untimed", row_count - rows.count,
                      "samples were left out from the first of a thread that has no time");
    return true;
}

/* ---- The profile ---- */

/* On a Mac samply samples by the wall clock. Only there does a library have an `arch`. */
static bool is_of_mac(struct json json)
{
    JSON_EACH (library, json_member(json, "libs"))
        if (json_member_text(library, "arch").length)
            return true;
    return false;
}

/* A sample that was imported from perf has its event's period in the place of CPU time. So where
 * waits were not sampled, little of that means an event such as cache misses, and no time. */
static void choose_weights(struct samply_profile *profile, struct json json)
{
    bool has_long_wait = false;
    double row_count = 0, cpu_steps = 0;
    JSON_EACH (thread, json_member(json, "threads")) {
        struct samply_rows rows = rows_of(profile, stands_for_cpu(thread) ? NO_JSON : thread);
        while (!has_long_wait && take_row(&rows)) {
            has_long_wait = rows.is_waiting && rows.weight > 1;
            cpu_steps += MIN(rows.cpu_steps, 1);
            row_count++;
        }
    }
    const bool has_waits =
        has_long_wait || (is_of_mac(json) && cpu_steps > 0 && cpu_steps < BUSY_SHARE * row_count);
    profile->has_cpu_time = has_waits || cpu_steps > row_count / 2;
    if (has_waits)
        profile->states = sampled_states_begin(profile->writer, profile->interval_ns);
    else if (profile->has_cpu_time)
        writer_set_weight_unit(profile->writer, UNIT_NS);
}

static bool read_meta(struct samply_profile *profile, struct json meta, struct error *error)
{
    struct writer *writer = profile->writer;
    const int64_t version = json_int_or(json_member(meta, VERSION_KEY), 0);
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        return FAIL(error,
                    "this profile is in version %" PRId64 " of the Firefox Profiler's format, and "
                    "lanescope reads versions %d to %d; %s",
                    version, OLDEST_VERSION, NEWEST_VERSION,
                    version < OLDEST_VERSION ? "record it again with a newer samply"
                                             : "a newer lanescope may read it");
    if (!read_ms(json_member(meta, "interval"), &profile->interval_ns) ||
        profile->interval_ns <= 0 || profile->interval_ns > MAX_INTERVAL_NS)
        return FAIL(error, "this profile has no sampling interval in \"meta\"");
    int64_t start_unix_ns;
    if (read_ms(json_member(meta, "startTime"), &start_unix_ns) && start_unix_ns > 0)
        writer_set_start_date(writer, start_unix_ns);
    writer_name_target(writer, json_member_text(meta, "product"));
    writer_set_property(writer, "OS Version", json_member_text(meta, "oscpu"));
    writer_set_property(writer, PROPERTY_INTERVAL,
                        text_of(format_duration(profile->interval_ns).text));
    writer_set_property(writer, "Profile version", json_word(json_member(meta, VERSION_KEY)));
    return true;
}

static bool write_profile(struct samply_profile *profile, struct json json, struct error *error)
{
    if (!read_meta(profile, json_member(json, "meta"), error))
        return false;
    choose_weights(profile, json);
    samply_stacks_begin(&profile->stacks, json);
    JSON_EACH (thread, json_member(json, "threads")) {
        if (stands_for_cpu(thread))
            writer_report(profile->writer, SEVERITY_NOTE, "samples-seen-twice", 1,
                          "the threads that stand for CPUs repeat the others, and were left out");
        else if (!write_thread(profile, thread, error))
            return false;
    }
    sampled_states_finish(&profile->states);
    const size_t counter_count = json_length(json_member(json, "counters"));
    if (counter_count)
        writer_report(profile->writer, SEVERITY_NOTE, "counters-left-out", (int64_t)counter_count,
                      "the profile's counters were not loaded");
    return true;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct json_document document = {0};
    struct samply_profile profile = {import->writer, {import->writer}};
    const bool is_loaded =
        json_document_read(&document, input->source, error) &&
        (json_length(document.values) == 1 ||
         FAIL(error, "more follows the profile; keep each in a file of its own")) &&
        write_profile(&profile, json_element(document.values, 0), error);
    samply_stacks_clear(&profile.stacks);
    json_document_clear(&document);
    return is_loaded;
}

const struct importer samply_importer = {
    .description = "samply profiles",
    .probe = probe,
    .load = load,
    .may_begin_late = true, /* with its keys sorted, the libraries come before "meta" */
    .origin = &samply_origin,
    .clock = ON_RUN_CLOCK,
    .is_whole = true,
};
