/* The names of perf's events, and what it prints after them. Texts are parts of those given. */
#ifndef IMPORT_PERF_ARGUMENTS_H
#define IMPORT_PERF_ARGUMENTS_H

#include "core/base/text.h"
#include "core/base/units.h"

/* "sched:sched_switch" is one, and "cycles:ppp" is not. */
bool perf_is_tracepoint(struct text event);

/* Adds the event without its kind of core: "cycles:P" for "cpu_core/cycles/P". Modifiers and
 * settings stay, since events that differ only in those count the same work twice. */
void perf_add_metric_name(struct buffer *name, struct text event);
enum unit perf_unit_of_period(struct text metric);

/* The deadline scheduler's tasks have -1, which is then as good as unknown. */
#define NO_PRIO NO_TID

struct perf_task {
    struct text name;
    int64_t pid; /* only in records */
    int64_t tid;
    int64_t prio; /* only in a switch: the kernel's priority, or NO_PRIO */
};

struct perf_switch {
    struct perf_task previous, next;
    char state_letter; /* of the previous task, as in ps(1) */
};

/* The kernel's own form, or the shorter one of libtraceevent's plugin:
 *     prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120
 *     a:1 [120] S ==> b:2 [120] */
bool perf_read_switch(struct text arguments, struct perf_switch *change);

/*     comm=b pid=2 prio=120 target_cpu=001
 *     b:2 [120] CPU:001 */
bool perf_read_wake(struct text arguments, struct perf_task *woken);

/* ": NAME:PID/TID", perhaps after "exec". */
bool perf_read_comm(struct text arguments, struct perf_task *task);

/* "(PID:TID):(PARENT:PARENT)" */
bool perf_read_fork_or_exit(struct text arguments, struct perf_task *task);

/* Arguments such as "a=1 b=two words" or "a: 0x1, b: 0x2" as a JSON object. Others add nothing. */
void perf_add_fields(struct buffer *json, struct text arguments);

#endif
