#include "tests/support/emulator.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "tui/screen/width.h"

#include <stdlib.h>

#define ESCAPE '\033'
#define TAB_COLUMNS 8
#define ALTERNATE_SCREEN 1049

static struct glyph *glyph_at(const struct emulator *emulator, int x, int y)
{
    return &emulator->grid.glyphs[(size_t)y * (size_t)emulator->grid.width + (size_t)x];
}

static void blank(struct glyph *from, const struct glyph *to)
{
    while (from < to)
        *from++ = (struct glyph){.code = ' '};
}

/* Moves the glyphs between `from` and `to` forwards or backwards, and blanks what they leave. */
static void shift(struct glyph *from, struct glyph *to, ptrdiff_t by)
{
    const ptrdiff_t gap = MIN(by < 0 ? -by : by, to - from);
    const size_t kept_bytes = (size_t)(to - from - gap) * sizeof *from;
    if (by < 0) {
        memmove(from, from + gap, kept_bytes);
        blank(to - gap, to);
    } else {
        memmove(from + gap, from, kept_bytes);
        blank(from, from + gap);
    }
}

static void scroll_down(struct emulator *emulator, int top, int rows)
{
    if (top <= emulator->bottom)
        shift(glyph_at(emulator, 0, top), glyph_at(emulator, 0, emulator->bottom + 1),
              (ptrdiff_t)rows * emulator->grid.width);
}

static void move_to(struct emulator *emulator, int x, int y)
{
    emulator->x = MAX(0, MIN(x, emulator->grid.width - 1));
    emulator->y = MAX(0, MIN(y, emulator->grid.height - 1));
}

static void step_line(struct emulator *emulator, int step)
{
    if (emulator->y == (step > 0 ? emulator->bottom : emulator->top))
        scroll_down(emulator, emulator->top, -step);
    else
        move_to(emulator, emulator->x, emulator->y + step);
}

static void print(struct emulator *emulator, uint32_t code)
{
    const int columns = abs(code_width(code));
    if (columns == 0 && emulator->x > 0) {
        struct glyph *base = glyph_at(emulator, emulator->x - 1, emulator->y);
        (base->code || emulator->x == 1 ? base : base - 1)->combining = code;
    }
    if (columns == 0 || columns > emulator->grid.width)
        return;
    if (emulator->x + columns > emulator->grid.width) {
        emulator->x = 0;
        step_line(emulator, 1);
    }
    struct glyph *glyph = glyph_at(emulator, emulator->x, emulator->y);
    /* Writing over half of a wide character wipes the other half. */
    if (!glyph->code && emulator->x > 0)
        blank(glyph - 1, glyph);
    emulator->x += columns;
    if (emulator->x < emulator->grid.width && !glyph[columns].code)
        glyph[columns].code = ' ';
    glyph[columns - 1] = (struct glyph){0};
    glyph[0] = (struct glyph){.code = code};
    emulator->last_code = code;
}

static void erase(struct glyph *start, struct glyph *cursor, struct glyph *end, int mode)
{
    blank(mode == 0 ? cursor : start, mode == 1 ? cursor + 1 : end);
}

/* ESC [ first ; second final */
static void obey(struct emulator *emulator, int first, int second, char final)
{
    const int x = MIN(emulator->x, emulator->grid.width - 1), y = emulator->y;
    const int count = MAX(first, 1), rows = emulator->grid.height;
    struct glyph *cursor = glyph_at(emulator, x, y), *row_end = glyph_at(emulator, 0, y + 1);
    switch (final) {
    case 'A':
    case 'B':
        move_to(emulator, x, final == 'A' ? y - count : y + count);
        break;
    case 'C':
    case 'D':
        move_to(emulator, final == 'C' ? x + count : x - count, y);
        break;
    case 'G':
        move_to(emulator, count - 1, y);
        break;
    case 'd':
        move_to(emulator, x, count - 1);
        break;
    case 'H':
        move_to(emulator, second - 1, count - 1);
        break;
    case 'Z':
        move_to(emulator, ((x + TAB_COLUMNS - 1) / TAB_COLUMNS - count) * TAB_COLUMNS, y);
        break;
    case 'J':
        erase(emulator->grid.glyphs, cursor, glyph_at(emulator, 0, rows), first);
        break;
    case 'K':
        erase(cursor - x, cursor, row_end, first);
        break;
    case 'X':
        blank(cursor, cursor + MIN(count, row_end - cursor));
        break;
    case '@':
    case 'P':
        shift(cursor, row_end, final == '@' ? count : -count);
        break;
    case 'L':
    case 'M':
        scroll_down(emulator, y, final == 'L' ? count : -count);
        break;
    case 'S':
    case 'T':
        scroll_down(emulator, emulator->top, final == 'T' ? count : -count);
        break;
    case 'b':
        for (int i = 0; i < count; i++)
            print(emulator, emulator->last_code);
        break;
    case 'r':
        emulator->top = MIN(count, rows) - 1;
        emulator->bottom = (second ? MIN(second, rows) : rows) - 1;
        move_to(emulator, 0, 0);
        break;
    case 'h':
    case 'l':
        if (first == ALTERNATE_SCREEN)
            emulator_resize(emulator, emulator->grid.width, rows);
        break;
    default:
        break;
    }
}

