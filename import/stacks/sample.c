/* The report of macOS's `sample`, which is also Activity Monitor's Sample Process:
 *
 *     Analysis of sampling demo (pid 501) every 1 millisecond
 *     Call graph:
 *         9 Thread_4097   DispatchQueue_1: com.apple.main-thread  (serial)
 *         + 9 main  (in demo) + 20  [0x100001014]
 *         +   6 work  (in demo) + 8  [0x100001108]
 *
 * A count includes the children's, and every thread is sampled, running or not. The paths and UUIDs
 * of images come last, so the graph is held until then. All of this is inferred from reports. */
#include "core/base/arith.h"
#include "import/common/slices.h"
#include "import/stacks/importers.h"
#include "import/stacks/indented.h"
#include "import/stacks/numerals.h"
#include "import/stacks/sample_frames.h"

#include <inttypes.h>
#include <time.h>

#define OPENING "Analysis of sampling "
#define GRAPH_HEADING "Call graph:"

#define ROWS_PER_PROGRESS 4096

struct graph_row {
    uint32_t indent;
    uint32_t label; /* its number in `labels` */
    int64_t count;
    int64_t line_number;
};

/* A file may hold several reports. This is the one being read. */
struct sample_report {
    enum {
        IN_HEADER,
        IN_GRAPH,
        IN_SUMMARIES,
        IN_IMAGES
    } section;
    owner_id process;
    struct interner labels;
    ARRAY(struct graph_row) rows;
    struct binary_images images;
};

struct sampling {
    struct clockless reader;
    struct sample_report report;
    int64_t sample_weight; /* the interval, or 1 if it is not known */
};

struct sample_header {
    struct text process;
    int64_t pid, interval_ns;
};

static bool parse_opening(struct text line, struct sample_header *opening)
{
    struct text pid, interval;
    if (!text_starts_with(line, OPENING) || !cut_at_last(&line, " every ", &interval) ||
        !cut_enclosed(&line, " (pid ", ")", &pid) || !parse_count(pid, &opening->pid))
        return false;
    opening->process = text_skip(line, strlen(OPENING));
    const struct text unit = take_last_word(&interval);
    const struct label time = label_printf("%.*s%s", TEXT_ARGS(text_trim(interval)),
                                           text_starts_with(unit, "milli")   ? "ms"
                                           : text_starts_with(unit, "micro") ? "us"
                                                                             : "s");
    return parse_time(text_of(time.text), &opening->interval_ns) && opening->interval_ns > 0;
}

/* Most of a report's bytes are these. */
static bool is_guide(char c)
{
    return is_blank(c) || c == '+' || c == '!' || c == ':' || c == '|';
}

static bool parse_row(struct text line, struct graph_row *row, struct text *label)
{
    row->indent = 0;
    while (row->indent < line.length && is_guide(line.data[row->indent]))
        row->indent++;
    struct scanner in = {text_skip(line, row->indent)};
    const bool has_count = parse_count(scan_span(&in, DIGITS), &row->count);
    *label = text_trim(in.rest);
    return has_count && is_blank(scan_peek(&in)) && label->length;
}

static bool probe(const struct input *input)
{
    bool follows_heading = false;
    struct text rest = input->head, line, label;
    for (int count = 0; count < MAX_PREAMBLE_LINES && lines_take(&rest, &line);) {
        struct sample_header opening;
        struct graph_row row;
        line = text_trim(line);
        count += line.length > 0;
        if (parse_opening(line, &opening) || (follows_heading && parse_row(line, &row, &label) &&
                                              text_starts_with(label, "Thread_")))
            return true;
        if (line.length)
            follows_heading = text_is(line, GRAPH_HEADING);
    }
    return false;
}

/* "Thread_4098: name   DispatchQueue_7: queue  (serial)", where all after the number is optional.
 * Returns 0 for "Thread_<multiple>", a queue that moved among threads. */
static owner_id read_thread(struct writer *writer, owner_id process, struct text label)
{
    struct text queue = NO_TEXT, kind;
    if (cut_at_last(&label, " DispatchQueue_", &queue)) {
        struct scanner in = {queue};
        scan_span(&in, DIGITS);
        queue = scan_accept(&in, ": ") ? in.rest : NO_TEXT;
        cut_enclosed(&queue, " (", ")", &kind);
        queue = text_trim(queue);
    }
    struct scanner in = {label};
    int64_t tid;
    if (!scan_accept(&in, "Thread_") || !parse_count(scan_span(&in, DIGITS), &tid))
        return 0;
    scan_accept(&in, ":");
    const owner_id thread = writer_thread(writer, writer_pid(writer, process), tid);
    writer_name_owner(writer, thread, text_trim(in.rest), NAME_RECORDED);
    if (text_is(queue, "com.apple.main-thread"))
        writer_set_main_thread(writer, thread);
    else
        writer_name_owner(writer, thread, queue, NAME_FALLBACK);
    return thread;
}

