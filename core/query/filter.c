#include "core/query/filter.h"

#include "core/query/event.h"
#include "core/query/suggestions.h"

#include <ctype.h>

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
    suggestions_add(suggestions, name);
    const bool is_match =
        strcmp(name, suggestions->wanted) == 0 || names_number(suggestions->wanted, info.tid);
    free(name);
    return is_match;
}

static bool matches_process(const struct selection *selection, owner_id owner,
                            struct suggestions *suggestions)
{
    const struct owner_info info = owner_lookup(selection->trace, owner);
    suggestions_add(suggestions, info.process.text);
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
        all_are_found = suggestions_finish(&suggestions, is_found, noun, error);
    }
    for (owner_id owner = 0; count && all_are_found && owner < selection->owners.count; owner++)
        selection->owners.items[owner] = is_named[owner];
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
