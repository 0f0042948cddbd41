#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/screen/chip.h"
#include "tui/views/memory/state.h"

#define MIN_WIDTH_FOR_SIDE_STACK 140
#define MIN_HEIGHT_FOR_STACK 10

static void describe_stack_frame(struct row *row, void *context, const void *item)
{
    const struct memory_state *state = context;
    const struct frame_info *frame = frames_get(state->table.frames, *(const frame_id *)item);
    abridge_name(ROW_ADD_TEXT(row, NULL, "Allocated in",
                              .style = frame->is_system ? STYLE_DIM : STYLE_PLAIN, .cut_width = 24),
                 text_of(frame->name), state->stack_list.body.width * 2 / 3);
    describe_source(ROW_ADD(row, text_cell(frame->file[0] ? NULL : frame->image), NULL, "",
                            .style = STYLE_DIM, .cut_width = 10),
                    frame);
}

void memory_update_stack(struct memory_state *state)
{
    const struct allocation *block = list_selection(&state->blocks->pane.list);
    frames_of_stack(state->table.frames, block->stack, &state->stack);
    list_forget_widths(&state->stack_list);
    list_show(&state->stack_list, ROWS(describe_stack_frame, state, &state->stack));
    if (!state->is_in_stack)
        list_select(&state->stack_list, 0);
}

void memory_describe_path(const struct memory_path *path, struct buffer *out)
{
    if (path->generation_name)
        buffer_printf(out, "%s%s", path->generation_name, path->filter.category ? " · " : "");
    buffer_add(out, text_of(path->filter.category));
}

static void draw_heading(struct app *app, struct area row)
{
    const enum allocation_level level = memory_state_of(app)->level;
    struct buffer range = {0};
    if (level == LEVEL_STATISTICS)
        buffer_add_string(&range, "the whole run");
    else
        app_describe_range(app, &range);
    const int x = area_printf(row, 1, 0, STYLE_BOLD, "In %s", buffer_string(&range));
    area_printf(row, x + 3, 0, STYLE_PLAIN, "Level: %s", allocation_level_name(level));
    buffer_clear(&range);
}

static void draw_chips(struct memory_state *state, struct area row)
{
    const struct memory_filter *filter = &state->path.filter;
    const struct {
        char key;
        const char *words;
        bool is_changed;
    } chips[CHIP_LIMIT] = {
        [CHIP_SCOPE] = {'v', memory_scope_name(filter->scope), filter->scope != MEMORY_HEAP_AND_VM},
        [CHIP_LIFESPAN] = {'p', lifespan_name(filter->lifespan), filter->lifespan != LIFESPAN_ALL},
        [CHIP_GENERATIONS] = {'e', "Generations", state->lists_generations},
    };
    for (int i = 0, x = 0; i < CHIP_LIMIT; x += state->chips[i++].width)
        state->chips[i] = chip_draw(row, x, chips[i].key, chips[i].words, chips[i].is_changed);
}

static void describe_place(const struct memory_state *state, struct buffer *out)
{
    const struct memory_pane *current = memory_current(state);
    const struct memory_blocks *blocks = &state->table.blocks;
    memory_describe_path(&state->path, out);
    if (current == state->blocks && current->answer.status == MEMORY_ANSWERED) {
        buffer_printf(out, ": %s in %s", format_bytes((double)blocks->matched.bytes).text,
                      format_counted(blocks->matched.count, "block").text);
        if (blocks->matched.count > (int64_t)blocks->rows.count)
            buffer_printf(out, ", the %s %s listed",
                          state->block_order == BLOCKS_LARGEST_FIRST ? "largest" : "earliest",
                          format_count((int64_t)blocks->rows.count).text);
    }
    if (current->pane.filter.length)
        buffer_printf(out, "%sRows with: %s", out->length ? " · " : "",
                      buffer_string(&current->pane.filter));
}

static const char *why_empty(const struct memory_state *state, bool is_ready)
{
    const struct memory_pane *current = memory_current(state);
    if (!is_ready)
        return "Summing allocations…";
    if (current->answer.status != MEMORY_ANSWERED)
        return current->answer.remark;
    return current->pane.filter.length ? "No row matches the filter"
           : current == state->blocks  ? "No such blocks were created in this range"
                                       : "No generation lies in this range";
}

/* The stack goes beside the blocks, or below them, or where there is no room, in their place. */
static void draw_blocks(struct memory_state *state, struct list *blocks, struct area area)
{
    struct area stack = area_part(area, 0, 0, area.width, state->is_in_stack ? area.height : 0);
    if (area.width >= MIN_WIDTH_FOR_SIDE_STACK) {
        const int x = area.width * 3 / 5;
        area_fill(area_part(area, x, 0, 1, area.height), U'│', STYLE_DIM);
        stack = area_part(area, x + 1, 0, area.width, area.height);
        area.width = x;
    } else if (area.height >= MIN_HEIGHT_FOR_STACK) {
        area_fill(area_row(area, area.height / 2), U'─', STYLE_DIM);
        stack = area_part(area, 0, area.height / 2 + 1, area.width, area.height);
        area.height /= 2;
    } else {
        area.height -= stack.height;
    }
    blocks->is_unfocused = state->is_in_stack;
    state->stack_list.is_unfocused = !state->is_in_stack;
    list_draw(blocks, area);
    memory_update_stack(state);
    if (state->stack.count)
        list_draw(&state->stack_list, stack);
    else
        area_text(stack, 2, 0, TEXT("No stack was recorded for this block"), STYLE_DIM);
}

void memory_draw(struct app *app, struct area area)
{
    struct memory_state *state = memory_state_of(app);
    struct memory_pane *current = memory_current(state);
    const struct progress progress = app_yielding_progress(app);
    const bool is_ready = pane_prepare(&current->pane, &progress);
    const char *leaks = leaks_finding(app_trace(app));
    if (state->lists_leaks) {
        area_printf(area, 1, 0, STYLE_BOLD, "Leaks: %s", leaks);
        if (current->pane.filter.length)
            area_printf(area, 1, 1, STYLE_ACCENT, "Rows with: %s", current->pane.filter.data);
        if (current->pane.list.rows.count)
            list_draw(&current->pane.list, area_part(area, 0, 2, area.width, area.height));
        return;
    }
    int y = 0;
    if (state->level != LEVEL_NONE) {
        draw_heading(app, area_row(area, y++));
        draw_chips(state, area_row(area, y++));
    }
    if (leaks && current != state->blocks)
        area_printf(area, 1, y++, STYLE_PLAIN, "Leaks: %s%s", leaks,
                    leaks_lane(app_trace(app)) ? "; L lists them" : "");
    struct buffer place = {0};
    describe_place(state, &place);
    if (place.length)
        area_text(area, 1, y++, buffer_text(&place), STYLE_ACCENT);
    buffer_clear(&place);

    state->stack_list.body = area_part(area, 0, 0, 0, 0);
    if (!current->pane.list.rows.count) {
        draw_paragraph(area_part(area, 1, y + 1, area.width, area.height),
                       why_empty(state, is_ready), STYLE_PLAIN);
        return;
    }
    if (current->answer.remark)
        area_text(area, 1, y++, text_of(current->answer.remark), STYLE_WARNING);
    area = area_part(area, 0, y, area.width, area.height);
    if (current == state->blocks)
        draw_blocks(state, &current->pane.list, area);
    else
        list_draw(&current->pane.list, area);
}
