/* What Instruments' Edit > Deep Copy puts on the clipboard: a header (see columns.h), and then a
 * row for each node of the call tree, with one more space before the symbol at each level.
 *
 *     3.00 s  100.0% | 0 s    |   | demo (501)
 *     3.00 s  100.0% | 0 s    |   |  Main Thread  0x1001
 *     3.00 s  100.0% | 2.25 s |   |   main
 *
 * Rows for processes, threads and states are there only if the tree was separated by them. Apple
 * does not describe the text: all of this is inferred from copies. */
#include "import/common/slices.h"
#include "import/stacks/columns.h"
#include "import/stacks/importers.h"
#include "import/stacks/indented.h"
#include "import/stacks/numerals.h"

#include <inttypes.h>

struct deep_copy {
    struct clockless reader;
    struct indented tree;
    struct columns columns;
    bool has_columns;
    bool has_unit;
    enum unit unit;
    int64_t process_count, last_pid;
    int64_t spaced_header_line;
    struct buffer scratch;
};

/* As a web page or an editor leaves it. The depths are then lost among the spaces. */
static bool is_header_without_tabs(struct text line)
{
    line = text_trim(line);
    return (text_ends_with(line, " Symbol Name") || text_ends_with(line, " Symbol Names")) &&
           (text_starts_with(line, "Weight ") || text_starts_with(line, "Running Time ") ||
            text_starts_with(line, "Bytes Used "));
}

static bool probe(const struct input *input)
{
    struct columns columns;
    struct text rest = input->head, line;
    for (int count = 0; count < MAX_PREAMBLE_LINES && lines_take(&rest, &line);) {
        if (columns_from_header(line, &columns) || columns_from_row(line, &columns) ||
            is_header_without_tabs(line))
            return true;
        count += line.length > 0;
    }
    return false;
}

/* "demo (501)" */
static owner_id read_process(struct deep_copy *copy, struct text name)
{
    struct text digits;
    int64_t pid;
    if (!cut_enclosed(&name, " (", ")", &digits) || !parse_count(digits, &pid))
        return 0;
    const owner_id process = writer_process(copy->reader.writer, pid);
    writer_name_owner(copy->reader.writer, process, text_trim(name), NAME_RECORDED);
    copy->process_count += !copy->process_count || pid != copy->last_pid;
    copy->last_pid = pid;
    return process;
}

/* "worker  0x1002", or as xctrace names threads, "worker (0x1002) (demo, pid: 501)". */
static owner_id read_thread(struct writer *writer, struct text name, int64_t pid)
{
    struct text process = NO_TEXT, id;
    if (cut_enclosed(&name, ", pid: ", ")", &id) &&
        !(parse_count(id, &pid) && cut_at_last(&name, " (", &process)))
        return 0;
    uint64_t tid;
    if (!(cut_enclosed(&name, " (", ")", &id) || cut_at_last(&name, " ", &id)) ||
        !parse_address(id, &tid) || tid > INT64_MAX || text_ends_with(text_trim(name), "+"))
        return 0;
    const owner_id thread = writer_thread(writer, pid, (int64_t)tid);
    writer_name_owner(writer, writer_process(writer, pid), process, NAME_RECORDED);
    if (!text_is(text_trim(name), "<Unnamed Thread>"))
        writer_name_owner(writer, thread, text_trim(name), NAME_RECORDED);
    return thread;
}

static enum state read_state(struct text name)
{
    for (enum state state = STATE_RUNNING; state < STATE_UNKNOWN; state++)
        if (text_is(name, state_name(state)))
            return state;
    return STATE_NONE;
}

/* Whether the row, which has no function above it, is a process, a thread or a state. */
static bool read_heading(struct deep_copy *copy, struct text name, struct call_site parent,
                         struct tree_row *row)
{
    struct writer *writer = copy->reader.writer;
    if (!parent.owner)
        row->owner = read_process(copy, name);
    if (!row->owner && writer_tid(writer, parent.owner) == NO_TID)
        row->owner = read_thread(writer, name, writer_pid(writer, parent.owner));
    if (!row->owner && !parent.state)
        row->state = read_state(name);
    return row->owner || row->state;
}

/* One for each space, which a web page may have made a no-break one. */
static size_t take_indent(struct text *symbol)
{
    struct scanner in = {*symbol};
    size_t indent = 0;
    while (scan_accept(&in, " ") || scan_accept(&in, "\xC2\xA0"))
        indent++;
    *symbol = text_trim(in.rest);
    return indent;
}

/* The first weight decides. A 0 is the same in any unit. */
static bool fits_unit(struct deep_copy *copy, struct quantity quantity)
{
    if (quantity.amount && !copy->has_unit) {
        copy->has_unit = true;
        copy->unit = quantity.unit;
        writer_set_weight_unit(copy->reader.writer,
                               quantity.unit == UNIT_COUNT ? UNIT_EVENTS : quantity.unit);
    }
    return !quantity.amount || quantity.unit == copy->unit;
}

static void read_row(struct deep_copy *copy, struct text line)
{
    struct row_cells cells;
    if (!columns_read_row(&copy->columns, line, &copy->scratch, &cells)) {
        clockless_skip_line(&copy->reader, "a row of weights and a symbol");
        return;
    }
    if (!fits_unit(copy, cells.total) || !fits_unit(copy, cells.self)) {
        clockless_skip_line(&copy->reader, "in the unit of the rows before it");
        return;
    }
    struct tree_row row = {
        .indent = take_indent(&cells.symbol),
        .total = cells.total.amount,
        .self = cells.has_self ? cells.self.amount : NO_SELF,
        .rounding = cells.total.rounding + cells.self.rounding,
    };
    const struct call_site parent = indented_close_to(&copy->tree, row.indent);
    if (parent.stack || !read_heading(copy, cells.symbol, parent, &row))
        row.frame = clockless_frame_in(&copy->reader, cells.library, cells.symbol);
    indented_add(&copy->tree, row);
}

/* Empty rows from a spreadsheet, and the fences of Markdown. */
static bool says_nothing(struct text line)
{
    struct scanner in = {line};
    scan_span(&in, " \t,;`");
    return !in.rest.length;
}

static void read_line(struct deep_copy *copy, struct text line)
{
    if (columns_from_header(line, &copy->columns)) {
        indented_finish(&copy->tree);
        copy->has_columns = true;
    } else if (copy->has_columns || columns_from_row(line, &copy->columns)) {
        copy->has_columns = true;
        read_row(copy, line);
    } else if (!copy->spaced_header_line && is_header_without_tabs(line)) {
        copy->spaced_header_line = copy->reader.line_number;
    }
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct deep_copy copy = {.reader = clockless_begin(import, input, "Reading the call tree")};
    copy.tree.reader = &copy.reader;
    for (struct text line; clockless_next_line(&copy.reader, &line);)
        if (!says_nothing(line))
            read_line(&copy, line);
    indented_finish(&copy.tree);
    buffer_clear(&copy.scratch);
    if (copy.process_count == 1)
        writer_set_target(import->writer, copy.last_pid);
    if (copy.spaced_header_line && !copy.has_columns)
        error_set(error,
                  "line %" PRId64
                  ": the tabs of this Deep Copy have become spaces, which hides the "
                  "depth of each call; copy it again, and save it with `pbpaste > FILE`",
                  copy.spaced_header_line);
    return clockless_finish(&copy.reader,
                            "no row of this call tree has a weight of its own; select its top rows "
                            "in Instruments and choose Edit > Deep Copy",
                            error);
}

const struct importer deep_copy_importer = {"Instruments' Deep Copy text", probe, load,
                                            .origin = &instruments_origin};
