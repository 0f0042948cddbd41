#include "tui/screen/grid.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "tui/screen/width.h"

#define ELLIPSIS U'…'

static uint32_t ascii_for(uint32_t code)
{
    /* Each character of the first string stands over its stand-in in the second. */
    static const uint_least32_t unicode[] = U"▁▂▃▄▅▆▇█░▒▓▏▎▌│┃╷┤├┌└┘┼─━·•◆▸▾▷▼▲◀▶…µ×±–—→←↑↓≈’";
    static const char ascii[] = "_.,:=+##:%#||||||||,`|+-=.**>v>v^<>~ux+--><^v~'";
    _Static_assert(COUNT_OF(unicode) == COUNT_OF(ascii), "each needs one stand-in");
    for (size_t i = 0; code > '~' && unicode[i]; i++)
        if (unicode[i] == code)
            return (uint32_t)ascii[i];
    return code > '~' ? '?' : code;
}

uint32_t block_glyph(int eighths)
{
    return U'▁' + (uint32_t)(CLAMP(eighths, 1, 8) - 1);
}

struct area grid_reset(struct grid *grid, int width, int height)
{
    grid->width = MAX(width, 0);
    grid->height = MAX(height, 0);
    const size_t count = (size_t)grid->width * (size_t)grid->height;
    grid->glyphs = xrealloc(grid->glyphs, count, sizeof *grid->glyphs);
    for (size_t i = 0; i < count; i++)
        grid->glyphs[i] = (struct glyph){.code = ' '};
    return (struct area){grid, 0, 0, grid->width, grid->height};
}

void grid_clear(struct grid *grid)
{
    free(grid->glyphs);
    grid->glyphs = NULL;
}

static void add_escape(struct buffer *line, struct look look)
{
    buffer_printf(line, "\033[0%s%s%s", look.is_bold ? ";1" : "", look.is_dim ? ";2" : "",
                  look.is_reversed ? ";7" : "");
    if (look.foreground != DEFAULT_COLOR)
        buffer_printf(line, ";38;5;%d", look.foreground);
    if (look.background != DEFAULT_COLOR)
        buffer_printf(line, ";48;5;%d", look.background);
    buffer_add_char(line, 'm');
}

void grid_add_row(const struct grid *grid, int y, struct buffer *line)
{
    const bool has_color = grid->palette != PALETTE_NONE;
    const struct glyph *row = &grid->glyphs[(size_t)y * (size_t)grid->width];
    int end = grid->width;
    while (end && row[end - 1].code == ' ' && (!has_color || row[end - 1].style == STYLE_PLAIN))
        end--;
    enum style style = STYLE_PLAIN;
    for (const struct glyph *glyph = row; glyph < row + end; glyph++) {
        if (has_color && glyph->style != style)
            add_escape(line, style_look(glyph->style, grid->palette));
        style = glyph->style;
        if (glyph->code)
            utf8_add(line, glyph->code);
        if (glyph->combining)
            utf8_add(line, glyph->combining);
    }
    buffer_add_string(line, has_color ? "\033[0m" : "");
}

void grid_print(const struct grid *grid, FILE *file)
{
    struct buffer line = {0};
    for (int y = 0; y < grid->height; y++) {
        buffer_truncate(&line, 0);
        grid_add_row(grid, y, &line);
        fprintf(file, "%s\n", buffer_string(&line));
    }
    buffer_clear(&line);
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
    const int left = CLAMP(x, 0, area.width), top = CLAMP(y, 0, area.height);
    return (struct area){area.grid, area.x + left, area.y + top,
                         CLAMP(x + width, left, area.width) - left,
                         CLAMP(y + height, top, area.height) - top};
}

struct area area_row(struct area area, int y)
{
    return area_part(area, 0, y, area.width, 1);
}

bool area_contains(struct area area, int grid_x, int grid_y)
{
    return grid_x >= area.x && grid_x < area.x + area.width && grid_y >= area.y &&
           grid_y < area.y + area.height;
}

