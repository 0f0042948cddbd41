#include "tui/views/memory/columns.h"

#include "core/base/arith.h"
#include "core/query/memory/profile.h"
#include "tui/screen/abridge.h"

#include <inttypes.h>

#define BAR_WIDTH 12
#define MAX_CALLER_COLUMNS 70
#define STACK_BYTES_IN_PRINT 40

static const char *const kind_words[] = {"heap", "vm", "other-vm", "total"};

/* ---- Categories and generations ---- */

struct figure_row {
    struct row *row;
    const struct memory_figures *figures;
    bool is_net, is_sum;
};

/* Adds the bytes and the count of one lifespan. */
static void add_amount(struct figure_row line, enum lifespan lifespan, bool is_known,
                       struct column bytes, struct column count)
{
    const struct memory_amount amount = line.figures->of[lifespan];
    struct row_cell cells[] = {weight_cell(amount.bytes, UNIT_BYTES), count_cell(amount.count)};
    struct column *columns[] = {&bytes, &count};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        cells[i].is_change =
            line.is_net && lifespan == LIFESPAN_PERSISTENT && line.row->medium == ON_SCREEN;
        columns[i]->style = line.is_sum              ? STYLE_BOLD
                            : cells[i].value.integer ? STYLE_PLAIN
                                                     : STYLE_DIM;
        columns[i]->is_optional = !is_known;
        row_add(line.row, cell_if(is_known, cells[i]), columns[i]);
    }
}

/* Where figures are net, nothing is known to be persistent or transient. Scripts then get the
 * change under other names, and people in the same place under another title. */
static void add_figures(struct figure_row line, const char *kept, bool wants_transient)
{
    const bool is_net = line.is_net;
    add_amount(line, LIFESPAN_PERSISTENT, !is_net || line.row->medium != FOR_SCRIPTS,
               (struct column){"persistent_bytes", is_net ? "Net change" : kept,
                               .is_main = !wants_transient},
               (struct column){"persistent_count", is_net ? "# Net" : "#", .drop_order = 1});
    add_amount(line, LIFESPAN_TRANSIENT, !is_net,
               (struct column){"transient_bytes", "Transient",
                               .drop_order = wants_transient ? 0 : 2, .is_main = wants_transient},
               (struct column){"transient_count", "#", .drop_order = wants_transient ? 0 : 4});
    add_amount(line, LIFESPAN_PERSISTENT, is_net, (struct column){"net_bytes"},
               (struct column){"net_count"});
    add_amount(line, LIFESPAN_ALL, true, (struct column){"total_bytes", "Total", .drop_order = 1},
               (struct column){"total_count", "#", .drop_order = 3});
}

/* The figure in a column on screen. That of the names stands for the first. */
static double figure_in(const struct memory_category *category, size_t column)
{
    static const enum lifespan pairs[] = {LIFESPAN_PERSISTENT, LIFESPAN_TRANSIENT, LIFESPAN_ALL};
    const size_t figure = column ? column - 1 : 0;
    const struct memory_amount amount = category->figures.of[pairs[figure / 2]];
    return (double)(figure % 2 ? amount.count : amount.bytes);
}

static bool is_sum(const struct memory_table *table, const struct memory_category *category)
{
    return category->name &&
           (size_t)(category - table->categories.rows.items) < table->categories.sum_count;
}

/* Its share of the first sum, by the column that is sorted. */
static void paint_share(void *context, const void *item, struct area cell)
{
    const struct memory_table *table = context;
    const struct memory_category *category = item;
    const double whole = figure_in(table->categories.rows.items, *table->sort_column);
    const double part = figure_in(category, *table->sort_column);
    if (is_sum(table, category) || part <= 0 || whole <= 0)
        return;
    const int halves = (int)(MIN(part / whole, 1) * 2 * cell.width + 0.5);
    const enum style style = category->kind == ALLOCATION_HEAP ? STYLE_HEAP : STYLE_VM;
    area_restyle(cell, STYLE_PLAIN);
    area_fill(area_part(cell, 0, 0, halves / 2, 1), U'█', style);
    if (halves % 2 || !halves)
        area_put(cell, halves / 2, 0, halves ? U'▌' : U'▏', style);
}

static void describe_category(struct row *row, void *context, const void *item)
{
    const struct memory_table *table = context;
    const struct memory_category *category = item;
    const struct figure_row line = {row, &category->figures, table->categories.is_net,
                                    is_sum(table, category)};
    ROW_ADD(row, text_cell(category->name), "category", "Category", ON_SCREEN,
            .style = line.is_sum ? STYLE_BOLD : STYLE_PLAIN, .cut_width = 23);
    ROW_ADD(row, text_cell(kind_words[category->kind]), "kind");
    add_figures(line, "Persistent", table->filter.lifespan == LIFESPAN_TRANSIENT);
    ROW_ADD_TEXT(row, NULL, "", ON_SCREEN, .drop_order = 5, .paint = paint_share,
                 .paint_width = BAR_WIDTH);
    ROW_ADD(row, text_cell(category->name), NULL, "Category", IN_PRINT);
}

