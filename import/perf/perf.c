/* The text of Linux's `perf script`: finds where each event begins and ends among the lines.
 *
 * An event lasts until the next heading. The blank line that perf prints after a call chain is not
 * relied on, since text that has been pasted or mailed gains and loses them. */
#include "import/perf/perf.h"

#include "import/common/io/lines.h"
#include "import/perf/arguments.h"
#include "import/perf/order.h"

/* Lines of a shell or of perf's warnings that may come before the first event. */
#define MAX_PREAMBLE_LINES 40

#define SOURCE_INDENT 2

enum reader_state {
    BETWEEN_EVENTS,
    IN_EVENT,
    IN_DAMAGED_EVENT, /* its heading could not be read, so its frames are nobody's */
};

/* What the first event printed, and so what the others are expected to. */
struct printed_fields {
    bool is_known;
    bool has_times, has_names, lacks_ids, lacks_headings;
};

struct perf_reader {
    struct lines lines;
    struct perf_order *order;
    struct input_clock *clock;
    struct label first_host, other_host; /* that a later header names */
    struct perf_chain chain;
    struct printed_fields layout;

    enum reader_state place;
    struct perf_heading heading; /* its texts lie in `heading_line` */
    struct buffer heading_line, spare_line;
    int64_t heading_number; /* of that line */
    bool has_own_frame;     /* the chain holds the frame from the heading, and no other */
    bool follows_blank;
    bool has_shallow_frames; /* indented no further than source lines are */
    bool has_images;         /* the last frame of a chain ended in one */
};

/* ---- Probing ---- */

static bool ends_with_frame(struct text rest)
{
    return perf_take_frame(&rest).length > 0;
}

/* Whether the line could hardly be anything but perf's. */
static bool is_telling(struct text line, struct text next)
{
    struct perf_heading heading;
    struct perf_frame frame;
    if (perf_is_padded_frame(line))
        return true;
    if (perf_read_timed_heading(line, false, &heading))
        return (heading.has_id && heading.event.length) || ends_with_frame(heading.rest) ||
               perf_is_record(heading.event) || text_starts_with(heading.event, "sched:") ||
               (heading.has_id && perf_read_frame(next, &frame) && frame.image.length);
    return perf_read_untimed_heading(line, false, &heading) && heading.has_id &&
           (ends_with_frame(heading.rest) ||
            (heading.event.length && perf_read_frame(next, &frame) && frame.image.length));
}

/* A page that merely quotes perf has more lines of its own. */
static bool probe(const struct input *input)
{
    int64_t preamble_count = 0, own_count = 0, other_count = 0;
    bool has_header = false;
    struct text line, next;
    for (struct text rest = input->head; lines_take(&rest, &line);) {
        has_header |= text_starts_with(line, "# perf version :");
        if (!text_trim(line).length || line.data[0] == '#')
            continue;
        struct text later = rest;
        for (next = TEXT(""); !next.length && lines_take(&later, &next);)
            continue;
        struct perf_frame frame = {0};
        if (is_telling(line, next) ||
            (own_count && (perf_read_frame(line, &frame) || perf_read_source_line(line, &frame))))
            own_count++;
        else if (own_count)
            other_count++;
        else if (++preamble_count > MAX_PREAMBLE_LINES)
            return false;
    }
    return own_count ? own_count >= other_count : has_header && !preamble_count;
}

/* ---- Loading ---- */

static void warn_unreadable(struct perf_reader *reader, int64_t line_number)
{
    perf_warn_unreadable(reader->lines.writer, line_number);
}

static void drop_event(struct perf_reader *reader)
{
    reader->chain.links.count = 0;
    reader->place = BETWEEN_EVENTS;
}

