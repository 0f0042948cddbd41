/* The text of spindump, in which macOS and iOS report hangs, spins, and too much CPU time or
 * writing. In an .ips file, a line of JSON comes before it.
 *
 *     Steps:            49 (100ms sampling interval)
 *     Process:          Demo [501]
 *       Thread 0x1a2b    DispatchQueue "com.apple.main-thread"(1)    49 samples (1-49)
 *       49  main + 20 (Demo + 4116) [0x100001014] 1-49
 *         12  work + 8 (Demo + 4360) [0x100001108] (running) 1-12
 *       Binary Images:
 *
 * A count includes the callees', and a leaf with no state is blocked. Only the timeline form
 * numbers its samples. Microstackshots, under "Powerstats for:", have no threads, and are all on a
 * CPU. Apple describes little of this: it is inferred from reports of versions 19 to 72. */
#include "import/spindump/spindump.h"

#include "core/base/arith.h"
#include "import/common/slices.h"
#include "import/spindump/header.h"
#include "import/spindump/trees.h"
#include "import/stacks/numerals.h"

#include <inttypes.h>

/* From a report's first key to its "Steps", or from a process's to its first thread. */
#define MAX_KEY_LINES 100

#define KERNEL_PID 0

enum spin_section {
    IN_HEADER,
    IN_KEYS,       /* of a process, or whatever else follows one */
    IN_POWER_KEYS, /* which a tree follows with no heading */
    IN_BLOCK,
    IN_IMAGES,
    AT_END,
};

struct spin_report {
    struct clockless reader;
    struct spin_header header;
    struct spin_process process;
    struct spin_trees trees;
    enum spin_section section;
    bool follows_blank;
    int64_t pid;   /* of the latest process */
    owner_id hung; /* the target's main thread, or else the target */
};

/* ---- Telling one ---- */

static bool opens_process(struct text line, struct text *value)
{
    return spin_parse_key(line, "Process", value) || spin_parse_key(line, "Powerstats for", value);
}

static bool is_report(struct text head)
{
    struct text line, value;
    struct spin_heading heading;
    int lines_left = MAX_PREAMBLE_LINES;
    for (bool has_begun = false; lines_left > 0 && lines_take(&head, &line);) {
        line = text_trim(line);
        lines_left -= line.length > 0;
        if (has_begun &&
            (spin_parse_heading(line, &heading) || spin_parse_key(line, "Powerstats for", &value) ||
             (spin_parse_key(line, "Steps", &value) && value.length && is_digit(value.data[0]))))
            return true;
        if (!has_begun &&
            (spin_parse_key(line, "Date/Time", &value) || opens_process(line, &value))) {
            has_begun = true;
            lines_left = MAX_KEY_LINES;
        }
    }
    return false;
}

static bool probe_timeline(const struct input *input)
{
    return is_report(input->head) && text_contains(input->head, TEXT(TIMELINE_SIGN ":")) &&
           text_contains(input->head, TEXT("sampling interval"));
}

static bool probe_tree(const struct input *input)
{
    return is_report(input->head);
}

/* ---- Processes and their blocks ---- */

static void finish_header(struct spin_report *report)
{
    const struct spin_header *header = &report->header;
    spin_header_finish(&report->header, report->reader.writer);
    report->trees.sample_weight = MAX(header->step_ns + header->step_bytes, 1);
    if (header->is_timeline)
        report->trees.timeline = sampled_states_begin(report->reader.writer, header->step_ns);
}

static void finish_process(struct spin_report *report)
{
    spin_trees_write(&report->trees, &report->process);
    spin_process_clear(&report->process);
}

static void begin_process(struct spin_report *report, struct text value, enum spin_section section)
{
    const bool is_first = report->section == IN_HEADER;
    if (is_first)
        finish_header(report);
    finish_process(report);
    buffer_add(&report->process.name, spin_parse_process(value, &report->pid));
    if (is_first && report->pid == NO_PID)
        report->pid = report->header.target_pid;
    report->section = section;
}

