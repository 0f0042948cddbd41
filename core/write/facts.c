/* What is said about a run rather than in it: the list of runs, properties and warnings. */
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/write/internal.h"

struct property {
    char *name;
    char *value;
};

struct input_fact {
    char *name, *basis;
    int64_t offset_ns;
};

struct warning {
    enum severity severity;
    int64_t count;
    char *detail;
};

static char *clean_copy(struct text text)
{
    struct buffer copy = {0};
    buffer_add(&copy, TEXT(""));
    utf8_add_clean(&copy, (struct text){text.data, MIN(text.length, MAX_TEXT_BYTES)});
    return copy.data;
}

static struct run *find_or_add_run(struct run_facts *facts, int number)
{
    ARRAY_EACH (struct run, run, &facts->runs)
        if (run->number == number)
            return run;
    ARRAY_PUSH(&facts->runs, (struct run){number, false, NO_TEXT, NO_TIME, NO_DURATION});
    return &facts->runs.items[facts->runs.count - 1];
}

void writer_add_run(struct writer *writer, const struct run *run)
{
    struct run *known = find_or_add_run(&writer->facts, run->number);
    known->is_loaded |= run->is_loaded;
    if (!known->target.data && run->target.length)
        known->target = text_of(clean_copy(run->target));
    if (known->start_unix_ns == NO_TIME)
        known->start_unix_ns = run->start_unix_ns;
    if (known->duration_ns == NO_DURATION && run->duration_ns >= 0 &&
        run->duration_ns <= TIME_LIMIT_NS)
        known->duration_ns = run->duration_ns;
}

void writer_set_start_date(struct writer *writer, int64_t start_unix_ns)
{
    writer->facts.start_unix_ns = start_unix_ns;
}

int64_t writer_start_date(const struct writer *writer)
{
    ARRAY_EACH (const struct run, run, &writer->facts.runs)
        if (run->is_loaded && run->start_unix_ns != NO_TIME)
            return run->start_unix_ns;
    return writer->facts.start_unix_ns;
}

void writer_name_target(struct writer *writer, struct text name)
{
    if (!writer->facts.target_name && name.length)
        writer->facts.target_name = clean_copy(name);
}

void writer_set_target(struct writer *writer, int64_t pid)
{
    writer->facts.target_pid = pid;
}

void writer_add_input(struct writer *writer, const char *name, int64_t offset_ns, const char *basis)
{
    ARRAY_PUSH(&writer->facts.inputs, (struct input_fact){clean_copy(text_of(name)),
                                                          clean_copy(text_of(basis)), offset_ns});
}

void facts_note_cpu(struct writer *writer, int32_t cpu)
{
    struct run_facts *facts = &writer->facts;
    if (cpu < 0 || cpu > MAX_CPU_NUMBER)
        return;
    if ((size_t)cpu >= facts->cpus.count)
        ARRAY_RESIZE(&facts->cpus, (size_t)cpu + 1);
    facts->cpus.items[cpu].is_there = true;
}

void writer_set_cpu_kind(struct writer *writer, int32_t cpu, enum cpu_kind kind)
{
    facts_note_cpu(writer, cpu);
    if (cpu >= 0 && cpu <= MAX_CPU_NUMBER)
        writer->facts.cpus.items[cpu].kind = (uint8_t)kind;
}

enum cpu_kind facts_cpu_kind(const struct writer *writer, int32_t cpu)
{
    return (size_t)cpu < writer->facts.cpus.count
               ? (enum cpu_kind)writer->facts.cpus.items[cpu].kind
               : CPU_KIND_UNKNOWN;
}

void writer_set_property(struct writer *writer, const char *name, struct text value)
{
    if (value.length)
        ARRAY_PUSH(&writer->facts.properties, (struct property){xstrdup(name), clean_copy(value)});
}

void writer_add_source(struct writer *writer, struct text path, struct text text)
{
    BULK_ADD(bulk_replacing_table(writer->bulk, "ls_source"), text_value(path), text_value(text));
}

void writer_set_wall_time(struct writer *writer)
{
    writer->facts.is_wall_time = true;
    writer_set_property(writer, PROPERTY_WALL_TIME,
                        TEXT("waiting threads count as much as running ones"));
}

void writer_set_sampled_states(struct writer *writer, int64_t step_ns)
{
    writer->facts.state_step_ns = step_ns;
    const struct label words = label_printf("sampled every %s", format_duration(step_ns).text);
    writer_set_property(writer, PROPERTY_SAMPLED_STATES, text_of(words.text));
}

void writer_set_origin(struct writer *writer, const struct origin *origin)
{
    writer->facts.origin = origin;
    writer_set_property(writer, "Recorded with", text_of(origin->name));
}