static void end_event(struct perf_reader *reader)
{
    const struct perf_heading *heading = &reader->heading;
    struct printed_fields *layout = &reader->layout;
    if (reader->place != IN_EVENT)
        return;
    const bool is_credible = heading->clock_ns != NO_TIME || reader->chain.links.count ||
                             (layout->is_known && heading->has_id);
    if (is_credible && !layout->is_known)
        *layout = (struct printed_fields){
            .is_known = true,
            .has_times = heading->clock_ns != NO_TIME,
            .has_names = heading->event.length && !perf_is_record(heading->event),
            .lacks_ids = !heading->has_id,
            .lacks_headings = !reader->heading_line.length,
        };
    if (is_credible)
        perf_order_add(reader->order, heading, perf_chain_take(&reader->chain),
                       reader->heading_number);
    else if (layout->is_known)
        warn_unreadable(reader, reader->heading_number);
    drop_event(reader);
}

/* A sample with no call chain has its one frame in the heading. */
static void take_own_frame(struct perf_reader *reader)
{
    struct perf_heading *heading = &reader->heading;
    struct text frame = NO_TEXT;
    if (!perf_is_record(heading->event))
        frame = perf_take_frame(&heading->rest);
    /* The padding may have been squeezed out. */
    if (!frame.length && text_ends_with(heading->rest, ")") && !perf_is_record(heading->event) &&
        !perf_is_tracepoint(heading->event))
        frame = heading->rest;
    reader->has_own_frame = frame.length && perf_chain_add_frame(&reader->chain, frame, 0);
}

/* The heading's texts lie in `spare_line`. */
static void begin_event(struct perf_reader *reader, const struct perf_heading *heading)
{
    /* Frames before the first heading are the end of an event whose start was cut off. */
    if (reader->place == IN_EVENT && !reader->layout.is_known && reader->chain.links.count &&
        (!reader->heading_line.length ||
         (reader->heading.clock_ns == NO_TIME && heading->clock_ns != NO_TIME))) {
        warn_unreadable(reader, reader->heading_number);
        drop_event(reader);
    }
    end_event(reader);
    const struct buffer spare = reader->heading_line;
    reader->heading_line = reader->spare_line;
    reader->spare_line = spare;
    reader->heading = *heading;
    reader->heading_number = reader->lines.number;
    reader->place = IN_EVENT;
    take_own_frame(reader);
    if (perf_is_record(heading->event) && text_starts_with(heading->event, "PERF_RECORD_MMAP"))
        perf_images_add_mapping(&reader->chain.images, heading->rest);
}

static bool has_times(const struct perf_reader *reader)
{
    return reader->layout.is_known
               ? reader->layout.has_times
               : reader->place == IN_EVENT && reader->heading.clock_ns != NO_TIME;
}

static struct text keep_line(struct perf_reader *reader, struct text line)
{
    buffer_set(&reader->spare_line, line);
    return buffer_text(&reader->spare_line);
}

/* `-F ip,sym` prints only chains, and then the blank lines are all that parts them. */
static void begin_bare_chain(struct perf_reader *reader)
{
    struct perf_heading heading;
    end_event(reader);
    perf_read_untimed_heading(keep_line(reader, TEXT("")), true, &heading);
    begin_event(reader, &heading);
}

static bool read_frame(struct perf_reader *reader, struct text line)
{
    const bool is_bare = reader->place == IN_EVENT
                             ? reader->follows_blank && !reader->heading_line.length
                             : !reader->layout.is_known || reader->layout.lacks_headings;
    if (is_bare && perf_is_padded_frame(line))
        begin_bare_chain(reader);
    if (reader->place != IN_EVENT)
        return reader->place == IN_DAMAGED_EVENT && perf_read_frame(line, &(struct perf_frame){0});
    /* With a chain, the heading's address was that of the data. */
    if (reader->has_own_frame) {
        if (!perf_read_frame(line, &(struct perf_frame){0}))
            return false;
        reader->chain.links.count = 0;
        reader->has_own_frame = false;
    }
    const bool is_frame = perf_chain_add_frame(&reader->chain, line, reader->lines.text_id);
    if (is_frame && reader->chain.links.count == 1)
        reader->has_shallow_frames = !reader->lines.text_id && line.data[0] == ' ' &&
                                     strspn(line.data, " ") <= SOURCE_INDENT;
    return is_frame;
}

