/* The real program, with real curses, on a pseudo-terminal. Whatever goes wrong fails the test. */
#ifndef TESTS_SUPPORT_PTY_H
#define TESTS_SUPPORT_PTY_H

#include "tests/support/emulator.h"
#include "tests/support/testing.h"

#include <sys/types.h>

/* Only how long to wait before calling it a hang; no test measures speed. */
#define PTY_PATIENCE_MS 60000

struct pty_options {
    const char *command; /* for the shell, where "$LANESCOPE" is the program */
    int columns, rows;   /* 100 by 30 unless given */
    bool pipes_stdin;    /* what pty_feed() writes is the command's stdin */
};

struct pty {
    int master, slave, feed;
    pid_t child;
    struct buffer output; /* the bytes sent since the last pty_type() */
    struct emulator emulator;
    struct buffer screen;
};

/* TERM is xterm-256color, and the locale C.UTF-8. */
struct pty pty_start(struct pty_options options);

#define PTY_START(...) pty_start((struct pty_options){.command = __VA_ARGS__})

void pty_type(struct pty *pty, const char *keys);
void pty_resize(struct pty *pty, int columns, int rows);
void pty_hang_up(struct pty *pty);

/* Returns once the pipe has taken it all, and reads the terminal meanwhile. */
void pty_feed(struct pty *pty, struct text bytes);
void pty_end_feed(struct pty *pty);

/* False if nothing came in that time. */
bool pty_read(struct pty *pty, int timeout_ms);

/* Reads until nothing has come for that long. For benchmarks: a test awaits what it expects. */
void pty_settle(struct pty *pty, int quiet_ms);

/* What has been read so far, as `render` would print it. Valid until the next call. */
const char *pty_screen(struct pty *pty);

/* Read until the text is on the screen, is not on it, or is among the raw bytes of `output`. */
#define pty_await(pty, text) pty_await_at(pty, text, AWAIT_SHOWN, __FILE__, __LINE__)
#define pty_await_gone(pty, text) pty_await_at(pty, text, AWAIT_GONE, __FILE__, __LINE__)
#define pty_await_bytes(pty, text) pty_await_at(pty, text, AWAIT_BYTES, __FILE__, __LINE__)

enum awaited {
    AWAIT_SHOWN,
    AWAIT_GONE,
    AWAIT_BYTES,
};

void pty_await_at(struct pty *pty, const char *text, enum awaited awaited, const char *file,
                  int line);

/* Whether the terminal has the modes that a shell expects. */
bool pty_is_cooked(const struct pty *pty);

/* Waits for the command, checks that it left the terminal cooked, and returns its wait status. */
int pty_finish(struct pty *pty);

#endif
