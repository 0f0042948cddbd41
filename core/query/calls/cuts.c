#include "core/query/calls/cuts.h"

#include "core/base/arith.h"
#include "core/query/suggestions.h"

static bool allows(const char *wanted, const char *name)
{
    return !wanted || strcmp(wanted, name) == 0;
}

enum cut_kind cuts_kind_for(const struct cut_list *cuts, struct function function)
{
    enum cut_kind kind = CUT_NONE;
    ARRAY_EACH (const struct cut, cut, cuts)
        if (allows(cut->function, function.name) && allows(cut->image, function.image))
            kind = MAX(kind, cut->kind);
    return kind;
}

static bool suggest(const struct stack_table *stacks, const char *name, struct error *error)
{
    struct suggestions suggestions = {name};
    struct interner images = {0};
    for (function_id id = FUNCTION_SYSTEM + 1; id < stacks->functions.count; id++) {
        const struct function function = stack_table_function(stacks, id);
        bool is_new;
        suggestions_add(&suggestions, function.name);
        interner_add(&images, text_of(function.image), &is_new);
        if (is_new && function.image[0])
            suggestions_add(&suggestions, function.image);
    }
    interner_clear(&images);
    return suggestions_finish(&suggestions, false, "function or image", error);
}

bool cut_aim(struct cut *cut, struct stack_table *stacks, const char *name, struct error *error)
{
    cut->function = cut->image = NULL;
    if (frames_have_name(stacks->frames, text_of(name))) {
        cut->function = name;
        return true;
    }
    for (frame_id frame = 1; frame < stacks->function_of_frame.count; frame++) {
        const function_id id = stack_table_function_of(stacks, frame);
        const struct function function = stack_table_function(stacks, id);
        if (strcmp(function.name, name) == 0) {
            *cut = (struct cut){cut->kind, .function = name};
            return true;
        }
        if (name[0] && strcmp(function.image, name) == 0)
            cut->image = name;
    }
    return cut->image || suggest(stacks, name, error);
}
