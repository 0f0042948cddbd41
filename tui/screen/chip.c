#include "tui/screen/chip.h"

struct area chip_draw(struct area row, int x, char key, const char *words, bool is_on)
{
    const int width = shown_width(text_of(words)) + (int)strlen("[k ]");
    const struct area chip = area_part(row, x, 0, x + width <= row.width ? width : 0, 1);
    area_put(chip, 1, 0, (uint32_t)key, STYLE_ACCENT);
    area_text(chip, 3, 0, text_of(words), STYLE_DIM);
    if (is_on)
        area_light(chip);
    return chip;
}
