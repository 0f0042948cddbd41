#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *error, const char *format, ...)
{
    if (error_is_set(error))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *context)
{
    struct error prefixed = {0};
    error_set(&prefixed, "%s: %s", context, error->message);
    *error = prefixed;
}
