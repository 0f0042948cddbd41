#include "core/query/stack_table.h"

#define LINKS_PER_REPORT 32768

/* Only C can bind a pointer of this type, so take_link() does nothing in a user's SQL. */
#define POINTER_TYPE "stacks"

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
    struct db *db = &stacks->frames->trace->db;
    sqlite3_stmt *row = DB_ROWS(db, "SELECT count(*) FROM ls_frame");
    ARRAY_RESIZE(&stacks->function_of_frame, (size_t)(db_step(db, row) ? db_int(row, 0) : 0) + 1);
    ARRAY_PUSH(&stacks->links, (struct stack_link){0});
    ARRAY_PUSH(&stacks->functions, (struct function){"", "", false});
    ARRAY_PUSH(&stacks->functions, (struct function){"(no stack)", "", false});
    ARRAY_PUSH(&stacks->functions, (struct function){"(system libraries)", "", true});
}

/* The SQL function take_link(stacks, caller, frame). */
static void take_link(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)context, (void)count;
    struct stack_table *stacks = sqlite3_value_pointer(values[0], POINTER_TYPE);
    if (!stacks)
        return;
    const stack_id caller = (stack_id)sqlite3_value_int64(values[1]);
    ARRAY_PUSH(&stacks->links, (struct stack_link){caller < stacks->links.count ? caller : 0,
                                                   (frame_id)sqlite3_value_int64(values[2])});
}

/* Ids count up from 1. Handing the rows to a function takes half the time of stepping through
 * them, and as it is never true, the statement has no rows of its own. */
static bool load_some(struct stack_table *stacks, struct db *db)
{
    const int64_t first = (int64_t)stacks->links.count;
    sqlite3_stmt *statement = DB_QUERY(
        db, "SELECT 1 FROM ls_node WHERE id >= ? AND id < ? AND take_link(?, caller, frame)",
        int_value(first), int_value(first + LINKS_PER_REPORT));
    if (statement)
        sqlite3_bind_pointer(statement, 3, stacks, POINTER_TYPE, NULL);
    db_step(db, statement);
    return (int64_t)stacks->links.count == first + LINKS_PER_REPORT;
}

bool stack_table_load(struct stack_table *stacks, const struct progress *progress)
{
    struct db *db = &stacks->frames->trace->db;
    if (!stacks->links.count) {
        begin(stacks);
        /* This may be refused if an earlier table has defined it, which serves as well. */
        sqlite3_create_function(db->handle, "take_link", 3, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                                take_link, NULL, NULL);
    }
    while (!stacks->is_loaded) {
        if (!progress_report(progress, "Reading stacks", FRACTION_UNKNOWN))
            return false;
        stacks->is_loaded = !load_some(stacks, db);
    }
    return true;
}

void stack_table_clear(struct stack_table *stacks)
{
    ARRAY_CLEAR(&stacks->links);
    ARRAY_CLEAR(&stacks->function_of_frame);
    ARRAY_CLEAR(&stacks->functions);
    interner_clear(&stacks->function_keys);
    stacks->is_loaded = false;
}

static bool is_unnamed(struct db *db, frame_id frame)
{
    sqlite3_stmt *row = DB_QUERY(db, "SELECT symbol FROM ls_frame WHERE id = ?", id_value(frame));
    return !db_step(db, row) || !db_int(row, 0);
}

static function_id find_function(struct stack_table *stacks, frame_id frame)
{
    const struct frame_info *info = frames_get(stacks->frames, frame);
    struct function function = {info->name, info->image, info->is_system};
    if (!stacks->merges_unnamed || !is_unnamed(&stacks->frames->trace->db, frame)) {
        const uint64_t number = info->function; /* its zero bytes keep it apart from any name */
        return add_function(stacks, KEY_OF(number), function);
    }
    function.name = "(unnamed)";
    return add_function(stacks, text_of(info->image), function);
}

function_id stack_table_read_function(struct stack_table *stacks, frame_id frame)
{
    return stacks->function_of_frame.items[frame] = find_function(stacks, frame);
}

enum answer {
    ANSWER_UNKNOWN,
    ANSWER_NO,
    ANSWER_YES,
};

bool stack_test_passes(struct stack_test *test, stack_id stack)
{
    struct stack_table *stacks = test->stacks;
    if (!stack || stack >= stacks->links.count)
        return test->function == FUNCTION_NO_STACK;
    if (!test->answers.count) {
        ARRAY_RESIZE(&test->answers, stacks->links.count);
        test->answers.items[0] = ANSWER_NO;
    }
    uint8_t *answers = test->answers.items;
    const struct stack_link *links = stacks->links.items;
    stack_id known = stack;
    while (!answers[known]) {
        if (stack_table_function_of(stacks, links[known].frame) == test->function)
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
