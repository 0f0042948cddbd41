#include "import/instruments/xctrace/toc.h"

#include "core/base/hash.h"
#include "import/common/slices.h"
#include "import/instruments/tables/schemas.h"

#include <ctype.h>
#include <limits.h>

#define MAX_RUNS 10000

struct toc_reader {
    struct xml *xml;
    struct toc *toc;
    bool is_in_target;
    char *track;
};

static int64_t number_in(struct text text, int64_t if_none)
{
    uint64_t number;
    return text_to_uint(text, &number) && number <= INT_MAX ? (int64_t)number : if_none;
}

static int64_t date_in(struct text text)
{
    int64_t unix_ns;
    return parse_date(text_trim(text), &unix_ns) && unix_ns >= 0 ? unix_ns : NO_TIME;
}

static void set_fact(struct toc_run *run, enum toc_fact fact, struct text value)
{
    value = text_trim(value);
    if (value.length && !run->facts[fact])
        run->facts[fact] = text_copy(value);
}

static void read_process(const struct toc_reader *reader, struct toc_run *run)
{
    const struct text name = xml_attribute(reader->xml, "name");
    const int64_t pid = number_in(xml_attribute(reader->xml, "pid"), NO_PID);
    ARRAY_PUSH(&run->processes, (struct toc_process){pid, text_copy(name)});
    if (reader->is_in_target) {
        run->target_pid = pid;
        set_fact(run, TOC_TARGET, name);
    }
}

/* The target's arguments and environment are passed over, since they may hold secrets. */
static void read_beginning(struct toc_reader *reader, struct toc_run *run)
{
    const struct xml *xml = reader->xml;
    if (xml_begins(xml, "target")) {
        reader->is_in_target = xml->kind == XML_OPEN;
    } else if (xml_begins(xml, "device") && reader->is_in_target) {
        char *system = string_printf("%.*s %.*s", TEXT_ARGS(xml_attribute(xml, "platform")),
                                     TEXT_ARGS(xml_attribute(xml, "os-version")));
        set_fact(run, TOC_SYSTEM, text_of(system));
        set_fact(run, TOC_DEVICE, xml_attribute(xml, "model"));
        free(system);
    } else if (xml_begins(xml, "process")) {
        read_process(reader, run);
    } else if (xml_begins(xml, "table")) {
        ARRAY_PUSH(&run->schemas, text_copy(xml_attribute(xml, "schema")));
        if (text_is(xml_attribute(xml, "schema"), "counters-profile")) {
            set_fact(run, TOC_COUNTERS, xml_attribute(xml, "pmc-events"));
            set_fact(run, TOC_SAMPLED_EVENT, xml_attribute(xml, "pmi-event"));
        }
    } else if (xml_begins(xml, "track")) {
        free(reader->track);
        reader->track = text_copy(xml_attribute(xml, "name"));
    } else if (xml_begins(xml, "detail") && reader->track) {
        ARRAY_PUSH(&run->details, (struct toc_detail){xstrdup(reader->track),
                                                      text_copy(xml_attribute(xml, "name"))});
    }
}

static void read_end(struct toc_reader *reader, struct toc_run *run)
{
    const struct xml *xml = reader->xml;
    if (xml_closes(xml, "target"))
        reader->is_in_target = false;
    else if (xml_closes(xml, "start-date"))
        run->start_unix_ns = date_in(xml->text);
    else if (xml_closes(xml, "duration") && !parse_time(text_trim(xml->text), &run->duration_ns))
        run->duration_ns = NO_DURATION;
    else if (xml_closes(xml, "template-name"))
        set_fact(run, TOC_TEMPLATE, xml->text);
    else if (xml_closes(xml, "instruments-version"))
        set_fact(run, TOC_INSTRUMENTS, xml->text);
    else if (xml_closes(xml, "end-reason"))
        set_fact(run, TOC_END_REASON, xml->text);
}

