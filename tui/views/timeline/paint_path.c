/* The critical path that the Why view pinned: a lane of its own, and its pieces in the threads'. */
#include "tui/views/timeline/internal.h"

/* A piece is part of a thread's state or samples. */
static lane_id thread_of(const struct trace *trace, const struct tally *tally)
{
    return tally->is_occupied ? trace_lane(trace, tally->top.lane)->parent : 0;
}

void paint_path(const struct painter *painter, lane_id path, struct area graph)
{
    const struct trace *trace = painter->trace;
    const struct tally *tallies = painter_read(painter, path, 0, true);
    for (int x = 0, width; x < painter->cells.count; x += width) {
        const lane_id thread = thread_of(trace, &tallies[x]);
        for (width = 1;
             x + width < painter->cells.count && thread_of(trace, &tallies[x + width]) == thread;)
            width++;
        if (thread)
            area_bar(area_part(graph, x, 0, width, 1),
                     width > 2 ? text_of(trace_lane(trace, thread)->title) : TEXT(""),
                     (enum style)(STYLE_FILL + hue_for(TINT_AUTO, thread)));
    }
}

void light_path(const struct painter *painter, lane_id thread, struct area row)
{
    const struct tally *tallies = painter_read(painter, painter->timeline->path, 0, true);
    for (int x = 0; x < painter->cells.count; x++) {
        struct glyph *glyph = area_glyph(row, x, 0);
        if (!glyph || thread_of(painter->trace, &tallies[x]) != thread)
            continue;
        /* The letters of states stay, and the rest becomes a line that reads without colour. */
        area_put(row, x, 0, glyph->code < 0x80 && glyph->code != ' ' ? glyph->code : '=',
                 (enum style)(STYLE_FILL + hue_for(TINT_AUTO, thread)));
    }
}
