/* Runs expressions. What is done to no value gives no value, as in SQL. */
#include "core/base/arith.h"
#include "core/base/spelt.h"
#include "core/write/writer.h"
#include "import/package/expression.h"

#include <math.h>

#define NO_VALUE ((struct operand){OPERAND_NONE})

static struct operand evaluate(const struct expression_node *node, struct evaluation *evaluation);

/* What follows a node and its arguments. For the last argument of a call, that is after(call). */
static const struct expression_node *after(const struct expression_node *node)
{
    return node + node->size;
}

static struct operand boolean(bool is_true)
{
    return (struct operand){OPERAND_BOOLEAN, .integer = is_true};
}

static struct operand give_up(struct evaluation *evaluation, const char *problem)
{
    evaluation->problem = problem;
    return NO_VALUE;
}

/* Zero and the empty text are true. */
static bool holds(const struct expression_node *node, struct evaluation *evaluation)
{
    const struct operand value = evaluate(node, evaluation);
    return value.type == OPERAND_BOOLEAN ? value.integer : value.type != OPERAND_NONE;
}

static struct operand choose(const struct expression_node *call, struct evaluation *evaluation)
{
    const struct expression_node *then = after(call + 1);
    const struct expression_node *chosen = holds(call + 1, evaluation) ? then : after(then);
    return chosen < after(call) ? evaluate(chosen, evaluation) : NO_VALUE;
}

static struct operand choose_case(const struct expression_node *call, struct evaluation *evaluation)
{
    const struct operand value = evaluate(call + 1, evaluation);
    for (const struct expression_node *key = after(call + 1); key < after(call);
         key = after(after(key))) {
        const struct operand candidate = evaluate(key, evaluation);
        if (after(key) == after(call))
            return candidate; /* the default */
        if (operand_equal(&value, &candidate))
            return evaluate(after(key), evaluation);
    }
    return NO_VALUE;
}

static bool any_is(bool truth, const struct expression_node *call, struct evaluation *evaluation)
{
    for (const struct expression_node *argument = call + 1; argument < after(call);
         argument = after(argument))
        if (holds(argument, evaluation) == truth)
            return true;
    return false;
}

static struct operand compare_with_first(const struct expression_node *call,
                                         struct evaluation *evaluation)
{
    const struct operand first = evaluate(call + 1, evaluation);
    for (const struct expression_node *other = after(call + 1); other < after(call);
         other = after(other)) {
        const struct operand value = evaluate(other, evaluation);
        if (operand_equal(&first, &value) != (call->operation == OPERATION_SAME))
            return boolean(false);
    }
    return boolean(true);
}

static struct operand join(const struct expression_node *call, struct evaluation *evaluation)
{
    struct buffer joined = {0};
    for (const struct expression_node *part = call + 1; part < after(call); part = after(part)) {
        const struct operand value = evaluate(part, evaluation);
        operand_render(&value, &joined);
        if (joined.length > MAX_TEXT_BYTES) {
            buffer_clear(&joined);
            return give_up(evaluation,
                           "`str-cat` passed the limit of " SPELT(MAX_TEXT_BYTES) " bytes");
        }
    }
    return text_operand(evaluation_keep(evaluation, &joined));
}

static bool is_in_order(enum operation operation, const struct operand *a, const struct operand *b)
{
    const int order = a->type == OPERAND_INTEGER && b->type == OPERAND_INTEGER
                          ? COMPARE(a->integer, b->integer)
                          : COMPARE(operand_real(a), operand_real(b));
    return operation == OPERATION_EQUAL     ? order == 0
           : operation == OPERATION_UNEQUAL ? order != 0
           : operation == OPERATION_LESS    ? order < 0
           : operation == OPERATION_AT_MOST ? order <= 0
           : operation == OPERATION_GREATER ? order > 0
                                            : order >= 0;
}