static void add_run(struct toc *toc, const struct xml *xml)
{
    const int number = (int)number_in(xml_attribute(xml, "number"), 0);
    ARRAY_PUSH(&toc->runs, (struct toc_run){number ? number : (int)toc->runs.count + 1, NO_TIME,
                                            NO_DURATION, NO_PID});
}

bool toc_read(struct toc *toc, struct xml *xml)
{
    struct toc_reader reader = {xml, toc};
    bool is_whole = xml->kind == XML_EMPTY;
    while (!is_whole && xml_next(xml) != XML_END && toc->runs.count < MAX_RUNS) {
        if (xml_begins(xml, "trace-query-result")) {
            xml_hold(xml);
            break;
        }
        if (xml_begins(xml, "run"))
            add_run(toc, xml);
        else if (toc->runs.count && xml->kind == XML_CLOSE)
            read_end(&reader, &toc->runs.items[toc->runs.count - 1]);
        else if (toc->runs.count)
            read_beginning(&reader, &toc->runs.items[toc->runs.count - 1]);
        is_whole = xml_closes(xml, "trace-toc");
    }
    free(reader.track);
    return is_whole;
}

void toc_clear(struct toc *toc)
{
    ARRAY_EACH (struct toc_run, run, &toc->runs) {
        for (int fact = 0; fact < TOC_FACT_LIMIT; fact++)
            free(run->facts[fact]);
        ARRAY_EACH (struct toc_process, process, &run->processes)
            free(process->name);
        ARRAY_EACH (char *, schema, &run->schemas)
            free(*schema);
        ARRAY_EACH (struct toc_detail, detail, &run->details) {
            free(detail->track);
            free(detail->name);
        }
        ARRAY_CLEAR(&run->processes);
        ARRAY_CLEAR(&run->schemas);
        ARRAY_CLEAR(&run->details);
    }
    ARRAY_CLEAR(&toc->runs);
}

int toc_run_number(const struct toc *toc, int position)
{
    return position > 0 && (size_t)position <= toc->runs.count
               ? toc->runs.items[position - 1].number
               : position;
}

void toc_describe(const struct toc *toc, int loaded_run, struct writer *writer)
{
    static const char *const property_names[TOC_FACT_LIMIT] = {
        [TOC_TEMPLATE] = "Template",
        [TOC_DEVICE] = "Device",
        [TOC_SYSTEM] = "System",
        [TOC_INSTRUMENTS] = "Instruments",
        [TOC_END_REASON] = PROPERTY_END_REASON,
        [TOC_COUNTERS] = "Counters",
        [TOC_SAMPLED_EVENT] = "Sampled event",
    };
    ARRAY_EACH (const struct toc_run, run, &toc->runs) {
        writer_add_run(writer, &(struct run){run->number, run->number == loaded_run,
                                             text_of(run->facts[TOC_TARGET]), run->start_unix_ns,
                                             run->duration_ns});
        if (run->number != loaded_run)
            continue;
        writer_set_target(writer, run->target_pid);
        for (int fact = 0; fact < TOC_FACT_LIMIT; fact++)
            if (property_names[fact])
                writer_set_property(writer, property_names[fact], text_of(run->facts[fact]));
        ARRAY_EACH (const struct toc_process, process, &run->processes)
            writer_name_owner(writer, writer_process(writer, process->pid), text_of(process->name),
                              NAME_FALLBACK);
    }
}

/* Takes the next of "A" "B". Names may also come bare, between spaces. */
static string_id take_event(struct text *list, struct writer *writer)
{
    *list = text_trim(*list);
    const char *end =
        text_starts_with(*list, "\"") ? memchr(list->data + 1, '"', list->length - 1) : NULL;
    if (!end)
        return writer_name(writer, take_word(list));
    const struct text name = {list->data + 1, (size_t)(end - list->data) - 1};
    *list = text_skip(*list, name.length + 2);
    return writer_name(writer, name);
}

