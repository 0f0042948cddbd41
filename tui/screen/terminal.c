#define NCURSES_WIDECHAR 1

#include "tui/screen/terminal.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/thread.h"
#include "tui/screen/signals.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

/* curses' own mouse support differs with TERM and with its version, so reports are decoded here. */
#define MOUSE_ON "\033[?1003h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1003l"
#define KEY_MOUSE_REPORT (KEY_MAX + 1)
#define KEY_LEGACY_MOUSE_REPORT (KEY_MAX + 2)
#define MAX_REPORT_BYTES 24
#define REPORT_TIMEOUT_MS 50

#define ESCAPE_DELAY_MS 30
#define MAX_INKED_GAP 16

/* Global because a crash on any thread must reach it. */
static struct {
    SCREEN *screen;
    FILE *in;
    struct termios modes;
    atomic_bool is_entered;
    bool uses_mouse;
    enum palette palette;
    const char *substitute;
    int waker; /* a descriptor, or -1 */
} terminal = {.waker = -1};

static void send(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

static void enter(void)
{
    refresh();
    curs_set(0);
    if (terminal.uses_mouse)
        send(MOUSE_ON);
    terminal.is_entered = true;
}

static void leave(void)
{
    if (!terminal.is_entered)
        return;
    terminal.is_entered = false;
    if (terminal.uses_mouse)
        send(MOUSE_OFF);
    endwin();
}

/* No curses here: its state may be what is broken, or another thread may be in it. That thread is
 * cut off from the screen first. */
static void restore_at_once(void)
{
    static const char reset[] = MOUSE_OFF "\033[0m\033[?25h\033[?1049l";
    if (!atomic_exchange(&terminal.is_entered, false))
        return;
    const int screen = dup(STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    if (write(screen, reset, sizeof reset - 1) > 0)
        tcsetattr(screen, TCSANOW, &terminal.modes);
}

static void restore_after_crash(int number)
{
    restore_at_once();
    raise(number);
}

static void catch_crashes(void)
{
    static const int numbers[] = CRASH_SIGNALS;
    struct sigaction action = {.sa_handler = restore_after_crash, .sa_flags = (int)SA_RESETHAND};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

bool terminal_is_there(struct error *error)
{
    const char *name = getenv("TERM");
    if (isatty(STDOUT_FILENO) && name && name[0] && strcmp(name, "dumb") != 0)
        return true;
    return FAIL(error,
                "browsing needs a terminal%s; without one, use `render`, `info`, `sql` or "
                "the reports",
                isatty(STDOUT_FILENO) ? " and a TERM that names it" : " (over SSH, use ssh -t)");
}

/* A server rarely knows the newest terminals, and they all imitate these. */
static void start_curses(void)
{
    const struct text name = text_of(getenv("TERM"));
    const bool is_multiplexer = text_starts_with(name, "tmux") || text_starts_with(name, "screen");
    const char *const substitutes[] = {is_multiplexer ? "screen-256color" : "xterm-256color",
                                       "vt100"};
    terminal.screen = newterm(NULL, stdout, terminal.in);
    for (size_t i = 0; !terminal.screen && i < COUNT_OF(substitutes); i++) {
        terminal.substitute = substitutes[i];
        terminal.screen = newterm((char *)substitutes[i], stdout, terminal.in);
    }
}

static void start_colors(void)
{
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR ||
        COLOR_PAIRS <= STYLE_LIMIT)
        return;
    terminal.palette = COLORS >= 256 ? PALETTE_256 : PALETTE_8;
    for (enum style style = 0; style < STYLE_LIMIT; style++) {
        const struct look look = style_look(style, terminal.palette);
        init_pair((short)(style + 1), look.foreground, look.background);
    }
}

bool terminal_has_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* macOS forwards LC_CTYPE=UTF-8, which other systems do not know, but which says what the terminal
 * can show. */
static void use_utf8(bool is_forced)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    struct text wanted = NO_TEXT;
    for (size_t i = 0; !wanted.length && i < COUNT_OF(variables); i++)
        wanted = text_of(getenv(variables[i]));
    const bool asks_for_utf8 =
        text_contains(wanted, TEXT("UTF-8")) || text_contains(wanted, TEXT("utf8"));
    if (!terminal_has_unicode() && (is_forced || asks_for_utf8) && !setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
}

bool terminal_open(const struct terminal_options *options, struct error *error)
{
    terminal.in = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r");
    if (!terminal.in)
        return FAIL(error, "cannot read keys from /dev/tty: %s", strerror(errno));
    tcgetattr(STDOUT_FILENO, &terminal.modes);
    use_utf8(options->forces_unicode);
    signals_catch_suspend(); /* first, or curses would install a handler that forgets the mouse */
    start_curses();
    if (!terminal.screen)
        return FAIL(error, "there is no terminfo for %s; set TERM", getenv("TERM"));
    alloc_on_failure(restore_at_once);
    catch_crashes();

    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    define_key("\033[<", KEY_MOUSE_REPORT);
    define_key("\033[M", KEY_LEGACY_MOUSE_REPORT);
    if (options->uses_color)
        start_colors();
    terminal.uses_mouse = options->uses_mouse;
    enter();
    return true;
}

void terminal_close(void)
{
    leave();
    if (terminal.screen)
        delscreen(terminal.screen);
    if (terminal.in && terminal.in != stdin)
        fclose(terminal.in);
    terminal.screen = NULL;
    terminal.in = NULL;
}

enum palette terminal_palette(void)
{
    return terminal.palette;
}

const char *terminal_substitute(void)
{
    return terminal.substitute;
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

static bool is_blank(const struct glyph *glyph)
{
    return glyph->code == ' ' && !glyph->combining && style_is_only_ink(glyph->style);
}

/* A change of colour costs ten times as much as a blank, which looks the same in any ink. A long
 * gap stays plain, so that curses can skip or erase it. */
static bool is_short_gap(const struct glyph *from, const struct glyph *row_end)
{
    const struct glyph *to = from;
    while (to < row_end && to - from <= MAX_INKED_GAP && is_blank(to))
        to++;
    return to > from && to < row_end && !is_blank(to);
}

void terminal_show(const struct grid *grid, int top)
{
    for (int y = 0; y < grid->height; y++) {
        const struct glyph *row = &grid->glyphs[(size_t)y * (size_t)grid->width];
        enum style style = STYLE_PLAIN;
        for (int x = 0; x < grid->width; x++) {
            const struct glyph *glyph = &row[x];
            if (!glyph->code)
                continue;
            if (!style_is_only_ink(style) || !is_short_gap(glyph, row + grid->width))
                style = glyph->style;
            const struct look look = style_look(style, terminal.palette);
            const attr_t attributes = (look.is_bold ? A_BOLD : 0) | (look.is_dim ? A_DIM : 0) |
                                      (look.is_reversed ? A_REVERSE : 0);
            const wchar_t characters[] = {(wchar_t)glyph->code, (wchar_t)glyph->combining, 0};
            const bool has_pair = terminal.palette != PALETTE_NONE && style != STYLE_PLAIN;
            cchar_t cell;
            setcchar(&cell, characters, attributes, (short)(has_pair ? style + 1 : 0), NULL);
            mvadd_wch(top + y, x, &cell);
        }
    }
    refresh();
}

int terminal_lend(void)
{
    leave();
    return fileno(terminal.in);
}

void terminal_take_back(void)
{
    enter();
}

bool terminal_suspend_if_asked(void)
{
    if (!signals_take_suspend())
        return false;
    leave();
    signals_suspend();
    enter();
    return true;
}

bool terminal_has_gone(void)
{
    struct termios modes;
    return tcgetattr(fileno(terminal.in), &modes) != 0;
}

static int next_report_byte(void)
{
    timeout(REPORT_TIMEOUT_MS);
    const int byte = getch();
    nodelay(stdscr, TRUE);
    return byte;
}

/* "button;x;y", ending in M for a press or motion and m for a release. Bit 5 of the button is
 * motion, bit 6 the wheel, and bits 2 to 4 are modifiers. */
static bool read_mouse_report(struct user_input *input)
{
    int numbers[3] = {0};
    size_t field = 0;
    int byte = 0;
    for (int count = 0; count < MAX_REPORT_BYTES; count++) {
        byte = next_report_byte();
        if (byte >= '0' && byte <= '9')
            numbers[field] = MIN(numbers[field] * 10 + byte - '0', 99999);
        else if (byte != ';' || ++field == COUNT_OF(numbers))
            break;
    }
    const int button = numbers[0] & 3;
    const bool is_wheel = numbers[0] & 64, is_motion = numbers[0] & 32;
    *input = (struct user_input){.x = numbers[1] - 1, .y = numbers[2] - 1};
    if (is_wheel)
        input->key = (uint32_t)(MOUSE_WHEEL_UP + button);
    else if (is_motion)
        input->key = button == 0 ? MOUSE_DRAG : MOUSE_MOVE;
    else
        input->key = byte == 'M' ? MOUSE_PRESS : MOUSE_RELEASE;
    return (byte == 'M' || byte == 'm') && field == 2 && (is_wheel || is_motion || button == 0);
}

static bool translate_function_key(wint_t code, struct user_input *input)
{
    static const struct {
        wint_t code;
        uint32_t key;
    } keys[] = {
        {KEY_UP, INPUT_UP},         {KEY_DOWN, INPUT_DOWN},
        {KEY_LEFT, INPUT_LEFT},     {KEY_RIGHT, INPUT_RIGHT},
        {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},     {KEY_END, INPUT_END},
        {KEY_ENTER, INPUT_ENTER},   {KEY_BACKSPACE, INPUT_BACKSPACE},
        {KEY_RESIZE, INPUT_RESIZE},
    };
    if (code == KEY_MOUSE_REPORT)
        return read_mouse_report(input);
    /* These stop at column 223. Their three bytes must not be taken for keys. */
    for (int i = 0; code == KEY_LEGACY_MOUSE_REPORT && i < 3; i++)
        next_report_byte();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].code == code) {
            *input = (struct user_input){.key = keys[i].key};
            return true;
        }
    }
    return false;
}

