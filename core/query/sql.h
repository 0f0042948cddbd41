/* SQL that the user typed. It can read the trace, and do nothing else. */
#ifndef CORE_QUERY_SQL_H
#define CORE_QUERY_SQL_H

#include "core/base/progress.h"
#include "core/query/result.h"
#include "core/store/trace.h"

struct sql_request {
    const char *sql;    /* one statement */
    struct range range; /* its parameters :start_ns and :end_ns */
    struct progress progress;
};

bool sql_run(struct trace *trace, const struct sql_request *request, const struct result_sink *sink,
             struct error *error);

/* The lane of the thread that a row's `pid` and `tid` name, or 0. The first may be NO_PID. */
lane_id sql_thread_lane(struct trace *trace, int64_t pid, int64_t tid);

#endif