void writer_report(struct writer *writer, enum severity severity, const char *name, int64_t count,
                   const char *format, ...)
{
    struct run_facts *facts = &writer->facts;
    if (writer->is_adding_open_spans)
        return; /* it will be said again, if it is still true */
    bool is_new;
    const uint32_t number = interner_add(&facts->warning_names, text_of(name), &is_new);
    if (is_new)
        ARRAY_PUSH(&facts->warnings, (struct warning){0});
    struct warning *warning = &facts->warnings.items[number - 1];
    if (is_new || severity > warning->severity) {
        struct buffer detail = {0};
        va_list arguments;
        va_start(arguments, format);
        buffer_vprintf(&detail, format, arguments);
        va_end(arguments);
        free(warning->detail);
        *warning = (struct warning){severity, warning->count, clean_copy(buffer_text(&detail))};
        buffer_clear(&detail);
    }
    warning->count = saturating_add(warning->count, count);
}

int64_t facts_duration_ns(const struct writer *writer)
{
    ARRAY_EACH (const struct run, run, &writer->facts.runs)
        if (run->is_loaded)
            return MAX(run->duration_ns, 0);
    return 0;
}

static void store_run(struct writer *writer, struct run run)
{
    const struct run_facts *facts = &writer->facts;
    const bool has_samples = run.is_loaded && writer->metrics.default_id;
    if (run.is_loaded && run.start_unix_ns == NO_TIME)
        run.start_unix_ns = facts->start_unix_ns;
    if (run.is_loaded && !run.target.data && facts->target_name)
        run.target = text_of(facts->target_name);
    const bool has_clock = writer->extent.end_ns || !writer->events.has_untimed_samples;
    if (run.is_loaded && run.duration_ns == NO_DURATION && has_clock)
        run.duration_ns = writer->extent.end_ns;
    BULK_ADD(bulk_shared_table(writer->bulk, "runs"), int_value(run.number),
             int_value(run.is_loaded), text_value(run.target),
             int_or_null(run.start_unix_ns, NO_TIME), int_or_null(run.duration_ns, NO_DURATION),
             string_value(has_samples ? unit_name(default_metric(writer)->unit) : NULL));
}

void facts_store(struct writer *writer, struct range extent)
{
    const struct run_facts *facts = &writer->facts;
    BULK_ADD(bulk_shared_table(writer->bulk, "ls_trace"), string_value(writer->options.title),
             int_value(extent.start_ns), int_value(extent.end_ns),
             int_value(events_sample_ns(writer)),
             int_value(facts->origin ? facts->origin->traits : 0));
    for (enum lack lack = 0; facts->origin && lack < LACK_LIMIT; lack++)
        BULK_ADD(bulk_replacing_table(writer->bulk, "ls_remedy"), int_value(lack),
                 string_value(facts->origin->remedies[lack]));
    ARRAY_EACH (const struct input_fact, input, &facts->inputs)
        BULK_ADD(bulk_shared_table(writer->bulk, "ls_input"), string_value(input->name),
                 int_value(input->offset_ns), string_value(input->basis));
    for (size_t cpu = 0; cpu < facts->cpus.count; cpu++)
        if (facts->cpus.items[cpu].is_there)
            BULK_ADD(bulk_shared_table(writer->bulk, "ls_cpu"), int_value((int64_t)cpu),
                     id_value(facts->cpus.items[cpu].kind));
    if (!facts->runs.count)
        store_run(writer, (struct run){1, true, NO_TEXT, NO_TIME, NO_DURATION});
    ARRAY_EACH (const struct run, run, &facts->runs)
        store_run(writer, *run);
    ARRAY_EACH (const struct property, property, &facts->properties)
        BULK_ADD(bulk_replacing_table(writer->bulk, "properties"), string_value(property->name),
                 string_value(property->value));
    for (uint32_t i = 0; i < facts->warnings.count; i++) {
        const struct warning *warning = &facts->warnings.items[i];
        BULK_ADD(bulk_shared_table(writer->bulk, "warnings"),
                 text_value(interner_key(&facts->warning_names, i + 1)), int_value(warning->count),
                 string_value(warning->detail),
                 string_value(warning->severity == SEVERITY_NOTE ? "note" : "warning"),
                 int_value(warning->severity == SEVERITY_LOSS));
    }
}

void facts_clear(struct writer *writer)
{
    struct run_facts *facts = &writer->facts;
    ARRAY_EACH (struct run, run, &facts->runs)
        free((char *)run->target.data);
    ARRAY_CLEAR(&facts->runs);
    free(facts->target_name);
    ARRAY_EACH (struct input_fact, input, &facts->inputs) {
        free(input->name);
        free(input->basis);
    }
    ARRAY_CLEAR(&facts->inputs);
    ARRAY_CLEAR(&facts->cpus);
    ARRAY_EACH (struct property, property, &facts->properties) {
        free(property->name);
        free(property->value);
    }
    ARRAY_CLEAR(&facts->properties);
    ARRAY_EACH (struct warning, warning, &facts->warnings)
        free(warning->detail);
    ARRAY_CLEAR(&facts->warnings);
    interner_clear(&facts->warning_names);
}
