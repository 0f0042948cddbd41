#include "tui/widgets/tab_strip.h"

#include "core/base/arith.h"

void tab_strip_add(struct tab_strip *strip, const char *heading, const char *title)
{
    ARRAY_PUSH(&strip->tabs, (struct strip_tab){label_printf("%s", heading ? heading : ""),
                                                label_printf(" %s ", title)});
}

void tab_strip_step(struct tab_strip *strip, int direction)
{
    const size_t count = strip->tabs.count;
    strip->current = (strip->current + (direction > 0 ? 1 : count - 1)) % count;
}

/* Returns the x after it, which may lie beyond the row. */
static int draw_tab(struct tab_strip *strip, size_t position, struct area row, int x, bool is_first)
{
    struct strip_tab *tab = &strip->tabs.items[position];
    const struct text heading = text_of(tab->heading.text), title = text_of(tab->title.text);
    if (heading.length && !is_first) {
        area_put(row, x + 1, 0, U'│', STYLE_DIM);
        x += 3;
    }
    if (heading.length) {
        const int width = MIN(shown_width(heading), row.width / 2);
        area_text(area_part(row, x, 0, width, 1), 0, 0, heading, STYLE_BOLD);
        x += width + 1;
    }
    const int width = shown_width(title);
    tab->area = area_part(row, x, 0, width, 1);
    area_text(tab->area, 0, 0, title, STYLE_DIM);
    if (position == strip->current)
        area_light(tab->area);
    return x + width;
}

/* Returns whether the current tab fits. */
static bool draw_from(struct tab_strip *strip, size_t first, struct area row)
{
    const struct area inside = area_part(row, 1, 0, row.width - 2, 1);
    bool fits = true;
    int x = 0;
    area_fill(row, ' ', STYLE_PLAIN);
    for (size_t i = 0; i < strip->tabs.count; i++) {
        strip->tabs.items[i].area = (struct area){0};
        if (i >= first)
            x = draw_tab(strip, i, inside, x, i == first);
        fits &= i != strip->current || x <= inside.width;
    }
    if (first)
        area_put(row, 0, 0, U'◀', STYLE_ACCENT);
    if (x > inside.width)
        area_put(row, row.width - 1, 0, U'▶', STYLE_ACCENT);
    return fits;
}

void tab_strip_draw(struct tab_strip *strip, struct area row)
{
    for (size_t first = 0; !draw_from(strip, first, row) && first < strip->current; first++)
        continue;
}

bool tab_strip_mouse(struct tab_strip *strip, const struct user_input *input)
{
    for (size_t i = 0; input->key == MOUSE_PRESS && i < strip->tabs.count; i++) {
        if (area_contains(strip->tabs.items[i].area, input->x, input->y)) {
            strip->current = i;
            return true;
        }
    }
    return false;
}
