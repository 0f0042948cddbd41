#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/screen/chip.h"
#include "tui/screen/sheet.h"
#include "tui/views/memory/state.h"

#define MIN_WIDTH_FOR_SIDE_STACK 140
#define MIN_HEIGHT_FOR_STACK 10

enum stack_column {
    STACK_FUNCTION,
    STACK_PLACE,
};

static enum style describe_stack_cell(void *context, size_t row, size_t column, struct buffer *out)
{
    const struct memory_state *state = context;
    const struct frame_info *frame = frames_get(state->pages.frames, state->stack.items[row]);
    if (column == STACK_FUNCTION)
        abridge_name(out, text_of(frame->name), state->stack_list.rows.width * 2 / 3);
    else if (frame->file[0])
        describe_source(out, frame);
    else
        buffer_add_string(out, frame->image);
    return column == STACK_PLACE || frame->is_system ? STYLE_DIM : STYLE_PLAIN;
}

void memory_update_stack(struct memory_state *state)
{
    static const struct list_column columns[] = {
        [STACK_FUNCTION] = {"Allocated in", .cut_width = 24},
        [STACK_PLACE] = {"", .cut_width = 10},
    };
    const struct memory_pages *pages = &state->pages;
    const size_t position = page_selection(&pages->pages[PAGE_BLOCKS]);
    frames_of_stack(pages->frames, pages->blocks.rows.items[position].stack, &state->stack);
    state->stack_list.describe = describe_stack_cell;
    state->stack_list.context = state;
    list_set_columns(&state->stack_list, columns, COUNT_OF(columns));
    list_set_count(&state->stack_list, state->stack.count);
    if (!state->is_in_stack)
        list_select(&state->stack_list, 0);
}

void memory_describe_path(const struct memory_pages *pages, struct buffer *out)
{
    if (pages->generation_name)
        buffer_printf(out, "%s%s", pages->generation_name, pages->category ? " · " : "");
    if (pages->category)
        buffer_add_string(out, pages->category);
}

static void draw_heading(struct app *app, struct area row)
{
    const struct memory_pages *pages = &memory_state_of(app)->pages;
    struct buffer range = {0};
    if (pages->level == LEVEL_STATISTICS)
        buffer_add_string(&range, "the whole run");
    else
        app_describe_range(app, &range);
    const int x = area_printf(row, 1, 0, STYLE_BOLD, "In %s", buffer_string(&range));
    area_printf(row, x + 3, 0, STYLE_PLAIN, "Level: %s", allocation_level_name(pages->level));
    buffer_clear(&range);
}

static void draw_chips(struct memory_state *state, struct area row)
{
    const struct memory_pages *pages = &state->pages;
    const struct {
        char key;
        const char *words;
        bool is_changed;
    } chips[CHIP_LIMIT] = {
        [CHIP_SCOPE] = {'v', memory_scope_name(pages->scope), pages->scope != MEMORY_HEAP_AND_VM},
        [CHIP_LIFESPAN] = {'p', lifespan_name(pages->lifespan), pages->lifespan != LIFESPAN_ALL},
        [CHIP_GENERATIONS] = {'e', "Generations", pages->lists_generations},
    };
    for (int i = 0, x = 0; i < CHIP_LIMIT; x += state->chips[i++].width)
        state->chips[i] = chip_draw(row, x, chips[i].key, chips[i].words, chips[i].is_changed);
}

static void describe_place(const struct memory_pages *pages, const struct memory_page *page,
                           struct buffer *out)
{
    const struct memory_blocks *blocks = &pages->blocks;
    memory_describe_path(pages, out);
    if (page && pages->category && page->answer.status == MEMORY_ANSWERED) {
        buffer_printf(out, ": %s in %s", format_bytes((double)blocks->matched.bytes).text,
                      format_counted(blocks->matched.count, "block").text);
        if (blocks->matched.count > (int64_t)blocks->rows.count)
            buffer_printf(out, ", the %s %s listed",
                          pages->block_order == BLOCKS_LARGEST_FIRST ? "largest" : "earliest",
                          format_count((int64_t)blocks->rows.count).text);
    }
    if (page && page->filter.length)
        buffer_printf(out, "%sRows with: %s", out->length ? " · " : "",
                      buffer_string(&page->filter));
}

static void draw_notice(struct area area, const char *text, enum style style)
{
    struct sheet sheet = {0};
    buffer_add_string(sheet_add(&sheet, "", style, style), text);
    sheet_draw(&sheet, area, 1, true);
    sheet_clear(&sheet);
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
    struct memory_pages *pages = &state->pages;
    struct memory_page *page =
        memory_pages_refresh(pages, app_range(app), app_yielding_progress(app));
    int y = 0;
    if (pages->level != LEVEL_NONE) {
        draw_heading(app, area_row(area, y++));
        draw_chips(state, area_row(area, y++));
    }
    struct buffer place = {0};
    describe_place(pages, page, &place);
    if (place.length)
        area_text(area, 1, y++, buffer_text(&place), STYLE_ACCENT);
    buffer_clear(&place);

    const struct area below = area_part(area, 0, y + 1, area.width, area.height);
    state->stack_list.rows = area_part(area, 0, 0, 0, 0);
    if (!page) {
        draw_notice(below, "Summing allocations…", STYLE_PLAIN);
    } else if (page->answer.status != MEMORY_ANSWERED) {
        draw_notice(below, page->answer.remark, STYLE_PLAIN);
    } else if (!page->rows.count) {
        draw_notice(below,
                    page->filter.length ? "No row matches the filter"
                    : pages->category   ? "No such blocks were created in this range"
                                        : "No generation lies in this range",
                    STYLE_PLAIN);
    } else {
        if (page->answer.remark)
            area_text(area, 1, y++, text_of(page->answer.remark), STYLE_WARNING);
        area = area_part(area, 0, y, area.width, area.height);
        if (memory_pages_current(pages) == PAGE_BLOCKS)
            draw_blocks(state, &page->list, area);
        else
            list_draw(&page->list, area);
    }
}
