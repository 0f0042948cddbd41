#include "import/stacks/indented.h"

#include "core/base/arith.h"

#include <inttypes.h>

/* A share of the weight that no percentage would show. */
#define TRIFLING_ONE_IN 2000

struct open_node {
    struct tree_row row;
    struct call_site site;
    int64_t children_total, children_rounding;
    int64_t line_number;
};

static struct open_node *innermost(const struct indented *tree)
{
    return tree->path.count ? &tree->path.items[tree->path.count - 1] : NULL;
}

static stack_id reversed_path(const struct indented *tree)
{
    stack_id stack = 0;
    for (size_t i = tree->path.count; i-- > 0;)
        if (tree->path.items[i].row.frame)
            stack = writer_stack_push(tree->reader->writer, stack, tree->path.items[i].row.frame);
    return stack;
}

static void note_shortfall(struct indented *tree, const struct open_node *open, int64_t rest)
{
    const int64_t missing = MAX(rest, 0) - open->row.self;
    if (missing <= saturating_add(open->row.rounding, open->children_rounding))
        return;
    if (!tree->missing_weight)
        tree->first_short_line = open->line_number;
    tree->missing_weight = saturating_add(tree->missing_weight, missing);
}

static void close_row(struct indented *tree)
{
    const struct open_node *open = innermost(tree);
    const int64_t rest = open->row.total - open->children_total;
    struct call_site site = open->site;
    if (tree->is_inverted && site.stack) {
        site.stack = rest > 0 ? reversed_path(tree) : 0;
        clockless_add(tree->reader, site, rest);
    } else if (open->row.self == NO_SELF) {
        clockless_add(tree->reader, site, rest);
    } else {
        clockless_add(tree->reader, site, open->row.self);
        note_shortfall(tree, open, rest);
    }
    tree->path.count--;
}

struct call_site indented_close_to(struct indented *tree, size_t indent)
{
    while (tree->path.count && innermost(tree)->row.indent >= indent)
        close_row(tree);
    return tree->path.count ? innermost(tree)->site : (struct call_site){0};
}

/* In an inverted tree, the first function has all the weight for itself and still has children,
 * which have none. */
static bool shows_inversion(const struct indented *tree, const struct tree_row *child)
{
    const struct open_node *parent = innermost(tree);
    const bool is_first_function =
        parent->row.frame && (tree->path.count == 1 || !parent[-1].row.frame);
    return is_first_function && parent->row.self == parent->row.total && child->self == 0 &&
           child->total > parent->row.rounding;
}

static void charge_parent(struct indented *tree, struct tree_row *row)
{
    struct open_node *parent = innermost(tree);
    if (!tree->is_inverted && shows_inversion(tree, row)) {
        tree->is_inverted = true;
        writer_report(tree->reader->writer, SEVERITY_NOTE, "tree-inverted", 1,
                      "the tree was copied while inverted, and has been turned back");
    }
    const int64_t room = parent->row.total - parent->children_total;
    const int64_t rounding = saturating_add(
        parent->row.rounding, saturating_add(parent->children_rounding, row->rounding));
    if (tree->is_inverted && parent->row.frame) {
        /* Rounded callers must not add to the self weight of the function that they lead to. */
        row->total = CLAMP(row->total, 0, room);
    } else if (row->self == NO_SELF && row->total > saturating_add(room, rounding)) {
        row->total = MAX(room, 0);
        writer_warn(tree->reader->writer, "calls-outweigh-caller",
                    "calls weigh more than their caller, the first at line %" PRId64
                    ", and the excess was left out; the text may have lost its indentation",
                    tree->reader->line_number);
    }
    parent->children_total = saturating_add(parent->children_total, row->total);
    parent->children_rounding = saturating_add(parent->children_rounding, row->rounding);
}

void indented_add(struct indented *tree, struct tree_row row)
{
    struct call_site site = indented_close_to(tree, row.indent);
    if (!stack_has_room(tree->reader->writer, tree->path.count)) {
        innermost(tree)->row.self = NO_SELF;
        return;
    }
    if (tree->path.count)
        charge_parent(tree, &row);
    if (row.owner)
        site.owner = row.owner;
    if (row.state)
        site.state = row.state;
    if (row.frame)
        site.stack = writer_stack_push(tree->reader->writer, site.stack, row.frame);
    ARRAY_PUSH(&tree->path,
               (struct open_node){row, site, .line_number = tree->reader->line_number});
}

void indented_finish(struct indented *tree)
{
    indented_close_to(tree, 0);
    ARRAY_CLEAR(&tree->path);
    const bool is_trifling = tree->missing_weight < tree->reader->total_weight / TRIFLING_ONE_IN;
    if (tree->missing_weight)
        writer_report(tree->reader->writer, is_trifling ? SEVERITY_NOTE : SEVERITY_LOSS,
                      "calls-missing", 1,
                      "rows are missing below line %" PRId64 ", so totals are lower than in "
                      "Instruments; Edit > Deep Copy takes all the rows",
                      tree->first_short_line);
    *tree = (struct indented){tree->reader};
}
