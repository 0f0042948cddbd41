/* How a cell reads. */
#include "import/instruments/tables/mapping.h"

#include <inttypes.h>

enum notation cell_notation(enum cell_type type)
{
    static const enum notation notations[] = {
        [CELL_PERCENT] = NOTATION_PERCENT,   [CELL_HEX] = NOTATION_HEX,
        [CELL_TIME] = NOTATION_TIME,         [CELL_DURATION] = NOTATION_DURATION,
        [CELL_CPU_TIME] = NOTATION_DURATION, [CELL_CORE] = NOTATION_CORE,
        [CELL_BYTES] = NOTATION_BYTES,       [CELL_BYTES_PER_SECOND] = NOTATION_BYTES_PER_SECOND,
        [CELL_DATE] = NOTATION_DATE,
    };
    return notations[type] ? notations[type] : NOTATION_NUMBER;
}

static void add_process(const struct writer *writer, owner_id owner, struct buffer *out)
{
    const struct text name = writer_process_name(writer, owner);
    if (name.length)
        buffer_printf(out, "%.*s (%" PRId64 ")", TEXT_ARGS(name), writer_pid(writer, owner));
    else
        buffer_printf(out, "process %" PRId64, writer_pid(writer, owner));
}

static void add_thread(const struct writer *writer, owner_id thread, struct buffer *out)
{
    const struct text name = writer_owner_name(writer, thread);
    buffer_add(out, name.length ? name : TEXT("thread"));
    buffer_printf(out, " 0x%" PRIx64, (uint64_t)writer_tid(writer, thread));
    if (writer_pid(writer, thread) != NO_PID) {
        buffer_add_string(out, " of ");
        add_process(writer, thread, out);
    }
}

/* Sizes and shares stay exact, since packages read them back out of messages. */
void cell_render(const struct cell *cell, const struct writer *writer, struct buffer *out)
{
    switch (cell->type) {
    case CELL_NULL:
    case CELL_STACK:
        break;
    case CELL_TEXT:
        buffer_add(out, cell->text);
        break;
    case CELL_THREAD:
        add_thread(writer, cell->owner, out);
        break;
    case CELL_PROCESS:
        add_process(writer, cell->owner, out);
        break;
    case CELL_REAL:
    case CELL_PERCENT:
        buffer_add_real(out, cell->real);
        break;
    case CELL_HEX:
    case CELL_TIME:
    case CELL_DURATION:
    case CELL_CPU_TIME:
    case CELL_CORE:
    case CELL_DATE:
        notation_add(out, int_value((int64_t)cell->number), cell_notation(cell->type));
        break;
    default:
        buffer_add_uint(out, cell->number);
    }
}
