#include "tui/screen/sheet.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "tui/screen/width.h"

#include <ctype.h>

struct buffer *sheet_add(struct sheet *sheet, const char *label, enum style label_style,
                         enum style text_style)
{
    ARRAY_PUSH(&sheet->lines, (struct sheet_line){xstrdup(label), {0}, label_style, text_style});
    return &sheet->lines.items[sheet->lines.count - 1].text;
}

struct buffer *sheet_add_detail(struct sheet *sheet, const char *label)
{
    return sheet_add(sheet, label, STYLE_DIM, STYLE_PLAIN);
}

/* Whether the text goes on with a figure that came before it, as in "1.85 s" or "3.011 502 s". */
static bool continues_figure(struct text text)
{
    static const char *const units[] = {"s", "ms", "µs", "ns", "min", "B", "KiB", "MiB", "GiB"};
    struct text word = {text.data, 0};
    while (word.length < text.length && !strchr(" ,.:;)", text.data[word.length]))
        word.length++;
    return TEXT_IS_ANY(word, units) || (word.length == 3 && isdigit((uint8_t)word.data[0]));
}

/* Takes off one row of printable text, breaking at a space where there is one near the end. */
static struct text take_row(struct text *text, int width)
{
    size_t fits = 0, after_space = 0;
    int used = 0;
    for (struct text rest = *text; rest.length;) {
        const uint32_t code = utf8_next(&rest);
        used += abs(code_width(code));
        if (used > width && fits)
            break;
        fits = text->length - rest.length;
        if (code == ' ' && used > width / 2 &&
            !(fits > 1 && isdigit((uint8_t)text->data[fits - 2]) && continues_figure(rest)))
            after_space = fits;
    }
    const struct text row = {text->data, fits < text->length && after_space ? after_space : fits};
    *text = text_skip(*text, row.length);
    return row;
}

/* Draws from row `y` of the area on, and returns the row after the last. */
static int draw_lines(const struct sheet *sheet, struct area area, int y, int label_width,
                      bool wraps)
{
    const struct area labels = area_part(area, 0, 0, label_width - 1, area.height);
    struct buffer printable = {0};
    ARRAY_EACH (const struct sheet_line, line, &sheet->lines) {
        area_text(line->text.length ? labels : area, 0, y, text_of(line->label), line->label_style);
        struct text rest = buffer_text(&line->text);
        if (!wraps) {
            area_text(area, label_width, y++, rest, line->text_style);
            continue;
        }
        buffer_truncate(&printable, 0);
        utf8_add_printable(&printable, rest);
        rest = buffer_text(&printable);
        do {
            const struct text row = take_row(&rest, area.width - label_width);
            if (y >= 0 && y < area.height)
                area_text(area, label_width, y, row, line->text_style);
            y++;
        } while (rest.length);
    }
    buffer_clear(&printable);
    return y;
}

int sheet_draw(struct sheet *sheet, struct area area, int label_width, bool wraps)
{
    const struct area nowhere = area_part(area, 0, 0, area.width, 0);
    const int row_count =
        wraps ? draw_lines(sheet, nowhere, 0, label_width, true) : (int)sheet->lines.count;
    sheet->scroll = CLAMP(sheet->scroll, 0, row_count - area.height);
    return MAX(draw_lines(sheet, area, -sheet->scroll, label_width, wraps) - area.height, 0);
}

int draw_paragraph(struct area area, const char *text, enum style style)
{
    struct sheet sheet = {0};
    buffer_add_string(sheet_add(&sheet, "", style, style), text);
    const int row_count = draw_lines(&sheet, area, 0, 0, true);
    sheet_clear(&sheet);
    return row_count;
}

void sheet_print(const struct sheet *sheet, struct buffer *out)
{
    ARRAY_EACH (const struct sheet_line, line, &sheet->lines) {
        utf8_add_printable(out, text_of(line->label));
        buffer_add_char(out, '\t');
        utf8_add_printable(out, buffer_text(&line->text));
        buffer_add_char(out, '\n');
    }
}

void sheet_clear(struct sheet *sheet)
{
    ARRAY_EACH (struct sheet_line, line, &sheet->lines) {
        free(line->label);
        buffer_clear(&line->text);
    }
    ARRAY_CLEAR(&sheet->lines);
}
