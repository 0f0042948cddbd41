#include "tui/screen/style.h"

#include "core/base/hash.h"

enum basic_color {
    OWN = DEFAULT_COLOR,
    BLACK,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN,
    WHITE,
};

#define WHITE_256 231
#define BLACK_256 16
#define GREY_256 244

enum emphasis {
    NORMAL = 0,
    BOLD = 1 << 0,
    DIM = 1 << 1, /* where there is no grey */
    REVERSED = 1 << 2,
};

static const struct {
    int16_t ink_256, paper_256, ink_8, paper_8;
    unsigned emphasis;
} styles[STYLE_HUE] = {
    [STYLE_PLAIN] = {OWN, OWN, OWN, OWN, NORMAL},
    [STYLE_DIM] = {GREY_256, OWN, OWN, OWN, DIM},
    [STYLE_BOLD] = {OWN, OWN, OWN, OWN, BOLD},
    [STYLE_ACCENT] = {32, OWN, CYAN, OWN, BOLD},
    [STYLE_SELECTED] = {OWN, OWN, OWN, OWN, REVERSED},
    [STYLE_WARNING] = {172, OWN, YELLOW, OWN, BOLD},
    [STYLE_ERROR] = {167, OWN, RED, OWN, BOLD},
    [STYLE_CURSOR] = {208, OWN, YELLOW, OWN, NORMAL},
    [STYLE_CURSOR_FILL] = {BLACK_256, 208, BLACK, YELLOW, NORMAL},
    [STYLE_RUNNING] = {33, OWN, BLUE, OWN, NORMAL},
    [STYLE_RUNNABLE] = {197, OWN, RED, OWN, NORMAL},
    [STYLE_BLOCKED] = {GREY_256, OWN, OWN, OWN, DIM},
    [STYLE_PREEMPTED] = {172, OWN, YELLOW, OWN, NORMAL},
    [STYLE_INTERRUPTED] = {134, OWN, MAGENTA, OWN, NORMAL},
    [STYLE_LOAD] = {67, OWN, CYAN, OWN, NORMAL},
    [STYLE_COUNTER] = {71, OWN, GREEN, OWN, NORMAL},
    [STYLE_HEAP] = {37, OWN, CYAN, OWN, NORMAL},
    [STYLE_VM] = {140, OWN, MAGENTA, OWN, NORMAL},
    [STYLE_HEAP_UNDER_VM] = {37, 140, CYAN, MAGENTA, NORMAL},
    [STYLE_FADED_FILL] = {253, 243, BLACK, WHITE, NORMAL},
    [STYLE_SYSTEM_FILL] = {254, 240, BLACK, WHITE, NORMAL},
    [STYLE_SYSTEM_FILL_2] = {254, 242, BLACK, WHITE, NORMAL},
};

/* The first five are the tints, in their order. */
static const struct {
    int16_t ink_256, fill_256, basic;
} hues[HUE_COUNT] = {
    {32, 25, BLUE},  {35, 29, GREEN}, {134, 97, MAGENTA},  {172, 130, YELLOW},
    {196, 160, RED}, {37, 31, CYAN},  {168, 132, MAGENTA}, {136, 64, GREEN},
};

int hue_for(enum tint tint, uint32_t identity)
{
    if (tint != TINT_AUTO)
        return (int)tint - TINT_BLUE;
    const int hue = (int)(identity % (HUE_COUNT - 1));
    return hue + (hue >= TINT_RED - TINT_BLUE);
}

enum style style_for_state(enum state state)
{
    switch (state) {
    case STATE_NONE:
    case STATE_RUNNING:
        return STYLE_RUNNING;
    case STATE_RUNNABLE:
        return STYLE_RUNNABLE;
    case STATE_PREEMPTED:
        return STYLE_PREEMPTED;
    case STATE_INTERRUPTED:
        return STYLE_INTERRUPTED;
    default:
        return STYLE_BLOCKED;
    }
}

enum style style_for_routine(uint32_t identity)
{
    return identity % 2 ? STYLE_SYSTEM_FILL : STYLE_SYSTEM_FILL_2;
}

enum style style_for_function(const char *name, bool is_system)
{
    const uint32_t identity = (uint32_t)hash_text(text_of(name));
    if (is_system)
        return style_for_routine(identity);
    return (enum style)(STYLE_FILL + hue_for(TINT_AUTO, identity));
}

bool style_is_filled(enum style style)
{
    return style >= STYLE_HUE ? style >= STYLE_FILL : styles[style].paper_256 != OWN;
}

bool style_is_only_ink(enum style style)
{
    return !style_is_filled(style) && style != STYLE_SELECTED;
}

static struct look hue_look(enum style style, enum palette palette)
{
    const bool is_fill = style >= STYLE_FILL;
    const int hue = (int)(style - STYLE_HUE) % HUE_COUNT;
    if (palette == PALETTE_256)
        return is_fill ? (struct look){WHITE_256, hues[hue].fill_256}
                       : (struct look){hues[hue].ink_256, OWN};
    const int16_t color = hues[hue].basic;
    const bool is_dark = color == BLUE || color == RED || color == MAGENTA;
    return is_fill ? (struct look){is_dark ? WHITE : BLACK, color} : (struct look){color, OWN};
}

struct look style_look(enum style style, enum palette palette)
{
    if (style >= STYLE_HUE)
        return palette == PALETTE_NONE ? (struct look){OWN, OWN} : hue_look(style, palette);
    const unsigned emphasis = styles[style].emphasis;
    struct look look = {OWN, OWN, emphasis & BOLD, emphasis & DIM && palette != PALETTE_256,
                        emphasis & REVERSED};
    if (palette == PALETTE_256) {
        look.foreground = styles[style].ink_256;
        look.background = styles[style].paper_256;
    } else if (palette == PALETTE_8) {
        look.foreground = styles[style].ink_8;
        look.background = styles[style].paper_8;
    } else {
        look.is_reversed |= style == STYLE_CURSOR_FILL;
    }
    return look;
}