/* Not before it has a block, since other tools' output may end a report, with the same keys. */
static owner_id own_process(struct spin_report *report)
{
    const owner_id process = writer_process(report->reader.writer, report->pid);
    writer_name_owner(report->reader.writer, process, buffer_text(&report->process.name),
                      NAME_RECORDED);
    if (!report->hung && report->pid == report->header.target_pid)
        report->hung = process;
    return process;
}

static frame_id root_named(struct writer *writer, const char *kind, struct text name)
{
    char *symbol = string_printf("<%s %.*s>", kind, TEXT_ARGS(name));
    const image_id image = writer_image(writer, &(struct image){TEXT(SPINDUMP_IMAGE)});
    const frame_id root = writer_frame(writer, &(struct frame){text_of(symbol), image});
    free(symbol);
    return root;
}

static void add_block(struct spin_report *report, struct spin_block block)
{
    block.first_call = report->process.calls.count;
    ARRAY_PUSH(&report->process.blocks, block);
    report->section = IN_BLOCK;
}

static owner_id own_thread(struct spin_report *report, const struct spin_heading *heading)
{
    struct writer *writer = report->reader.writer;
    const owner_id thread = writer_thread(writer, report->pid, heading->tid);
    writer_name_owner(writer, thread, heading->name, NAME_RECORDED);
    if (text_is(heading->queue, "com.apple.main-thread")) {
        writer_set_main_thread(writer, thread);
        if (report->pid == report->header.target_pid)
            report->hung = thread;
    } else if (!writer_owner_name(writer, thread).length) {
        writer_name_owner(writer, thread, heading->queue, NAME_FALLBACK);
    }
    return thread;
}

static string_id fields_of(struct writer *writer, const struct spin_heading *heading)
{
    struct buffer json = {0};
    if (heading->priority >= 0)
        buffer_printf(&json, "{\"priority\":%" PRId64, heading->priority);
    if (heading->queue.length) {
        buffer_add_string(&json, json.length ? ",\"queue\":" : "{\"queue\":");
        buffer_add_json_string(&json, heading->queue);
    }
    if (json.length)
        buffer_add_char(&json, '}');
    const string_id fields = json.length ? writer_name(writer, buffer_text(&json)) : 0;
    buffer_clear(&json);
    return fields;
}

/* "idle time" is missing from old reports, and where none was counted. */
static bool is_idle_thread(const struct spin_report *report, const struct spin_heading *heading)
{
    return heading->has_idle_time ||
           (report->pid == KERNEL_PID && heading->priority == 0 &&
            (!heading->name.length || text_starts_with(heading->name, "idle")));
}

static void begin_thread(struct spin_report *report, const struct spin_heading *heading)
{
    struct writer *writer = report->reader.writer;
    struct spin_block block = {
        .owner = own_process(report),
        .state = is_idle_thread(report, heading) ? STATE_IDLE : STATE_NONE,
        .fields = report->header.is_timeline ? fields_of(writer, heading) : 0,
        .count = heading->count,
    };
    if (heading->tid != NO_TID)
        block.owner = own_thread(report, heading);
    else if (heading->queue.length)
        block.root = root_named(writer, "queue", heading->queue);
    add_block(report, block);
}

/* Of the processes that Microstackshots happened to catch, only the target has a pid. */
static void begin_power_tree(struct spin_report *report)
{
    struct spin_block block = {own_process(report), .state = STATE_RUNNING, .count = MAX_WEIGHT};
    if (!block.owner)
        block.root =
            root_named(report->reader.writer, "process", buffer_text(&report->process.name));
    add_block(report, block);
}

/* ---- Lines ---- */