struct glyph *area_glyph(struct area area, int x, int y)
{
    if (x < 0 || x >= area.width || y < 0 || y >= area.height)
        return NULL;
    return &area.grid
                ->glyphs[(size_t)(area.y + y) * (size_t)area.grid->width + (size_t)(area.x + x)];
}

void area_put(struct area area, int x, int y, uint32_t code, enum style style)
{
    struct glyph *glyph = area_glyph(area, x, y);
    if (!glyph)
        return;
    /* Half of a wide character cannot be shown. */
    if (!glyph->code)
        glyph[-1] = (struct glyph){' ', 0, glyph[-1].style};
    else if (area.x + x + 1 < area.grid->width && !glyph[1].code)
        glyph[1].code = ' ';
    *glyph = (struct glyph){area.grid->is_ascii ? ascii_for(code) : code, 0, style};
}

void area_fill(struct area area, uint32_t code, enum style style)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            area_put(area, x, y, code, style);
}

void area_restyle(struct area area, enum style style)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            area_glyph(area, x, y)->style = style;
}

/* Spells out as much of the text as could fill `columns`. */
static void make_printable(struct buffer *printable, struct text text, int columns)
{
    const size_t most_bytes_per_column = 16; /* a character and its accents */
    text.length = MIN(text.length, ((size_t)MAX(columns, 0) + 1) * most_bytes_per_column);
    utf8_add_printable(printable, text);
}

static int put_character(struct area area, int x, int y, uint32_t code, enum style style)
{
    const int width = code_width(code);
    if (width == 0) {
        struct glyph *base = area_glyph(area, x - 1, y);
        if (base && !area.grid->is_ascii)
            (base->code ? base : base - 1)->combining = code;
        return x;
    }
    if (width == 2)
        area_put(area, x + 1, y, '?', style);
    area_put(area, x, y, width < 0 ? UTF8_REPLACEMENT : code, style);
    struct glyph *right_half = width == 2 && x >= 0 ? area_glyph(area, x + 1, y) : NULL;
    if (right_half && !area.grid->is_ascii)
        right_half->code = 0;
    return x + abs(width);
}

int area_text(struct area area, int x, int y, struct text text, enum style style)
{
    struct buffer printable = {0};
    make_printable(&printable, text, area.width - x);
    const int start = x;
    for (struct text rest = buffer_text(&printable); rest.length;) {
        const uint32_t code = utf8_next(&rest);
        if (x + abs(code_width(code)) > area.width) {
            if (start < area.width)
                area_put(area, area.width - 1, y, ELLIPSIS, style);
            x = MAX(x, area.width);
            break;
        }
        x = put_character(area, x, y, code, style);
    }
    buffer_clear(&printable);
    return x;
}

int area_printf(struct area area, int x, int y, enum style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    x = area_text(area, x, y, buffer_text(&text), style);
    buffer_clear(&text);
    return x;
}

int shown_width(struct text text)
{
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    const int width = text_width(buffer_text(&printable));
    buffer_clear(&printable);
    return width;
}

int area_text_right(struct area area, int y, struct text text, enum style style)
{
    const int x = MAX(area.width - shown_width(text), 0);
    area_text(area, x, y, text, style);
    return x;
}

void area_light(struct area area)
{
    area_restyle(area, STYLE_SELECTED);
    if (area.grid->palette == PALETTE_NONE) {
        area_put(area, 0, 0, '[', STYLE_SELECTED);
        area_put(area, area.width - 1, 0, ']', STYLE_SELECTED);
    }
}

void area_bar(struct area bar, struct text label, enum style style)
{
    const bool has_color = bar.grid->palette != PALETTE_NONE;
    area_fill(bar, has_color ? ' ' : U'─', style);
    if (!has_color)
        area_put(bar, bar.width - 1, 0, ']', style);
    if (!has_color || bar.width > 2)
        area_put(bar, 0, 0, has_color ? U'▏' : bar.width > 1 ? '[' : '|', style);
    const struct area inside = area_part(bar, 1, 0, bar.width - (has_color ? 1 : 2), 1);
    if (inside.width >= MIN(3, (int)label.length))
        area_text(inside, 0, 0, label, style);
}
