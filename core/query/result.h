/* Rows on their way from a query to whatever shows them: a report, or a list on screen. */
#ifndef CORE_QUERY_RESULT_H
#define CORE_QUERY_RESULT_H

#include "core/base/value.h"

/* `columns` is called once, and then `row` for each row. Their arguments are borrowed. */
struct result_sink {
    void (*columns)(void *context, const char *const *names, size_t count);
    bool (*row)(void *context, const struct value *values, size_t count); /* false to stop */
    void *context;
};

#endif