/* Whether it belongs to a tree. */
static bool read_tree_line(struct spin_report *report, struct text line, struct text trimmed)
{
    struct spin_row row;
    if (!spin_parse_row(trimmed, &row))
        return text_starts_with(trimmed, "<"); /* the thread's settings from here on */
    if (report->section == IN_POWER_KEYS)
        begin_power_tree(report);
    if (row.kind != ROW_REMARK)
        spin_process_add_call(&report->process, &row, (size_t)(trimmed.data - line.data),
                              report->reader.lines.number);
    return true;
}

static void read_other_line(struct spin_report *report, struct text line)
{
    struct text value;
    if (spin_parse_key(line, "Steps", &value)) {
        writer_warn(report->reader.writer, "reports-joined",
                    "another report begins before line %" PRId64
                    ", and was left out; open it from a file of its own",
                    report->reader.lines.number);
        report->section = AT_END;
    } else if (spin_parse_key(line, "UUID", &value) && !report->process.blocks.count) {
        report->process.has_uuid = parse_uuid(value, report->process.uuid);
    } else if (text_starts_with(line, "Spindump binary format")) {
        report->section = AT_END;
    } else if (report->section == IN_BLOCK && !report->follows_blank) {
        clockless_skip_line(&report->reader, "a count followed by a frame");
    } else if (report->section == IN_BLOCK) {
        report->section = IN_KEYS;
    }
}

static void read_line(struct spin_report *report, struct text line, struct text trimmed)
{
    const enum spin_section section = report->section;
    struct spin_image image;
    struct spin_heading heading;
    struct text value;
    if ((section == IN_BLOCK || section == IN_POWER_KEYS) && read_tree_line(report, line, trimmed))
        return;
    if (section == IN_IMAGES && spin_parse_image(trimmed, &image))
        spin_process_add_image(&report->process, &image);
    else if (spin_parse_key(trimmed, "Process", &value))
        begin_process(report, value, IN_KEYS);
    else if (spin_parse_key(trimmed, "Powerstats for", &value))
        begin_process(report, value, IN_POWER_KEYS);
    else if (section == IN_HEADER)
        spin_header_read(&report->header, report->reader.writer, trimmed);
    else if (spin_parse_heading(trimmed, &heading))
        begin_thread(report, &heading);
    else if (text_starts_with(trimmed, "Binary Images"))
        report->section = IN_IMAGES;
    else
        read_other_line(report, trimmed);
}

static void note_cut(struct spin_report *report)
{
    writer_warn_of_loss(report->reader.writer, "report-cut-short",
                        "the report ends within a process, at line %" PRId64
                        ", so threads, calls and images may be missing",
                        report->reader.lines.number);
    if (report->process.calls.count && !report->follows_blank)
        report->process.calls.items[report->process.calls.count - 1].may_lack_callees = true;
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct spin_report report = {
        .reader = clockless_begin(import, input, "Reading the report"),
        .header = NO_SPIN_HEADER,
        .process = {import->writer},
        .trees = {&report.reader},
    };
    for (struct text line;
         report.section != AT_END && clockless_next_line(&report.reader, &line);) {
        const struct text trimmed = text_trim(line);
        if (trimmed.length)
            read_line(&report, line, trimmed);
        report.follows_blank = !trimmed.length;
    }
    if (report.section == IN_BLOCK)
        note_cut(&report);
    finish_process(&report);
    spin_trees_finish(&report.trees);
    spin_header_add_hang(&report.header, import->writer, report.hung);
    writer_set_property(import->writer, PROPERTY_BLAMED,
                        writer_process_name(import->writer, report.hung));
    return clockless_finish(&report.reader,
                            "this spindump report has no stacks as text; on a Mac, `spindump -i "
                            "FILE -timeline` writes them if it has a binary part",
                            error);
}

const struct importer spindump_timeline_importer = {
    .description = "spindump timelines",
    .probe = probe_timeline,
    .load = load,
    .origin = &spindump_origin,
    .clock = ON_RUN_CLOCK,
    .is_whole = true,
};

const struct importer spindump_tree_importer = {
    .description = "other spindump reports",
    .probe = probe_tree,
    .load = load,
    .origin = &spindump_origin,
};
