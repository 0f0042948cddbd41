#include "import/instruments/metadata/form.h"

#include <ctype.h>

#define RUN_DATA "com.apple.xray.run.data"

plist_t form_run(const struct bundle *bundle, int number)
{
    const struct keyed *form = &bundle->form;
    plist_t runs = keyed_get(form, keyed_top(form, RUN_DATA), "$1");
    return keyed_get_numbered(form, runs, (uint64_t)number);
}

void form_list_runs(const struct bundle *bundle, struct plist_nodes *numbers)
{
    const struct keyed *form = &bundle->form;
    keyed_list_items(form, keyed_get(form, keyed_top(form, RUN_DATA), "$0"), numbers);
}

static struct text text_at(const struct keyed *form, plist_t object, const char *name)
{
    return keyed_text(form, keyed_get(form, object, name));
}

/* NO_TIME, NO_DURATION and NO_PID are all -1. */
static int64_t int_at(const struct keyed *form, plist_t object, const char *name)
{
    const uint64_t number = keyed_number(form, keyed_get(form, object, name), UINT64_MAX);
    return number > INT64_MAX ? -1 : (int64_t)number;
}

static struct text process_name(const struct keyed *form, plist_t process)
{
    const struct text name = text_at(form, process, "displayName");
    return name.length ? name : text_basename(text_at(form, process, "_execname"));
}

/* Before Xcode 13, a run is described by lines such as "Instruments: 10.1 (10B61)". */
static struct text summary_line(const struct keyed *form, plist_t run, const char *prefix)
{
    struct plist_nodes lines = {0};
    struct text found = NO_TEXT;
    keyed_list_items(form, keyed_get(form, run, "recordingInfoSummary"), &lines);
    ARRAY_EACH (plist_t, line, &lines)
        if (text_starts_with(keyed_text(form, *line), prefix))
            found = text_skip(keyed_text(form, *line), strlen(prefix));
    ARRAY_CLEAR(&lines);
    return found;
}

static void set_properties(const struct bundle *bundle, plist_t run)
{
    static const struct {
        const char *name, *info_key, *summary_prefix;
    } properties[] = {
        {"Template", "_templateName", "Template: "},
        {"Device", "_targetModel", "Target Model: "},
        {"System", "_targetOperatingSystem", "Target macOS: "},
        {"System", "_targetOperatingSystem", "Target iOS: "},
        {"Instruments", "_instrumentVersion", "Instruments: "},
        {PROPERTY_END_REASON, "_endReason", "End reason: "},
    };
    const struct keyed *form = &bundle->form;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        const struct text value =
            text_at(form, keyed_get(form, run, "runInfo"), properties[i].info_key);
        writer_set_property(bundle->writer, properties[i].name,
                            value.length ? value
                                         : summary_line(form, run, properties[i].summary_prefix));
    }
    if (int_at(form, run, "numberOfCpus") > 0)
        writer_set_property(bundle->writer, "CPUs",
                            text_of(format_count(int_at(form, run, "numberOfCpus")).text));
}

static void describe_cores(const struct bundle *bundle, plist_t run)
{
    enum {
        CLUSTER_EFFICIENCY = 1,
        CLUSTER_PERFORMANCE = 2
    };
    const struct keyed *form = &bundle->form;
    struct plist_nodes cores = {0};
    keyed_list_items(form, keyed_get(form, run, "allObjects"), &cores);
    ARRAY_EACH (plist_t, core, &cores) {
        const int64_t cpu = int_at(form, *core, "$0");
        const int64_t flags = int_at(form, keyed_get(form, *core, "topology"), "_clusterFlags");
        if (cpu <= MAX_CPU_NUMBER && (flags == CLUSTER_EFFICIENCY || flags == CLUSTER_PERFORMANCE))
            writer_set_cpu_kind(bundle->writer, (int32_t)cpu,
                                flags == CLUSTER_EFFICIENCY ? CPU_EFFICIENCY : CPU_PERFORMANCE);
    }
    ARRAY_CLEAR(&cores);
}

void form_describe_run(const struct bundle *bundle, int number)
{
    const struct keyed *form = &bundle->form;
    plist_t run = form_run(bundle, number);
    plist_t target = keyed_get(form, run, "target");
    writer_add_run(bundle->writer, &(struct run){.number = number,
                                                 .is_loaded = number == bundle->run,
                                                 .target = process_name(form, target),
                                                 .start_unix_ns = int_at(form, run, "startTime"),
                                                 .duration_ns = int_at(form, run, "runningTime")});
    if (number == bundle->run) {
        writer_set_target(bundle->writer, int_at(form, target, "_pid"));
        set_properties(bundle, run);
        describe_cores(bundle, run);
    }
}

/* "Main Thread  0x3c1feee" is called "Main Thread". */
static struct text without_tid(struct text name)
{
    struct text rest = name;
    while (rest.length && isxdigit((unsigned char)rest.data[rest.length - 1]))
        rest.length--;
    if (rest.length == name.length || !text_ends_with(rest, " 0x"))
        return name;
    rest.length -= strlen("0x");
    return text_trim(rest);
}

static void name_process(const struct bundle *bundle, plist_t process)
{
    const struct keyed *form = &bundle->form;
    writer_name_owner(bundle->writer, writer_process(bundle->writer, int_at(form, process, "_pid")),
                      process_name(form, process), NAME_PREFERRED);
}

void form_name_owners(const struct bundle *bundle)
{
    const struct keyed *form = &bundle->form;
    struct writer *writer = bundle->writer;
    plist_t run = form_run(bundle, bundle->run);

    struct plist_nodes processes = {0};
    name_process(bundle, keyed_get(form, run, "target"));
    keyed_list_items(form, keyed_get(form, run, "processDatas"), &processes);
    ARRAY_EACH (plist_t, process, &processes)
        name_process(bundle, *process);
    ARRAY_CLEAR(&processes);

    struct keyed_pairs threads = {0};
    keyed_list_pairs(form, keyed_get(form, run, "threadsByTID"), &threads);
    ARRAY_EACH (const struct keyed_pair, thread, &threads) {
        /* Up to Xcode 11, the details lie one level down. */
        plist_t old_details = keyed_get(form, thread->value, "$4");
        plist_t details = old_details ? old_details : thread->value;
        const struct text name =
            text_at(form, details, old_details ? "overrideName" : "preferredName");
        const int64_t tid = (int64_t)keyed_number(form, thread->key, (uint64_t)NO_TID);
        if (tid != NO_TID && name.length)
            writer_name_owner(writer, writer_thread(writer, int_at(form, details, "pid"), tid),
                              without_tid(name), NAME_PREFERRED);
    }
    ARRAY_CLEAR(&threads);
}
