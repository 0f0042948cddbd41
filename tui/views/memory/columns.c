/* What the cells of the Memory view's tables say. */
#include "core/query/memory/profile.h"
#include "tui/screen/abridge.h"
#include "tui/views/memory/pages.h"

#include <inttypes.h>

#define BAR_WIDTH 12
#define MAX_CALLER_COLUMNS 70

enum figure_column {
    COLUMN_NAME,
    COLUMN_PERSISTENT_BYTES,
    COLUMN_PERSISTENT_COUNT,
    COLUMN_TRANSIENT_BYTES,
    COLUMN_TRANSIENT_COUNT,
    COLUMN_TOTAL_BYTES,
    COLUMN_TOTAL_COUNT,
    COLUMN_EXTRA, /* a category's bar, or a generation's time */
};

enum block_column {
    BLOCK_SIZE,
    BLOCK_CREATED,
    BLOCK_LIVED,
    BLOCK_ADDRESS,
    BLOCK_CATEGORY,
    BLOCK_CALLER,
};

size_t memory_column_of_lifespan(enum lifespan lifespan)
{
    return lifespan == LIFESPAN_PERSISTENT  ? COLUMN_PERSISTENT_BYTES
           : lifespan == LIFESPAN_TRANSIENT ? COLUMN_TRANSIENT_BYTES
                                            : COLUMN_TOTAL_BYTES;
}

static bool is_of_bytes(size_t column)
{
    return (column - COLUMN_PERSISTENT_BYTES) % 2 == 0;
}

int64_t memory_column_figure(const struct memory_figures *figures, size_t column)
{
    static const enum lifespan lifespans[] = {LIFESPAN_PERSISTENT, LIFESPAN_TRANSIENT,
                                              LIFESPAN_ALL};
    if (column == COLUMN_NAME || column >= COLUMN_EXTRA)
        return 0;
    const struct memory_amount amount =
        figures->of[lifespans[(column - COLUMN_PERSISTENT_BYTES) / 2]];
    return is_of_bytes(column) ? amount.bytes : amount.count;
}

/* A net figure has a sign, and where there are such, nothing is known to be transient. */
static enum style describe_figure(const struct memory_figures *figures, bool is_net, size_t column,
                                  struct buffer *out)
{
    const int64_t figure = memory_column_figure(figures, column);
    if (is_net && (column == COLUMN_TRANSIENT_BYTES || column == COLUMN_TRANSIENT_COUNT))
        return STYLE_PLAIN;
    buffer_printf(out, "%s%s", is_net && column <= COLUMN_PERSISTENT_COUNT && figure > 0 ? "+" : "",
                  is_of_bytes(column) ? format_bytes((double)figure).text
                                      : format_count(figure).text);
    return figure ? STYLE_PLAIN : STYLE_DIM;
}

static const struct memory_category *category_at(const struct memory_pages *pages, size_t row)
{
    return &pages->categories.rows.items[pages->pages[PAGE_CATEGORIES].rows.items[row].position];
}

static enum style describe_category(void *context, size_t row, size_t column, struct buffer *out)
{
    const struct memory_pages *pages = context;
    const struct memory_category *category = category_at(pages, row);
    enum style style = STYLE_PLAIN;
    if (column == COLUMN_NAME)
        buffer_add_string(out, category->name);
    else if (column != COLUMN_EXTRA)
        style = describe_figure(&category->figures, pages->categories.is_net, column, out);
    return row < pages->categories.sum_count ? STYLE_BOLD : style;
}

/* Its share of the first sum, by the column that is sorted. */
static void paint_share(void *context, size_t row, struct area cell)
{
    const struct memory_pages *pages = context;
    const struct memory_category *category = category_at(pages, row);
    const size_t sorted = pages->pages[PAGE_CATEGORIES].list.sort_column;
    const size_t column = sorted == COLUMN_NAME ? COLUMN_PERSISTENT_BYTES : sorted;
    const double whole = (double)memory_column_figure(&category_at(pages, 0)->figures, column);
    const double part = (double)memory_column_figure(&category->figures, column);
    if (row < pages->categories.sum_count || part <= 0 || whole <= 0)
        return;
    const int halves = (int)(MIN(part / whole, 1) * 2 * cell.width + 0.5);
    const enum style style = category->kind == ALLOCATION_HEAP ? STYLE_HEAP : STYLE_VM;
    area_restyle(cell, STYLE_PLAIN);
    area_fill(area_part(cell, 0, 0, halves / 2, 1), U'█', style);
    if (halves % 2 || !halves)
        area_put(cell, halves / 2, 0, halves ? U'▌' : U'▏', style);
}

static enum style describe_generation(void *context, size_t row, size_t column, struct buffer *out)
{
    const struct memory_pages *pages = context;
    const struct memory_generation *generation =
        &pages->generations.rows.items[pages->pages[PAGE_GENERATIONS].rows.items[row].position];
    if (column == COLUMN_NAME)
        buffer_add_string(out, generation->name);
    else if (column == COLUMN_EXTRA)
        buffer_add_string(out, format_time(generation->range.end_ns, NS_PER_MS).text);
    else
        return describe_figure(&generation->figures, pages->generations.is_net, column, out);
    return STYLE_PLAIN;
}

