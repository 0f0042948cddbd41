/* The lines of a spindump report. Each function takes one that is trimmed, and gives parts of it.
 */
#ifndef IMPORT_SPINDUMP_SYNTAX_H
#define IMPORT_SPINDUMP_SYNTAX_H

#include "core/model/model.h"

/* "Key:    value" */
bool spin_parse_key(struct text line, const char *key, struct text *value);

/* "Demo [501] [unique pid 7] (suspended)", or a bare name, which gives NO_PID. */
struct text spin_parse_process(struct text value, int64_t *pid);

/* Thread 0x1a2b    DispatchQueue "q"(1)    Thread name "ui"    49 samples (1-49)    priority 47 */
struct spin_heading {
    int64_t tid; /* NO_TID for a queue or a task that was on several threads, or on none */
    struct text name, queue;
    int64_t count;
    int64_t priority;   /* -1 if it changed */
    bool has_idle_time; /* in place of CPU time */
};

bool spin_parse_heading(struct text line, struct spin_heading *heading);

enum spin_row_kind {
    ROW_FRAME,
    ROW_REMARK,      /* on some samples of its parent: <User mode> */
    ROW_SECOND_VIEW, /* of samples that another block has too */
};

/* *12  load(_:) + 40 (Store.swift:31,1 in Demo + 8788) [0x100772254] (running) 3-14 */
struct spin_row {
    enum spin_row_kind kind;
    bool is_in_kernel;
    int64_t count;
    struct text label; /* up to the end of the address */
    uint64_t address;
    struct text state;
    int64_t last_step; /* from 1; 0 outside a timeline */
};

bool spin_parse_row(struct text line, struct spin_row *row);

/* What a row's label says. Any text may be empty. */
struct spin_frame {
    struct text symbol, file, image;
    uint32_t line;
    bool has_offset;
    uint64_t offset;
};

struct spin_frame spin_parse_frame(struct text label);

/* What a leaf's state says. */
struct spin_state {
    enum state state;
    int64_t blocker_pid, blocker_tid; /* both known, or NO_PID and NO_TID */
};

/* `pid` is that of the waiter, for "this process". */
struct spin_state spin_parse_state(struct text words, int64_t pid);

/* 0x100770000 - 0x100b4bfff  com.example.demo 1.0 (1)  <UUID>  /Applications/Demo */
struct spin_image {
    uint64_t start;
    struct text uuid, path; /* either may be empty */
};

bool spin_parse_image(struct text line, struct spin_image *image);

#endif
