#include "tui/app/view.h"

const struct view *const views[VIEW_LIMIT] = {
    [VIEW_TIMELINE] = &timeline_view, [VIEW_TREE] = &tree_view,       [VIEW_FLAME] = &flame_view,
    [VIEW_EVENTS] = &events_view,     [VIEW_THREADS] = &threads_view, [VIEW_MEMORY] = &memory_view,
    [VIEW_WHY] = &why_view,           [VIEW_SQL] = &sql_view,         [VIEW_SOURCE] = &source_view,
    [VIEW_CALLERS] = &callers_view,
};
