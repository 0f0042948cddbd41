#include "core/query/filter.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/memory.h"
#include "core/query/signposts.h"

#include <ctype.h>

#define NAMES_SUGGESTED 5

/* Of a name, only this much is compared or suggested. */
#define MAX_NAME_BYTES 120

struct suggestion {
    char *name;
    size_t distance;
};

/* The names nearest to one that may not be found. Start with only `wanted` set. */
struct suggestions {
    const char *wanted;
    ARRAY(struct suggestion) nearest;
};

/* Levenshtein's, ignoring case. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t row[MAX_NAME_BYTES + 1];
    a.length = MIN(a.length, MAX_NAME_BYTES);
    b.length = MIN(b.length, MAX_NAME_BYTES);
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.length; j++) {
            const size_t replaced =
                diagonal + (tolower((uint8_t)a.data[i]) != tolower((uint8_t)b.data[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.length];
}

static void suggest(struct suggestions *suggestions, const char *name)
{
    const struct text text = text_of(name), wanted = text_of(suggestions->wanted);
    if (!text.length)
        return;
    ARRAY_EACH (const struct suggestion, other, &suggestions->nearest)
        if (strcmp(other->name, name) == 0)
            return;
    const size_t distance = text_contains(text, wanted) ? 0 : 1 + edit_distance(text, wanted);
    ARRAY_PUSH(&suggestions->nearest, (struct suggestion){0});
    struct suggestion *nearest = suggestions->nearest.items;
    size_t position = suggestions->nearest.count - 1;
    for (; position && nearest[position - 1].distance > distance; position--)
        nearest[position] = nearest[position - 1];
    nearest[position] = (struct suggestion){xstrdup(name), distance};
    if (suggestions->nearest.count > NAMES_SUGGESTED)
        free(nearest[--suggestions->nearest.count].name);
}

/* Frees the suggestions, after making an error of them if nothing was found. */
static bool conclude(struct suggestions *suggestions, bool is_found, const char *noun,
                     struct error *error)
{
    struct buffer list = {0};
    ARRAY_EACH (struct suggestion, suggestion, &suggestions->nearest) {
        buffer_printf(&list, "%s'%.*s'", list.length ? ", " : "; the nearest: ", MAX_NAME_BYTES,
                      suggestion->name);
        free(suggestion->name);
    }
    if (!is_found)
        error_set(error, "no %s is named '%.*s'%s", noun, MAX_NAME_BYTES, suggestions->wanted,
                  list.length ? list.data : ", and none has a name");
    buffer_clear(&list);
    ARRAY_CLEAR(&suggestions->nearest);
    return is_found;
}

static bool names_number(const char *name, int64_t number)
{
    char *end;
    const int base = text_starts_with(text_of(name), "0x") ? 16 : 10;
    return isdigit((uint8_t)name[0]) && strtoull(name, &end, base) == (uint64_t)number && !*end;
}

static bool matches_thread(const struct selection *selection, owner_id owner,
                           struct suggestions *suggestions)
{
    const struct owner_info info = owner_lookup(selection->trace, owner);
    if (info.tid == NO_TID)
        return false;
    char *name = selection_thread_name(selection, owner);
    suggest(suggestions, name);
    const bool is_match =
        strcmp(name, suggestions->wanted) == 0 || names_number(suggestions->wanted, info.tid);
    free(name);
    return is_match;
}

static bool matches_process(const struct selection *selection, owner_id owner,
                            struct suggestions *suggestions)
{
    const struct owner_info info = owner_lookup(selection->trace, owner);
    suggest(suggestions, info.process.text);
    return info.pid != NO_PID &&
           (strcmp(info.process.text, label_printf("%s", suggestions->wanted).text) == 0 ||
            names_number(suggestions->wanted, info.pid));
}

typedef bool owner_matcher(const struct selection *selection, owner_id owner,
                           struct suggestions *suggestions);

static bool keep_owners(struct selection *selection, const char *const *names, size_t count,
                        owner_matcher *matches, const char *noun, struct error *error)
{
    bool *is_named = xcalloc(selection->owners.count, sizeof *is_named);
    bool all_are_found = true;
    for (size_t i = 0; i < count && all_are_found; i++) {
        struct suggestions suggestions = {names[i]};
        bool is_found = false;
        for (owner_id owner = 1; owner < selection->owners.count; owner++)
            if (selection_has_owner(selection, owner) && matches(selection, owner, &suggestions))
                is_found = is_named[owner] = true;
        all_are_found = conclude(&suggestions, is_found, noun, error);
    }
    for (owner_id owner = 0; count && all_are_found && owner < selection->owners.count; owner++)
        selection->owners.items[owner].is_selected = is_named[owner];
    free(is_named);
    return all_are_found;
}

