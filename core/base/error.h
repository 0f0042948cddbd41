/* Why something could not go on. Only the top level prints one, after the terminal is restored. */
#ifndef CORE_BASE_ERROR_H
#define CORE_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

/* A zeroed error is no error. The message gives the file, the place, the cause and what to try. */
struct error {
    char message[1024];
};

/* Keeps the first message, which is the one nearest the cause. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "context: " in front of the message. */
void error_prefix(struct error *error, const char *context);

static inline bool error_is_set(const struct error *error)
{
    return error->message[0] != '\0';
}

/* For `return FAIL(error, ...)`. A macro, so that the compiler sees that it is false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

#endif