void toc_name_counters(const struct toc *toc, int position, struct mapping *mapping,
                       struct writer *writer)
{
    if (position <= 0 || (size_t)position > toc->runs.count)
        return;
    char *const *facts = toc->runs.items[position - 1].facts;
    struct text trigger = text_of(facts[TOC_SAMPLED_EVENT]);
    ARRAY(string_id) counted = {0};
    for (struct text list = text_of(facts[TOC_COUNTERS]); list.length;)
        ARRAY_PUSH(&counted, take_event(&list, writer));
    mapping_name_counters(mapping, take_event(&trigger, writer), counted.items, counted.count);
    ARRAY_CLEAR(&counted);
}

struct advice {
    struct writer *writer;
    int run;
    struct interner given;
    char *first_command;
};

/* Commands get pasted into shells, so no name with a quote or the like goes into one. */
static bool is_plain(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(" ._-&()", *c))
            return false;
    return isalnum((unsigned char)*name);
}

/* Takes `xpath`, which goes on from the run. */
static void add_command(struct advice *advice, const char *name, char *xpath)
{
    bool is_new;
    interner_add(&advice->given, text_of(name), &is_new);
    struct buffer command = {0};
    buffer_add_string(&command, "xcrun xctrace export --input recording.trace --output ");
    for (const char *c = name; *c; c++)
        buffer_add_char(&command, (char)(isalnum((unsigned char)*c) ? *c : '-'));
    buffer_printf(&command, ".xml --xpath '/trace-toc/run[@number=\"%d\"]/%s'", advice->run, xpath);
    char *property = string_printf("Export %s", name);
    if (is_new)
        writer_set_property(advice->writer, property, buffer_text(&command));
    if (!advice->first_command)
        advice->first_command = xstrdup(command.data);
    free(property);
    buffer_clear(&command);
    free(xpath);
}

/* 0 for the tables most worth exporting, up to 2 for those that others are made from. */
static int rank_of(const char *schema)
{
    const struct schema_rule *rule = schema_rule_for(schema);
    if (rule->meaning == ROWS_SAMPLES)
        return strcmp(schema, "time-sample") == 0 ? 2 : 0;
    return rule->restates || rule->meaning == ROWS_RESTATED ? 2 : 1;
}

static void add_commands(struct advice *advice, const struct toc_run *run)
{
    ARRAY_EACH (const struct toc_detail, detail, &run->details)
        if (is_plain(detail->track) && is_plain(detail->name)) {
            char *name = string_printf("%s %s", detail->track, detail->name);
            add_command(advice, name,
                        string_printf("tracks/track[@name=\"%s\"]/details/detail[@name=\"%s\"]",
                                      detail->track, detail->name));
            free(name);
        }
    for (int rank = 0; rank <= 2; rank++) {
        for (size_t i = 0; i < run->schemas.count; i++) {
            const char *schema = run->schemas.items[i];
            if (rank_of(schema) != rank)
                continue;
            if (is_plain(schema))
                add_command(advice, schema, string_printf("data/table[@schema=\"%s\"]", schema));
            else
                add_command(advice, label_printf("table %zu", i + 1).text,
                            string_printf("data/table[%zu]", i + 1));
        }
    }
}

void toc_advise(const struct toc *toc, int position, struct writer *writer)
{
    const struct toc_run *run = &toc->runs.items[position - 1];
    struct advice advice = {writer, run->number};
    add_commands(&advice, run);
    if (advice.first_command)
        writer_warn(writer, "toc-alone",
                    "a table of contents holds no events. Export its tables and open them with it; "
                    "`lanescope info` lists a command for each, such as: %s",
                    advice.first_command);
    else
        writer_warn(writer, "toc-alone",
                    "a table of contents holds no events, and this one lists no tables");
    free(advice.first_command);
    interner_clear(&advice.given);
}