/* Where a chain is printed, the fields that would follow the frame get a line of their own. So do
 * source code, after a bar, and the records that have no task. */
static bool is_aside(struct text line)
{
    line = text_trim(line);
    return text_starts_with(line, "ABI:") || text_starts_with(line, "insn:") ||
           text_starts_with(line, "ilen:") || text_starts_with(line, "IPC:") ||
           text_starts_with(line, "|") || perf_is_record(line);
}

/* A damaged heading can start like a frame, since "dd" and "cc1" are numbers too. */
static bool may_be_frame(const struct perf_reader *reader, struct text line)
{
    if (reader->has_own_frame)
        return false;
    const char *const start = line.data;
    const struct text address = take_word(&line);
    return address.data > start || address.length > 4;
}

/* Samples with no call chains, of which the last lacks the image that the one before it has. */
static bool is_cut_heading(const struct perf_reader *reader, const struct perf_heading *heading)
{
    const struct text before = buffer_text(&reader->heading_line);
    return reader->lines.is_unended && reader->lines.last_byte != ')' && reader->has_own_frame &&
           (text_contains(before, TEXT(" (/")) || text_contains(before, TEXT(" (["))) &&
           text_equal(heading->event, reader->heading.event);
}

static bool read_heading(struct perf_reader *reader, struct text line)
{
    struct perf_heading heading;
    line = keep_line(reader, line);
    if (perf_read_timed_heading(line, reader->layout.lacks_ids, &heading)) {
        if ((reader->layout.has_names && !heading.event.length) || is_cut_heading(reader, &heading))
            return false;
    } else {
        if (has_times(reader) ||
            !perf_read_untimed_heading(line, reader->layout.lacks_ids, &heading))
            return false;
        const bool is_evident = (heading.event.length || ends_with_frame(heading.rest)) &&
                                heading.has_id && heading.comm.length;
        const bool is_in_chain = reader->place == IN_EVENT && !reader->follows_blank &&
                                 !reader->has_own_frame &&
                                 (reader->chain.links.count || reader->heading.has_id);
        if (is_in_chain && !is_evident)
            return false;
    }
    begin_event(reader, &heading);
    return true;
}

/* "01 intro.c:3" is a source line, and "7f3a tick app.js:387" a frame. perf indents the first by
 * two spaces, and the second by a tab, which pasting may have turned into spaces. */
static bool read_source_line(struct perf_reader *reader, struct text line)
{
    const bool is_like_frame = perf_read_frame(line, &(struct perf_frame){0});
    const bool is_set_apart =
        strspn(line.data, " ") == SOURCE_INDENT && !reader->has_shallow_frames;
    return (!is_like_frame || is_set_apart) && perf_chain_add_source_line(&reader->chain, line);
}

static void read_comment(struct perf_reader *reader, struct text comment)
{
    if (!reader->layout.is_known)
        perf_events_add_comment(&reader->order->events, comment);
    static const char *const machine[][2] = {
        {"hostname", "host"}, {"os release", "kernel"}, {"arch", "architecture"}};
    struct input_clock *clock = reader->clock;
    struct text key;
    if (!perf_take_until(&comment, TEXT(":"), &key))
        return;
    key = text_trim(key);
    if (text_is(key, "cmdline") || text_is(key, "data size"))
        clock->recording = hash_combine(clock->recording, hash_text(text_trim(comment)));
    for (size_t i = 0; i < COUNT_OF(machine); i++) {
        if (!text_is(key, machine[i][0]))
            continue;
        const struct label fact =
            label_printf("%s %.*s", machine[i][1], TEXT_ARGS(text_trim(comment)));
        if (!clock->sources[i].text[0]) {
            clock->sources[i] = fact;
        } else if (strcmp(fact.text, clock->sources[i].text) != 0) {
            reader->first_host = clock->sources[i];
            reader->other_host = fact;
        }
    }
}