/* After an Esc: the rest of a key that terminfo does not list, such as Ctrl-Right under screen,
 * must not be taken for commands. */
static bool skip_unknown_sequence(void)
{
    const int introducer = getch();
    if (introducer != '[' && introducer != 'O') {
        if (introducer != ERR)
            ungetch(introducer);
        return false;
    }
    for (int count = 0; count < MAX_REPORT_BYTES; count++) {
        const int byte = next_report_byte();
        if (byte < ' ' || byte >= '@')
            break;
    }
    return true;
}

bool terminal_poll(struct user_input *input)
{
    wint_t code;
    for (int kind; (kind = get_wch(&code)) != ERR;) {
        if (kind != KEY_CODE_YES && code == CONTROL_KEY('l')) {
            clearok(curscr, TRUE); /* something else has written on the screen */
            return translate_function_key(KEY_RESIZE, input);
        }
        if (kind != KEY_CODE_YES && code == INPUT_ESCAPE && skip_unknown_sequence())
            continue;
        if (kind != KEY_CODE_YES) {
            const uint32_t key = code == '\r'   ? INPUT_ENTER
                                 : code == '\b' ? INPUT_BACKSPACE
                                                : (uint32_t)code;
            *input = (struct user_input){.key = key};
            return true;
        }
        if (translate_function_key(code, input))
            return true;
    }
    return false;
}

