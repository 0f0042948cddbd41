/* Each question sorts the tree's calls into classes, and sums the outermost calls of each class. */
#include "core/query/calls/breakdown.h"

#include "core/base/arith.h"
#include "core/query/calls/calls.h"

struct analysis {
    const struct calltree *tree;
    struct breakdown *result;
    uint32_t *classes; /* by call_id: a position in the list that is being filled, from 1 */
    uint32_t *lines;   /* likewise, kept from when that list was the lines */

    struct neighbour_list *neighbours;
    struct line_contest contest;
};

static bool is_the_function(const struct analysis *analysis, call_id id)
{
    const struct call *call = &analysis->tree->calls.items[id];
    return call->kind == NODE_FUNCTION && call->key == analysis->result->function && call->count;
}

/* ---- Lines ---- */

/* The baseline may have been built in another folder, so a file of the same name is the same. */
static const char *file_of(const struct breakdown *result, const char *file, bool is_before)
{
    const char *namesake = file;
    for (size_t i = result->lines.count; is_before && i-- > 0;) {
        const char *known = result->lines.items[i].file;
        if (strcmp(known, file) == 0)
            return file;
        if (text_equal(text_basename(text_of(known)), text_basename(text_of(file))))
            namesake = known;
    }
    return namesake;
}

static void classify_lines(struct analysis *analysis)
{
    const struct calltree *tree = analysis->tree;
    struct breakdown *result = analysis->result;
    struct interner files = {0};
    struct map by_frame = {0}, by_line = {0};
    for (call_id id = ROOT_CALL; id < tree->calls.count; id++) {
        if (!is_the_function(analysis, id))
            continue;
        const frame_id frame = tree->calls.items[id].frame;
        if (!map_get(&by_frame, frame)) {
            const struct frame_info *info = frames_get(tree->stacks->frames, frame);
            const char *file = file_of(result, info->file, call_is_before(tree, id));
            const uint64_t key = map_key(interner_add(&files, text_of(file), NULL), info->line);
            const struct line_weight line = {file, info->line, frame};
            map_put(&by_frame, frame, MAP_POSITION(&by_line, key, &result->lines, line));
        }
        analysis->lines[id] = map_get(&by_frame, frame);
    }
    interner_clear(&files);
    map_clear(&by_frame);
    map_clear(&by_line);
}

static void weigh_line(void *context, call_id id, bool is_outermost)
{
    const struct analysis *analysis = context;
    const struct sums call = call_sums(analysis->tree, id);
    struct line_weight *line = &analysis->result->lines.items[analysis->lines[id] - 1];
    const bool is_before = call_is_before(analysis->tree, id);
    sums_add_self(is_before ? &line->before : &line->after, call);
    sums_add_self(is_before ? &analysis->result->before : &analysis->result->after, call);
    if (is_outermost)
        sums_add_total(is_before ? &line->before : &line->after, call);
    line->rank = calltree_rank(analysis->tree, line->before, line->after);
}

/* ---- Neighbours ---- */

/* The call whose function a call counts for in that role, or 0. */
static call_id subject_of(const struct analysis *analysis, call_id id, enum neighbour_role role)
{
    const struct call *calls = analysis->tree->calls.items;
    const call_id parent = calls[id].parent;
    if (role == NEIGHBOUR_CALLEE)
        return calls[id].count && is_the_function(analysis, parent) ? id : 0;
    if (!is_the_function(analysis, id))
        return 0;
    return role == NEIGHBOUR_SELF ? id : calls[parent].kind == NODE_FUNCTION ? parent : 0;
}

static void weigh_neighbour(void *context, call_id id, bool is_outermost)
{
    struct analysis *analysis = context;
    const struct calltree *tree = analysis->tree;
    const uint32_t position = analysis->classes[id] - 1;
    struct neighbour *neighbour = &analysis->neighbours->items[position];
    const int64_t total = is_outermost ? tree->calls.items[id].total : 0;
    const frame_id frame = tree->calls.items[subject_of(analysis, id, neighbour->role)].frame;
    const bool is_before = call_is_before(tree, id);
    if (is_outermost)
        sums_add_total(is_before ? &neighbour->before : &neighbour->after, call_sums(tree, id));
    neighbour->rank = calltree_rank(tree, neighbour->before, neighbour->after);
    if (!is_before || !neighbour->frame)
        neighbour->frame = frame;
    if (!is_before)
        line_contest_add(&analysis->contest, tree->stacks,
                         (struct contender){position, frame, total});
}