static bool is_tabbed(const struct perf_reader *reader, struct text line)
{
    return reader->lines.text_id || line.data[0] == '\t';
}

static bool read_line(struct perf_reader *reader, struct text line)
{
    if (is_tabbed(reader, line) && read_frame(reader, line))
        return true;
    if (line.data[0] == '#' && !perf_read_timed_heading(line, false, &(struct perf_heading){0})) {
        read_comment(reader, text_skip(line, 1));
        return true;
    }
    return read_heading(reader, line) || read_source_line(reader, line) ||
           (may_be_frame(reader, line) && read_frame(reader, line)) || is_aside(line);
}

static void pass_over(struct perf_reader *reader, struct text line)
{
    if (!reader->layout.is_known && !has_times(reader) && !reader->chain.links.count)
        return;
    if (reader->place != IN_DAMAGED_EVENT || reader->follows_blank || line.data[0] != ' ' ||
        !perf_read_source_line(line, &(struct perf_frame){0}))
        warn_unreadable(reader, reader->lines.number);
    if (reader->follows_blank) {
        end_event(reader);
        reader->place = IN_DAMAGED_EVENT;
    }
}

/* On a pipe, the next heading may be long in coming. */
static void catch_up(void *context)
{
    struct perf_reader *reader = context;
    if (reader->heading_line.length &&
        ((reader->follows_blank && reader->chain.links.count) ||
         (reader->place == IN_EVENT && perf_is_record(reader->heading.event))))
        end_event(reader);
    perf_order_catch_up(reader->order);
}

static void show_open(void *context)
{
    const struct perf_reader *reader = context;
    tasks_show_open(&reader->order->events.tasks);
}

static void read_lines(struct perf_reader *reader)
{
    for (struct text line; !reader->order->must_start_over && !reader->other_host.text[0] &&
                           lines_next(&reader->lines, &line);) {
        const char last = reader->lines.last_byte;
        const bool is_blank = (unsigned char)last <= ' ' && !text_trim(line).length;
        const bool ends_in_image = last == ')';
        const bool is_cut = reader->lines.is_unended && reader->has_images && !ends_in_image &&
                            line.data[0] == '\t';
        if (is_cut || (!is_blank && !read_line(reader, line)))
            pass_over(reader, line);
        if (!is_blank && is_tabbed(reader, line))
            reader->has_images = ends_in_image;
        reader->follows_blank = is_blank;
    }
    end_event(reader);
}

static bool load(struct import *import, const struct input *input, struct error *error)
{
    struct writer *writer = import->writer;
    struct perf_reader reader = {
        .lines = {.source = input->source, .writer = writer, .stage = "Reading perf's events"},
        .order = perf_order_of(import),
        .clock = clocks_current(&import->clocks),
        .chain = {.writer = writer},
    };
    struct perf_events *events = &reader.order->events;
    events->clock_to_unix_ns = 0;
    writer_set_stream_hooks(writer, (struct stream_hooks){catch_up, show_open, &reader});
    lines_read_ahead(&reader.lines);
    read_lines(&reader);
    writer_set_stream_hooks(writer, (struct stream_hooks){0});
    if (events->clock_to_unix_ns)
        reader.clock->zero_unix_ns = events->clock_to_unix_ns;

    perf_chain_clear(&reader.chain);
    buffer_clear(&reader.heading_line);
    buffer_clear(&reader.spare_line);
    return lines_finish(&reader.lines, error) &&
           (!reader.other_host.text[0] ||
            clocks_refuse(reader.first_host.text, reader.other_host.text,
                          "each machine has a clock of its own", error)) &&
           (reader.layout.is_known ||
            FAIL(error, "this output of perf script holds no events; record for longer, or at a "
                        "higher rate (-F)"));
}

const struct importer perf_importer = {
    .description = "the text of perf script",
    .probe = probe,
    .load = load,
    .streams = true,
    .origin = &perf_origin,
    .clock = ON_MACHINE_CLOCK,
    .write_gathered = perf_order_write,
    .free_gathered = perf_order_free,
};
