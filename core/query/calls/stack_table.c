#include "core/query/calls/stack_table.h"

#include "core/index/varint.h"

static function_id add_function(struct stack_table *stacks, struct text key,
                                struct function function)
{
    bool is_new;
    const uint32_t number = interner_add(&stacks->function_keys, key, &is_new);
    if (is_new)
        ARRAY_PUSH(&stacks->functions, function);
    return FUNCTION_SYSTEM + number;
}

static void begin(struct stack_table *stacks)
{
    ARRAY_PUSH(&stacks->links, (struct stack_link){0});
    ARRAY_PUSH(&stacks->functions, (struct function){"", "", false});
    ARRAY_PUSH(&stacks->functions, (struct function){"(no stack)", "", false});
    ARRAY_PUSH(&stacks->functions, (struct function){"(system libraries)", "", true});
}

/* Returns whether there was another block. */
static bool load_block(struct stack_table *stacks, struct db *db)
{
    sqlite3_stmt *row = DB_QUERY(db, "SELECT links FROM ls_node_block WHERE id = ?",
                                 int_value(stacks->blocks_read + 1));
    if (!db_step(db, row))
        return false;
    stacks->blocks_read++;
    for (struct bytes in = bytes_of(db_blob(row, 0)); in.left && !in.failed;) {
        const uint64_t id = stacks->links.count, distance = varint_get(&in);
        const stack_id caller = distance && distance <= id ? (stack_id)(id - distance) : 0;
        ARRAY_PUSH(&stacks->links, (struct stack_link){caller, (frame_id)varint_get(&in)});
    }
    return true;
}

/* Trees leap about in the links, which is far quicker in large pages. Each takes two bytes at
 * least. */
static void reserve_links(struct stack_table *stacks, struct db *db)
{
    const int64_t bytes = db_number(db, "SELECT sum(length(links)) FROM ls_node_block");
    ARRAY_RESERVE(&stacks->links, (size_t)bytes / 2 + 1);
    prefer_large_pages(stacks->links.items, stacks->links.capacity * sizeof *stacks->links.items);
}

bool stack_table_load(struct stack_table *stacks, const struct progress *progress)
{
    struct trace *trace = stacks->frames->trace;
    if (!stacks->links.count) {
        reserve_links(stacks, &trace->db);
        begin(stacks);
    }
    if (!stacks->function_of_frame.count || stacks->revision != trace->revision) {
        const size_t count = (size_t)db_number(&trace->db, "SELECT count(*) FROM ls_frame") + 1;
        ARRAY_RESIZE(&stacks->function_of_frame, count);
        stacks->revision = trace->revision;
        stacks->is_loaded = false;
        stacks->links.count -= stacks->pushed.count;
        map_clear(&stacks->pushed);
    }
    while (!stacks->is_loaded) {
        if (!progress_report(progress, "Reading stacks", FRACTION_UNKNOWN))
            return false;
        stacks->is_loaded = !load_block(stacks, &trace->db);
    }
    return true;
}

stack_id stack_table_push(struct stack_table *stacks, stack_id caller, frame_id frame)
{
    const struct stack_link link = {caller < stacks->links.count ? caller : 0, frame};
    const uint64_t key = map_key(link.caller, frame);
    if (!map_get(&stacks->pushed, key)) {
        map_put(&stacks->pushed, key, (stack_id)stacks->links.count);
        ARRAY_PUSH(&stacks->links, link);
    }
    return map_get(&stacks->pushed, key);
}

void stack_table_clear(struct stack_table *stacks)
{
    map_clear(&stacks->pushed);
    ARRAY_CLEAR(&stacks->links);
    ARRAY_CLEAR(&stacks->function_of_frame);
    ARRAY_CLEAR(&stacks->image_of_function);
    ARRAY_CLEAR(&stacks->functions);
    interner_clear(&stacks->function_keys);
    stacks->blocks_read = 0;
    stacks->is_loaded = false;
}

void stack_table_merge_unnamed(struct stack_table *stacks, bool merges)
{
    if (merges != stacks->merges_unnamed)
        ARRAY_EACH (function_id, function, &stacks->function_of_frame)
            *function = 0;
    stacks->merges_unnamed = merges;
}

static function_id find_function(struct stack_table *stacks, frame_id frame)
{
    const struct frame_info *info = frames_get(stacks->frames, frame);
    struct function function = {info->name, info->image, info->has_system_image};
    if (!stacks->merges_unnamed || info->has_symbol) {
        const uint64_t number = info->function; /* its zero bytes keep it apart from any name */
        return add_function(stacks, KEY_OF(number), function);
    }
    function.name = "(unnamed)";
    return add_function(stacks, text_of(info->image), function);
}

function_id stack_table_read_function(struct stack_table *stacks, frame_id frame)
{
    const function_id function = find_function(stacks, frame);
    if (frame < stacks->function_of_frame.count)
        stacks->function_of_frame.items[frame] = function;
    return function;
}

function_id stack_table_image_of(struct stack_table *stacks, function_id function)
{
    if (function >= stacks->image_of_function.count)
        ARRAY_RESIZE(&stacks->image_of_function, stacks->functions.count);
    if (!stacks->image_of_function.items[function]) {
        struct function image = stack_table_function(stacks, function);
        image.name = image.image[0] ? image.image : "(no image)";
        image.is_image = true;
        struct buffer key = {0};
        buffer_add_char(&key, '\0'); /* its only one, which keeps it apart from the other keys */
        buffer_add_string(&key, image.image);
        stacks->image_of_function.items[function] = add_function(stacks, buffer_text(&key), image);
        buffer_clear(&key);
    }
    return stacks->image_of_function.items[function];
}

enum answer {
    ANSWER_UNKNOWN,
    ANSWER_NO,
    ANSWER_YES,
};

static bool holds_function(struct stack_table *stacks, frame_id frame, function_id function)
{
    if (stack_table_function(stacks, function).is_image)
        return stack_table_image_of(stacks, stack_table_function_of(stacks, frame)) == function;
    const struct inlined_frames inlined = stack_table_inlined_in(stacks, frame);
    for (size_t i = 0; i < inlined.count; i++)
        if (stack_table_function_of(stacks, inlined.items[i]) == function)
            return true;
    return stack_table_function_of(stacks, frame) == function;
}

bool stack_test_passes(struct stack_test *test, stack_id stack)
{
    struct stack_table *stacks = test->stacks;
    if (!stack || stack >= stacks->links.count)
        return test->function == FUNCTION_NO_STACK;
    if (test->answers.count < stacks->links.count) {
        ARRAY_RESIZE(&test->answers, stacks->links.count);
        test->answers.items[0] = ANSWER_NO;
    }
    uint8_t *answers = test->answers.items;
    const struct stack_link *links = stacks->links.items;
    stack_id known = stack;
    while (!answers[known]) {
        if (holds_function(stacks, links[known].frame, test->function))
            answers[known] = ANSWER_YES;
        else
            known = links[known].caller;
    }
    for (; stack != known; stack = links[stack].caller)
        answers[stack] = answers[known];
    return answers[known] == ANSWER_YES;
}

void stack_test_clear(struct stack_test *test)
{
    ARRAY_CLEAR(&test->answers);
}