static const char *responsible_caller(struct frames *frames, stack_id stack)
{
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    const char *name =
        list.count ? frames_get(frames, list.items[memory_caller_depth(frames, &list)])->name : "";
    ARRAY_CLEAR(&list);
    return name;
}

static enum style describe_block(void *context, size_t row, size_t column, struct buffer *out)
{
    const struct memory_pages *pages = context;
    const struct allocation *block =
        &pages->blocks.rows.items[pages->pages[PAGE_BLOCKS].rows.items[row].position];
    const bool has_start = block->start_ns != NO_TIME, has_end = block->end_ns != NO_TIME;
    if (column == BLOCK_SIZE)
        buffer_add_string(out, format_bytes((double)block->size_bytes).text);
    else if (column == BLOCK_CREATED && has_start)
        buffer_add_string(out, format_time(block->start_ns, NS_PER_US).text);
    else if (column == BLOCK_LIVED && has_start && has_end)
        buffer_add_string(out,
                          format_duration(MAX(block->end_ns, 0) - MAX(block->start_ns, 0)).text);
    else if (column == BLOCK_LIVED)
        buffer_add_string(out, has_end ? "freed" : "live");
    else if (column == BLOCK_ADDRESS)
        buffer_printf(out, "0x%" PRIx64, block->address);
    else if (column == BLOCK_CATEGORY &&
             strcmp(trace_string(pages->trace, block->category), pages->category) != 0)
        buffer_add_string(out, trace_string(pages->trace, block->category));
    else if (column == BLOCK_CALLER)
        abridge_name(out, text_of(responsible_caller(pages->frames, block->stack)),
                     MAX_CALLER_COLUMNS);
    if (column == BLOCK_LIVED && !has_end)
        return STYLE_ACCENT;
    return column == BLOCK_ADDRESS ? STYLE_DIM : STYLE_PLAIN;
}

static void set_figure_columns(struct list *list, const char *name, const char *kept, bool is_net,
                               bool wants_transient)
{
    const struct list_column columns[] = {
        [COLUMN_NAME] = {name, .cut_width = 23},
        [COLUMN_PERSISTENT_BYTES] = {kept, true},
        [COLUMN_PERSISTENT_COUNT] = {is_net ? "# Net" : "#", true, .drop_order = 1},
        [COLUMN_TRANSIENT_BYTES] = {"Transient", true, .drop_order = !wants_transient * 2,
                                    .is_optional = true},
        [COLUMN_TRANSIENT_COUNT] = {"#", true, .drop_order = wants_transient ? 0 : 4,
                                    .is_optional = true},
        [COLUMN_TOTAL_BYTES] = {"Total", true, .drop_order = 1},
        [COLUMN_TOTAL_COUNT] = {"#", true, .drop_order = 3},
    };
    list_set_columns(list, columns, COUNT_OF(columns));
}

void memory_columns_set(struct memory_pages *pages, enum page_kind kind)
{
    static const struct list_column block_columns[] = {
        [BLOCK_SIZE] = {"Size", true},
        [BLOCK_CREATED] = {"Created", true, .is_optional = true},
        [BLOCK_LIVED] = {"Lived", true, .drop_order = 1},
        [BLOCK_ADDRESS] = {"Address", .drop_order = 3},
        [BLOCK_CATEGORY] = {"Category", .cut_width = 18, .drop_order = 2, .is_optional = true},
        [BLOCK_CALLER] = {"Caller", .cut_width = 22, .is_optional = true},
    };
    struct list *list = &pages->pages[kind].list;
    list->context = pages;
    if (kind == PAGE_GENERATIONS) {
        const bool is_net = pages->generations.is_net;
        list->describe = describe_generation;
        set_figure_columns(list, "Generation", is_net ? "Net change" : "Growth", is_net, false);
        list_add_column(list, (struct list_column){"Marked at", true, .drop_order = 1});
    } else if (kind == PAGE_CATEGORIES) {
        const bool is_net = pages->categories.is_net;
        list->describe = describe_category;
        set_figure_columns(list, "Category", is_net ? "Net change" : "Persistent", is_net,
                           pages->lifespan == LIFESPAN_TRANSIENT);
        list_add_column(list, (struct list_column){"", .drop_order = 5, .paint = paint_share,
                                                   .paint_width = BAR_WIDTH});
    } else {
        list->describe = describe_block;
        list_set_columns(list, block_columns, COUNT_OF(block_columns));
        list->is_sorted = true;
        list->is_descending = pages->block_order == BLOCKS_LARGEST_FIRST;
        list->sort_column = list->is_descending ? BLOCK_SIZE : BLOCK_CREATED;
    }
}