static void write_graph(struct sampling *sampling)
{
    struct clockless *reader = &sampling->reader;
    struct sample_report *report = &sampling->report;
    struct indented tree = {reader};
    for (size_t i = 0; i < report->rows.count; i++) {
        if (i % ROWS_PER_PROGRESS == 0 && !writer_progress(reader->writer, reader->lines.stage,
                                                           FRACTION_UNKNOWN, &reader->lines.error))
            break;
        const struct graph_row *held = &report->rows.items[i];
        const struct text label = interner_key(&report->labels, held->label);
        const bool has_callees = i + 1 < report->rows.count && held[1].indent > held->indent;
        struct tree_row row = {
            .indent = held->indent,
            .total = saturating_multiply(held->count, sampling->sample_weight),
            .self = NO_SELF,
        };
        reader->line_number = held->line_number;
        indented_close_to(&tree, row.indent);
        if (!tree.path.count)
            row.owner = read_thread(reader->writer, report->process, label);
        if (!row.owner)
            row.frame = sample_frame(reader->writer, &report->images, label, has_callees);
        if (!row.owner && !tree.path.count)
            row.owner = report->process;
        indented_add(&tree, row);
    }
    indented_finish(&tree);
}

static void finish_report(struct sampling *sampling)
{
    struct sample_report *report = &sampling->report;
    if (report->section == IN_GRAPH && report->rows.count)
        writer_warn_of_loss(sampling->reader.writer, "report-cut-short",
                            "the report ends within its call graph, at line %" PRId64
                            ", so threads and calls may be missing",
                            report->rows.items[report->rows.count - 1].line_number);
    write_graph(sampling);
    interner_clear(&report->labels);
    ARRAY_CLEAR(&report->rows);
    binary_images_clear(&report->images);
    *report = (struct sample_report){0};
}

static void begin_report(struct sampling *sampling, const struct sample_header *opening)
{
    struct writer *writer = sampling->reader.writer;
    finish_report(sampling);
    sampling->sample_weight = opening->interval_ns;
    sampling->report.process = writer_process(writer, opening->pid);
    writer_name_owner(writer, sampling->report.process, opening->process, NAME_RECORDED);
    writer_set_target(writer, opening->pid);
    writer_name_target(writer, opening->process);
    writer_set_weight_unit(writer, UNIT_NS);
    writer_set_property(writer, PROPERTY_INTERVAL,
                        text_of(format_duration(opening->interval_ns).text));
}

/* "2019-07-04 10:21:28.347 -0600" */
static void read_date(struct writer *writer, struct text text)
{
    struct scanner zone = {take_last_word(&text)};
    const int sign = scan_next(&zone) == '-' ? -1 : 1;
    const int64_t hours_and_minutes = scan_decimal(&zone);
    const struct label date = label_printf("%.*s", TEXT_ARGS(text_trim(text)));
    struct tm fields = {0};
    const char *rest = strptime(date.text, "%Y-%m-%d %H:%M:%S", &fields);
    if (!rest || zone.failed)
        return;
    int64_t fraction_ns = 0;
    parse_time(text_of(label_printf("0%s", rest).text), &fraction_ns);
    const int64_t seconds =
        timegm(&fields) - sign * (hours_and_minutes / 100 * 3600 + hours_and_minutes % 100 * 60);
    if (seconds > 0 && seconds < TIME_LIMIT_NS / NS_PER_S)
        writer_set_start_date(writer, seconds * NS_PER_S + fraction_ns % NS_PER_S);
}

static void read_header_line(struct writer *writer, struct text line)
{
    static const char *const kept[] = {"OS Version", "Code Type", "Physical footprint",
                                       "Physical footprint (peak)"};
    struct scanner in = {line};
    if (scan_accept(&in, "Date/Time:"))
        read_date(writer, in.rest);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        in.rest = line;
        if (scan_accept(&in, kept[i]) && scan_accept(&in, ":"))
            writer_set_property(writer, kept[i], text_trim(in.rest));
    }
}

static void read_graph_line(struct sampling *sampling, struct text line)
{
    struct sample_report *report = &sampling->report;
    struct graph_row row = {.line_number = sampling->reader.line_number};
    struct text label;
    if (parse_row(line, &row, &label)) {
        row.label = interner_add(&report->labels, label, NULL);
        ARRAY_PUSH(&report->rows, row);
    } else {
        clockless_skip_line(&sampling->reader, "a count followed by a thread or a function");
    }
}

static bool begins_summary(struct text line)
{
    return text_starts_with(line, "Total number in stack") ||
           text_starts_with(line, "Sort by top of stack") ||
           text_starts_with(line, "Sample analysis of process");
}

static void read_line(struct sampling *sampling, struct text line)
{
    struct sample_report *report = &sampling->report;
    const struct text trimmed = text_trim(line);
    struct sample_header opening;
    if (parse_opening(trimmed, &opening))
        begin_report(sampling, &opening);
    else if (text_is(trimmed, GRAPH_HEADING))
        report->section = IN_GRAPH;
    else if (report->section == IN_HEADER)
        read_header_line(sampling->reader.writer, trimmed);
    else if (begins_summary(trimmed))
        report->section = IN_SUMMARIES;
    else if (text_starts_with(trimmed, "Binary Images"))
        report->section = IN_IMAGES;
    else if (report->section == IN_IMAGES)
        binary_images_add(&report->images, line);
    else if (report->section == IN_GRAPH && trimmed.length)
        read_graph_line(sampling, line);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct sampling sampling = {
        .reader = clockless_begin(import, input, "Reading the call graph"),
        .sample_weight = 1,
    };
    for (struct text line; clockless_next_line(&sampling.reader, &line);)
        read_line(&sampling, line);
    finish_report(&sampling);
    writer_set_wall_time(import->writer);
    return clockless_finish(&sampling.reader,
                            "this report has no samples under \"" GRAPH_HEADING
                            "\"; run `sample` again, and keep all that it writes",
                            error);
}

const struct importer sample_importer = {"macOS sample reports", probe, load};
