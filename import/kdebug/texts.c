/* Strings, paths and thread names are cut into records: the first has START, and the last END.
 * Other records can come between the pieces, so they are put together for each thread. */
#include "import/kdebug/machine.h"

#define MAX_ASSEMBLED_BYTES 4096 /* the kernel's own limit is 1040 */

/* Text that fills the arguments has no NUL. */
struct text text_of_args(const struct record *record, size_t first, char bytes[static 32])
{
    size_t length = 0;
    for (size_t i = first; i < ARGUMENT_COUNT; i++)
        for (uint64_t word = record->args[i]; word & 0xFF; word >>= 8)
            bytes[length++] = (char)(word & 0xFF);
    return (struct text){bytes, length};
}

struct text texts_assemble(struct machine *machine, enum text_type type,
                           const struct record *record)
{
    /* In the first record, a string has its debugid and its id in front, and a path its vnode. */
    static const size_t leading_args[TEXT_TYPE_COUNT] = {[TEXT_STRING] = 2, [TEXT_PATH] = 1};
    struct partial_text *partial = &machine->thread->texts[type];
    const uint32_t function = debugid_function(record->debugid);
    const bool is_first = function & FUNCTION_START;
    if (is_first) {
        partial->is_begun = true;
        partial->id = record->args[1];
        buffer_truncate(&partial->text, 0);
    }
    if (!partial->is_begun)
        return NO_TEXT;

    char bytes[32];
    if (partial->text.length < MAX_ASSEMBLED_BYTES)
        buffer_add(&partial->text, text_of_args(record, is_first ? leading_args[type] : 0, bytes));
    else
        writer_warn(machine->writer, "kdebug-text-too-long", "text was cut to about %d bytes",
                    MAX_ASSEMBLED_BYTES);
    if (!(function & FUNCTION_END))
        return NO_TEXT;
    partial->is_begun = false;
    return buffer_text(&partial->text);
}

void texts_read_string(struct machine *machine, const struct record *record)
{
    const struct text text = texts_assemble(machine, TEXT_STRING, record);
    if (!text.data)
        return;
    const uint64_t id = machine->thread->texts[TEXT_STRING].id;
    string_table_set(&machine->strings, id, text, machine->writer);
    if (machine->observer.see_string)
        machine->observer.see_string(machine->observer.context, id, text);
}

void texts_forget(struct thread *thread)
{
    for (size_t i = 0; i < TEXT_TYPE_COUNT; i++) {
        thread->texts[i].is_begun = false;
        buffer_clear(&thread->texts[i].text);
    }
}
