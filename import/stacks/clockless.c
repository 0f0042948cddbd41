#include "import/stacks/clockless.h"

#include "import/common/java_inlining.h"
#include "import/stacks/numerals.h"

#include <inttypes.h>

struct clockless clockless_begin(struct import *import, const struct input *input,
                                 const char *stage)
{
    return (struct clockless){
        .writer = import->writer,
        .lines = {.source = input->source, .writer = import->writer, .stage = stage},
    };
}

bool clockless_next_line(struct clockless *reader, struct text *line)
{
    const bool has_line = lines_next(&reader->lines, line);
    reader->line_number = reader->lines.number;
    return has_line;
}

bool clockless_finish(struct clockless *reader, const char *if_empty, struct error *error)
{
    interner_clear(&reader->labels);
    ARRAY_CLEAR(&reader->frame_of_label);
    if (!lines_finish(&reader->lines, error))
        return false;
    const char *failure = source_failure(reader->lines.source);
    return reader->total_weight || FAIL(error, "%s", failure ? failure : if_empty);
}

/* A backquote also occurs within names, as in "ns::`anonymous namespace'" and "Foo.`default`". */
struct text image_of_label(struct text label)
{
    const char *quote = memchr(label.data, '`', label.length);
    if (!quote)
        return NO_TEXT;
    const struct text image = {label.data, (size_t)(quote - label.data)};
    const bool is_inside_name = !image.length || image.length + 1 == label.length ||
                                is_one_of(quote[-1], " .:<(!") ||
                                memchr(image.data, '<', image.length);
    return is_inside_name ? NO_TEXT : image;
}

frame_id clockless_frame_in(struct clockless *reader, struct text image, struct text name)
{
    struct frame frame = {0};
    if (image.length)
        frame.image = writer_image(reader->writer, &(struct image){.path = image});
    if (!parse_address(name, &frame.address) || !frame.address)
        frame.raw_symbol = name;
    return write_frame_unfolding_java(reader->writer, frame);
}

frame_id clockless_frame(struct clockless *reader, struct text label)
{
    bool is_new;
    const uint32_t number = interner_add(&reader->labels, label, &is_new);
    if (is_new) {
        const struct text image = image_of_label(label);
        const struct text name = text_skip(label, image.length ? image.length + 1 : 0);
        ARRAY_PUSH(&reader->frame_of_label, clockless_frame_in(reader, image, name));
    }
    return reader->frame_of_label.items[number - 1];
}

void clockless_add(struct clockless *reader, struct call_site site, int64_t weight)
{
    if (weight <= 0)
        return;
    if (weight > MAX_WEIGHT - reader->total_weight) {
        writer_warn_of_loss(
            reader->writer, "weight-too-large",
            "weights that take the total past 2^62 were left out, the first at line %" PRId64,
            reader->line_number);
        return;
    }
    reader->total_weight += weight;
    const struct sample sample = {
        .time_ns = NO_TIME,
        .owner = site.owner,
        .state = site.state,
        .cpu = NO_CPU,
        .weight = weight,
        .stack = site.stack,
    };
    writer_add_sample(reader->writer, &sample);
}

void clockless_skip_line(struct clockless *reader, const char *expected)
{
    writer_warn_of_loss(reader->writer, "line-unreadable",
                        "lines that cannot be read were left out: line %" PRId64 " is not %s",
                        reader->line_number, expected);
}