/* They wrap, since an argument is as likely to be unsigned as signed. */
static int64_t combine_integers(enum operation operation, int64_t a, int64_t b)
{
    if (operation == OPERATION_QUOTIENT)
        return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    if (operation == OPERATION_REMAINDER)
        return b == -1 ? 0 : a % b;
    return (int64_t)(operation == OPERATION_ADD        ? (uint64_t)a + (uint64_t)b
                     : operation == OPERATION_SUBTRACT ? (uint64_t)a - (uint64_t)b
                                                       : (uint64_t)a * (uint64_t)b);
}

static struct operand combine(enum operation operation, const struct operand *a,
                              const struct operand *b, struct evaluation *evaluation)
{
    const double x = operand_real(a), y = operand_real(b);
    if (operation >= OPERATION_DIVIDE && y == 0)
        return give_up(evaluation, "it divides by zero");
    if (a->type == OPERAND_INTEGER && b->type == OPERAND_INTEGER && operation != OPERATION_DIVIDE)
        return integer_operand(combine_integers(operation, a->integer, b->integer));
    const double result = operation == OPERATION_ADD        ? x + y
                          : operation == OPERATION_SUBTRACT ? x - y
                          : operation == OPERATION_MULTIPLY ? x * y
                          : operation == OPERATION_DIVIDE   ? x / y
                          : operation == OPERATION_QUOTIENT ? trunc(x / y)
                                                            : fmod(x, y);
    return isfinite(result) ? (struct operand){OPERAND_REAL, .real = result}
                            : give_up(evaluation, "a number overflows");
}

static struct operand evaluate_number(const struct expression_node *node,
                                      struct evaluation *evaluation)
{
    const struct operand value = evaluate(node, evaluation);
    return value.type == OPERAND_NONE || operand_is_number(&value)
               ? value
               : give_up(evaluation, "it calculates with something that is not a number");
}

static struct operand calculate(const struct expression_node *call, struct evaluation *evaluation)
{
    const bool is_comparison = call->operation < OPERATION_ADD;
    struct operand left = evaluate_number(call + 1, evaluation);
    for (const struct expression_node *next = after(call + 1); next < after(call);
         next = after(next)) {
        const struct operand right = evaluate_number(next, evaluation);
        if (left.type == OPERAND_NONE || right.type == OPERAND_NONE)
            return NO_VALUE;
        if (is_comparison && !is_in_order(call->operation, &left, &right))
            return boolean(false);
        left = is_comparison ? right : combine(call->operation, &left, &right, evaluation);
    }
    return is_comparison ? boolean(true) : left;
}

static struct operand evaluate(const struct expression_node *node, struct evaluation *evaluation)
{
    switch (node->operation) {
    case OPERATION_CONSTANT:
        return node->constant;
    case OPERATION_VARIABLE:
        return evaluation->bindings[node->variable];
    case OPERATION_UNKNOWN:
        return NO_VALUE;
    case OPERATION_IF:
        return choose(node, evaluation);
    case OPERATION_SWITCH:
        return choose_case(node, evaluation);
    case OPERATION_AND:
        return boolean(!any_is(false, node, evaluation));
    case OPERATION_OR:
        return boolean(any_is(true, node, evaluation));
    case OPERATION_NOT:
        return boolean(!holds(node + 1, evaluation));
    case OPERATION_SAME:
    case OPERATION_DIFFERENT:
        return compare_with_first(node, evaluation);
    case OPERATION_JOIN:
        return join(node, evaluation);
    default:
        return calculate(node, evaluation);
    }
}

struct operand expression_evaluate(const struct expression *expression,
                                   struct evaluation *evaluation)
{
    evaluation->problem = NULL;
    /* An unknown part would pass for FALSE or for the empty text, and give a wrong answer. */
    if (!expression->nodes.count || error_is_set(&expression->doubt))
        return NO_VALUE;
    return evaluate(expression->nodes.items, evaluation);
}

struct text evaluation_keep(struct evaluation *evaluation, struct buffer *buffer)
{
    const struct text text = buffer_text(buffer);
    ARRAY_PUSH(&evaluation->texts, buffer->data);
    *buffer = (struct buffer){0};
    return text;
}

void evaluation_clear(struct evaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->texts.count; i++)
        free(evaluation->texts.items[i]);
    ARRAY_CLEAR(&evaluation->texts);
}