/* These take one thing off the front of terminated bytes. They return its length, or 0 if the rest
 * of it has not come yet. */

static size_t take_sequence(struct emulator *emulator, const char *bytes)
{
    if (bytes[1] == ']') {
        const size_t end = strcspn(bytes, "\a");
        return bytes[end] ? end + 1 : 0;
    }
    if (bytes[1] == 'M')
        step_line(emulator, -1);
    const size_t end =
        bytes[1] == '[' ? 2 + strspn(bytes + 2, "0123456789;?!>") : 1 + strspn(bytes + 1, "()");
    if (bytes[end] && bytes[1] == '[') {
        char *rest;
        const int first = (int)strtol(bytes + 2 + (bytes[2] == '?'), &rest, 10);
        obey(emulator, first, *rest == ';' ? (int)strtol(rest + 1, NULL, 10) : 0, bytes[end]);
    }
    return bytes[end] ? end + 1 : 0;
}

static size_t take_character(struct emulator *emulator, struct text bytes)
{
    const uint8_t lead = (uint8_t)bytes.data[0];
    if (bytes.length < 1U + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0))
        return 0;
    struct text rest = bytes;
    const uint32_t code = utf8_next(&rest);
    if (code == '\r')
        emulator->x = 0;
    else if (code == '\n')
        step_line(emulator, 1);
    else if (code == '\b')
        move_to(emulator, emulator->x - 1, emulator->y);
    else if (code == '\t')
        move_to(emulator, (emulator->x / TAB_COLUMNS + 1) * TAB_COLUMNS, emulator->y);
    else if (code >= ' ')
        print(emulator, code);
    return bytes.length - rest.length;
}

void emulator_feed(struct emulator *emulator, struct text bytes)
{
    struct buffer *unparsed = &emulator->unparsed;
    buffer_add(unparsed, bytes);
    struct text rest = buffer_text(unparsed);
    for (size_t taken = 1; taken && rest.length; rest = text_skip(rest, taken))
        taken = rest.data[0] == ESCAPE ? take_sequence(emulator, rest.data)
                                       : take_character(emulator, rest);
    if (rest.length)
        memmove(unparsed->data, rest.data, rest.length);
    buffer_truncate(unparsed, rest.length);
}

void emulator_resize(struct emulator *emulator, int columns, int rows)
{
    grid_reset(&emulator->grid, columns, rows);
    emulator->x = emulator->y = emulator->top = 0;
    emulator->bottom = rows - 1;
}

void emulator_read(const struct emulator *emulator, struct buffer *screen)
{
    buffer_truncate(screen, 0);
    for (int y = 0; y < emulator->grid.height; y++) {
        for (int x = 0; x < emulator->grid.width; x++) {
            const struct glyph *glyph = glyph_at(emulator, x, y);
            if (glyph->code)
                utf8_add(screen, glyph->code);
            if (glyph->combining)
                utf8_add(screen, glyph->combining);
        }
        while (text_ends_with(buffer_text(screen), " "))
            buffer_truncate(screen, screen->length - 1);
        buffer_add_char(screen, '\n');
    }
}

void emulator_clear(struct emulator *emulator)
{
    grid_clear(&emulator->grid);
    buffer_clear(&emulator->unparsed);
}