void terminal_wake_on(int descriptor)
{
    terminal.waker = descriptor;
}

/* Returns whether it was the waker that ended the sleep. */
static bool sleep_until_readable(int descriptor, const sigset_t *mask)
{
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(descriptor, &readable);
    if (terminal.waker >= 0)
        FD_SET(terminal.waker, &readable);
    return pselect(MAX(descriptor, terminal.waker) + 1, &readable, NULL, NULL, NULL, mask) > 0 &&
           !FD_ISSET(descriptor, &readable);
}

bool terminal_wait(struct user_input *input)
{
    const int descriptor = fileno(terminal.in);
    /* Signals are let in only while asleep, so that none can slip between the check and the sleep.
     * It is select() because poll() fails on /dev/tty on macOS. */
    sigset_t usual;
    for (;;) {
        if (terminal_suspend_if_asked()) {
            *input = (struct user_input){.key = INPUT_RESIZE};
            return true;
        }
        thread_block_signals(&usual);
        bool has_input = terminal_poll(input);
        const bool must_end = signals_ending() || terminal_has_gone();
        if (!has_input && !must_end && sleep_until_readable(descriptor, &usual)) {
            *input = (struct user_input){.key = INPUT_RESIZE};
            has_input = true;
        }
        pthread_sigmask(SIG_SETMASK, &usual, NULL);
        if (has_input || must_end)
            return has_input;
    }
}

void terminal_copy(struct text text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct buffer sequence = {0};
    buffer_add_string(&sequence, "\033]52;c;");
    const size_t length = MIN(text.length, MAX_COPY_BYTES);
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < length ? (uint8_t)text.data[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(&sequence,
                            (char)(at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '='));
    }
    buffer_add_char(&sequence, '\a');
    send(sequence.data);
    buffer_clear(&sequence);
}