bool filter_threads(struct selection *selection, const char *const *names, size_t count,
                    struct error *error)
{
    return keep_owners(selection, names, count, matches_thread, "thread", error);
}

bool filter_processes(struct selection *selection, const char *const *names, size_t count,
                      struct error *error)
{
    return keep_owners(selection, names, count, matches_process, "process", error);
}

static bool lane_list_has(const struct lane_list *lanes, lane_id lane)
{
    ARRAY_EACH (const lane_id, member, lanes)
        if (*member == lane)
            return true;
    return false;
}

static bool matches_signpost(struct trace *trace, struct signpost_name identity, const char *wanted)
{
    const char *subsystem = trace_string(trace, identity.subsystem);
    const char *name = trace_string(trace, identity.name);
    char *whole =
        string_printf("%s:%s:%s", subsystem, trace_string(trace, identity.category), name);
    const bool is_match = strcmp(wanted, name) == 0 || strcmp(wanted, whole) == 0 ||
                          strcmp(wanted, whole + strlen(subsystem) + 1) == 0;
    free(whole);
    return is_match;
}

bool filter_find_signposts(struct lane_list *lanes, struct trace *trace, const char *name,
                           struct error *error)
{
    if (!trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
        return FAIL(error, "there are no signposts, so none is named '%s'", name);
    struct suggestions suggestions = {name};
    bool is_found = false;
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        if (!lane_is_one_signpost(trace_lane(trace, id)))
            continue;
        const struct signpost_name identity = signpost_name_of(trace, id);
        suggest(&suggestions, trace_string(trace, identity.name));
        if (!matches_signpost(trace, identity, name))
            continue;
        is_found = true;
        if (!lane_list_has(lanes, id))
            ARRAY_PUSH(lanes, id);
    }
    return conclude(&suggestions, is_found, "signpost", error);
}

function_id filter_find_function(const struct calltree *tree, const char *name, struct error *error)
{
    struct suggestions suggestions = {name};
    struct function_list functions = {0};
    struct function_weight found = {0};
    calltree_functions(tree, &functions);
    ARRAY_EACH (const struct function_weight, weight, &functions) {
        const char *candidate = stack_table_function(tree->stacks, weight->function).name;
        if (strcmp(candidate, name) == 0 && (!found.function || weight->total > found.total))
            found = *weight;
        else if (!found.function)
            suggest(&suggestions, candidate);
    }
    ARRAY_CLEAR(&functions);
    conclude(&suggestions, found.function != 0, "sampled function", error);
    return found.function;
}

bool filter_find_category(struct trace *trace, const char *name, const struct progress *progress,
                          struct error *error)
{
    static const enum memory_scope scopes[] = {MEMORY_HEAP_AND_VM, MEMORY_VM_REGIONS};
    struct suggestions suggestions = {name};
    struct memory_categories categories = {0};
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(scopes) && !is_found; i++) {
        memory_categories(trace, &(struct memory_filter){ALL_TIME, scopes[i]}, progress,
                          &categories);
        ARRAY_EACH (const struct memory_category, row, &categories.rows) {
            is_found |= strcmp(row->name, name) == 0;
            suggest(&suggestions, row->name);
        }
    }
    memory_categories_clear(&categories);
    return conclude(&suggestions, is_found, "category", error);
}

bool filter_find_generation(struct trace *trace, const char *name, struct range *range,
                            struct error *error)
{
    struct suggestions suggestions = {name};
    bool is_found = false;
    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT name, start_ns, end_ns FROM generations");
    while (!is_found && db_step(&trace->db, row)) {
        char *candidate = text_copy(db_text(row, 0));
        is_found = strcmp(candidate, name) == 0;
        *range = (struct range){CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS),
                                CLAMP(db_int(row, 2), 1, TIME_LIMIT_NS)};
        suggest(&suggestions, candidate);
        free(candidate);
    }
    return conclude(&suggestions, is_found, "generation", error);
}