static void add_neighbours(struct analysis *analysis, struct neighbour_list *list,
                           enum neighbour_role role, bool is_by_line)
{
    const struct calltree *tree = analysis->tree;
    struct map positions = {0};
    for (call_id id = ROOT_CALL; id < tree->calls.count; id++) {
        const call_id subject = subject_of(analysis, id, role);
        const struct call *call = &tree->calls.items[subject];
        const uint32_t line = subject && is_by_line ? analysis->lines[call->parent] - 1 : 0;
        const uint64_t key = map_key(line, call->key);
        if (subject && !map_get(&positions, key)) {
            ARRAY_PUSH(list, (struct neighbour){
                                 role, call->key, .line_position = line,
                                 .name = stack_table_function(tree->stacks, call->key).name});
            map_put(&positions, key, (uint32_t)list->count);
        }
        analysis->classes[id] = subject ? map_get(&positions, key) : 0;
    }
    map_clear(&positions);

    analysis->neighbours = list;
    calls_walk_classes(tree, analysis->classes, list->count, weigh_neighbour, analysis);
    line_contest_decide(&analysis->contest, tree->stacks->frames);
    /* By line, one frame can be in several classes, and any frame of the callee will do. */
    ARRAY_EACH (const struct contender, winner, &analysis->contest.contenders)
        list->items[winner->owner].frame = winner->frame;
    analysis->contest.contenders.count = 0;
}

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    if (a->role != b->role)
        return COMPARE(a->role, b->role);
    if (a->line_position != b->line_position)
        return COMPARE(a->line_position, b->line_position);
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    const int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->function, b->function);
}

void breakdown_make(struct breakdown *breakdown, const struct calltree *tree, function_id function)
{
    breakdown_clear(breakdown);
    breakdown->function = function;
    if (!tree->calls.count)
        return;
    struct analysis analysis = {tree, breakdown, xcalloc(tree->calls.count, sizeof(uint32_t)),
                                xcalloc(tree->calls.count, sizeof(uint32_t))};
    classify_lines(&analysis);
    calls_walk_classes(tree, analysis.lines, breakdown->lines.count, weigh_line, &analysis);
    for (enum neighbour_role role = NEIGHBOUR_CALLER; role <= NEIGHBOUR_CALLEE; role++)
        add_neighbours(&analysis, &breakdown->neighbours, role, false);
    add_neighbours(&analysis, &breakdown->line_calls, NEIGHBOUR_CALLEE, true);
    free(analysis.classes);
    free(analysis.lines);
    line_contest_clear(&analysis.contest);

    ARRAY_SORT(&breakdown->neighbours, compare_neighbours);
    ARRAY_SORT(&breakdown->line_calls, compare_neighbours);
    ARRAY_EACH (const struct neighbour, neighbour, &breakdown->neighbours) {
        breakdown->greatest_rank = MAX(breakdown->greatest_rank, neighbour->rank);
        if (neighbour->role == NEIGHBOUR_SELF) {
            sums_add_total(&breakdown->after, neighbour->after);
            sums_add_total(&breakdown->before, neighbour->before);
        }
    }
    for (size_t i = breakdown->line_calls.count; i-- > 0;) {
        struct line_weight *line =
            &breakdown->lines.items[breakdown->line_calls.items[i].line_position];
        line->first_call = i;
        line->call_count++;
    }
}

void breakdown_clear(struct breakdown *breakdown)
{
    ARRAY_CLEAR(&breakdown->neighbours);
    ARRAY_CLEAR(&breakdown->lines);
    ARRAY_CLEAR(&breakdown->line_calls);
    breakdown->function = 0;
    breakdown->greatest_rank = 0;
    breakdown->before = breakdown->after = (struct sums){0};
}

struct tree_options breakdown_tree_options(struct tree_options options, function_id function)
{
    return (struct tree_options){
        .all_states = options.all_states || options.by_state,
        .hides_system = options.hides_system,
        .cuts = options.cuts,
        .spared = options.hides_system || options.cuts.count ? function : 0,
    };
}
