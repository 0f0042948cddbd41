#include "import/package/operand.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define MAX_NUMBER_BYTES 64

/* With or without an exponent, but not in hexadecimal. */
static bool read_real(const char *digits, double *real)
{
    char *end;
    *real = strtod(digits, &end);
    return !*end && isfinite(*real) && !strpbrk(digits, "xX");
}

struct operand operand_parse(struct text text)
{
    struct operand operand = text_operand(text);
    char spelling[MAX_NUMBER_BYTES] = {0};
    if (!text.length || text.length >= sizeof spelling)
        return operand;
    memcpy(spelling, text.data, text.length);
    const bool is_negative = spelling[0] == '-';
    const char *digits = spelling + is_negative;
    if (!isdigit((unsigned char)digits[digits[0] == '.']))
        return operand;

    char *end;
    errno = 0;
    const uint64_t magnitude =
        strtoull(digits, &end, digits[0] == '0' && tolower(digits[1]) == 'x' ? 16 : 10);
    if (end == spelling + text.length && !errno) {
        operand.type = OPERAND_INTEGER;
        operand.integer = (int64_t)(is_negative ? -magnitude : magnitude);
    } else if (read_real(digits, &operand.real)) {
        operand.type = OPERAND_REAL;
        operand.real = is_negative ? -operand.real : operand.real;
    }
    return operand;
}

bool operand_equal(const struct operand *a, const struct operand *b)
{
    if (a->type != b->type)
        return false;
    return a->type == OPERAND_TEXT   ? text_equal(a->text, b->text)
           : a->type == OPERAND_REAL ? a->real == b->real
                                     : a->integer == b->integer;
}

void operand_render(const struct operand *operand, struct buffer *out)
{
    if (operand->text.data)
        buffer_add(out, operand->text);
    else if (operand->type == OPERAND_BOOLEAN)
        buffer_add_string(out, operand->integer ? "TRUE" : "FALSE");
    else if (operand->type == OPERAND_REAL)
        buffer_add_real(out, operand->real);
    else if (operand->type != OPERAND_NONE)
        buffer_add_int(out, operand->integer);
}
