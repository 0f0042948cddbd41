#include "tui/views/views.h"

static void *new_state(struct app *app)
{
    (void)app;
    return xcalloc(1, 1);
}

static void draw(struct app *app, struct area area)
{
    (void)app;
    area_text(area, 1, 1, TEXT("This view is not built."), STYLE_DIM);
}

static const struct action actions[] = {{0}};

const struct view events_view = {
    .name = "Events", .actions = actions, .new_state = new_state, .free_state = free, .draw = draw};
