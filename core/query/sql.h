/* SQL that the user typed. It can read the trace, and do nothing else. */
#ifndef CORE_QUERY_SQL_H
#define CORE_QUERY_SQL_H

#include "core/base/progress.h"
#include "core/query/result.h"
#include "core/trace.h"

struct sql_request {
    const char *sql;    /* one statement */
    struct range range; /* its parameters :start_ns and :end_ns */
    struct progress progress;
};

bool sql_run(struct trace *trace, const struct sql_request *request, const struct result_sink *sink,
             struct error *error);

#endif