static void describe_generation(struct row *row, void *context, const void *item)
{
    const struct memory_table *table = context;
    const struct memory_generation *generation = item;
    const struct range range = generation->range;
    ROW_ADD(row, text_cell(generation->name), "generation", "Generation", .cut_width = 23);
    ROW_ADD(row, duration_cell(range.start_ns), "start_ns", "From", IN_PRINT);
    ROW_ADD(row, duration_cell(range.end_ns), "end_ns", "To", IN_PRINT);
    add_figures((struct figure_row){row, &generation->figures, table->generations.is_net}, "Growth",
                false);
    ROW_ADD(row, time_cell(range.end_ns, NS_PER_MS), NULL, "Marked at", ON_SCREEN, .drop_order = 1);
}

/* ---- Blocks ---- */

/* Scripts get it whole. People get the program's own innermost function, and in print a few of its
 * callers. */
static void add_stack(struct buffer *out, struct frames *frames, stack_id stack, enum medium medium)
{
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    size_t depth = medium == FOR_SCRIPTS ? 0 : frames_own_depth(frames, &list);
    for (; depth < list.count && !(medium == IN_PRINT && out->length > STACK_BYTES_IN_PRINT);
         depth++) {
        const char *name = frames_get(frames, list.items[depth])->name;
        if (medium == ON_SCREEN) {
            abridge_name(out, text_of(name), MAX_CALLER_COLUMNS);
            break;
        }
        buffer_printf(out, "%s%s", out->length ? " < " : "", name);
    }
    ARRAY_CLEAR(&list);
}

static struct row_cell moment_cell(const struct row *row, int64_t time_ns)
{
    struct row_cell cell = cell_if(time_ns != NO_TIME, time_cell(time_ns, NS_PER_US));
    if (time_ns < 0 && row->medium == IN_PRINT)
        cell.label = label_printf("-");
    return cell;
}

static void describe_block(struct row *row, void *context, const void *item)
{
    const struct memory_table *table = context;
    const struct allocation *block = item;
    const bool is_on_screen = row->medium == ON_SCREEN, is_live = block->end_ns == NO_TIME;
    struct row_cell lived = duration_cell(MAX(block->end_ns, 0) - MAX(block->start_ns, 0));
    if (is_live || block->start_ns == NO_TIME)
        lived.label = label_printf(is_live ? "live" : "freed");
    /* On screen the category that was entered stands above the list. */
    const char *category = trace_string(table->frames->trace, block->category);
    if (is_on_screen && strcmp(category, table->filter.category) == 0)
        category = NULL;

    ROW_ADD(row, weight_cell(block->size_bytes, UNIT_BYTES), "size", "Size");
    ROW_ADD(row, moment_cell(row, block->start_ns), "start_ns", "Created",
            .is_optional = is_on_screen);
    ROW_ADD(row, moment_cell(row, block->end_ns), "end_ns", "Freed", IN_PRINT);
    ROW_ADD(row, lived, NULL, "Lived", ON_SCREEN, .style = is_live ? STYLE_ACCENT : STYLE_PLAIN,
            .drop_order = 1);
    buffer_printf(ROW_ADD_TEXT(row, "address", "Address", .style = STYLE_DIM, .drop_order = 3),
                  "0x%" PRIx64, block->address);
    ROW_ADD(row, text_cell(kind_words[block->kind]), "kind");
    ROW_ADD(row, text_cell(category), "category", "Category", .is_optional = is_on_screen,
            .cut_width = 18, .drop_order = 2);
    add_stack(ROW_ADD_TEXT(row, "stack", is_on_screen ? "Caller" : "Stack",
                           .is_optional = is_on_screen, .cut_width = 22),
              table->frames, block->stack, row->medium);
}

/* ---- Leaks ---- */

static void describe_leak(struct row *row, void *context, const void *item)
{
    const struct memory_table *table = context;
    const struct leak_group *leak = item;
    const bool is_total = leak == table->leaks.rows.items;
    const enum style style = is_total ? STYLE_BOLD : STYLE_PLAIN;
    const struct frame_info *frame = leak->frame ? frames_get(table->frames, leak->frame) : NULL;
    const char *no_frame = is_total || row->medium == FOR_SCRIPTS ? NULL : "(no stack)";
    ROW_ADD(row, text_cell(is_total ? "All Leaks" : trace_string(table->frames->trace, leak->type)),
            "type", "Leaked object", .style = style, .cut_width = 20);
    ROW_ADD(row, weight_cell(leak->amount.bytes, UNIT_BYTES), "bytes", "Size", .style = style,
            .is_main = true);
    ROW_ADD(row, count_cell(leak->amount.count), "count", "#", .style = style);
    ROW_ADD(row, text_cell(frame ? frame->name : no_frame), "function", "Responsible frame",
            .style = frame ? STYLE_PLAIN : STYLE_DIM, .cut_width = 22);
    ROW_ADD(row, text_cell(frame ? frame->image : NULL), "image", "Library", .style = STYLE_DIM,
            .is_optional = true, .drop_order = 1);
}

struct rows leak_rows(struct memory_table *table)
{
    return ROWS(describe_leak, table, &table->leaks.rows);
}

struct rows generation_rows(struct memory_table *table)
{
    return ROWS(describe_generation, table, &table->generations.rows);
}

struct rows category_rows(struct memory_table *table)
{
    return ROWS(describe_category, table, &table->categories.rows);
}

struct rows block_rows(struct memory_table *table)
{
    return ROWS(describe_block, table, &table->blocks.rows);
}

void memory_table_clear(struct memory_table *table)
{
    memory_generations_clear(&table->generations);
    memory_categories_clear(&table->categories);
    memory_blocks_clear(&table->blocks);
    ARRAY_CLEAR(&table->leaks.rows);
}
