#include "import/common/java_inlining.h"

#include "core/base/alloc.h"
#include "import/common/slices.h"

/* Other languages have arrows within one name: "Ptr::operator->()", "f(Swift.Int)->Swift.Int",
 * "decltype(a.b->c.d)", "Cart->total". None of those has a class and a method on each side. */
static bool is_java_method(struct text name)
{
    int open_count = 0;
    for (size_t i = 0; i < name.length; i++) {
        const struct text rest = text_skip(name, i);
        if (text_starts_with(rest, "<init>") || text_starts_with(rest, "<clinit>"))
            i += rest.data[1] == 'i' ? strlen("init>") : strlen("clinit>");
        else if (is_blank(rest.data[0]) || rest.data[0] == '<' || rest.data[0] == '>')
            return false;
        open_count += (rest.data[0] == '(') - (rest.data[0] == ')');
    }
    return (has_byte(name, '.') || text_contains(name, TEXT("::"))) && !open_count &&
           name.data[0] != '(' && !text_ends_with(name, ")") && !text_ends_with(name, "::operator");
}

frame_id write_frame_unfolding_java(struct writer *writer, struct frame frame)
{
    if (!has_byte(frame.raw_symbol, '>'))
        return writer_frame(writer, &frame);
    ARRAY(struct inlined_call) calls = {0};
    const struct text symbol = frame.raw_symbol;
    bool is_java = true;
    for (size_t start = 0, end = 0; is_java && end <= symbol.length; end++) {
        if (end < symbol.length && !text_starts_with(text_skip(symbol, end), "->"))
            continue;
        const struct text method = {symbol.data + start, end - start};
        is_java = is_java_method(method);
        ARRAY_PUSH(&calls, (struct inlined_call){method});
        start = end + strlen("->");
    }
    if (is_java && calls.count > 1) {
        /* A line is that of the instruction, and so of the innermost method. */
        calls.items[calls.count - 1].file = frame.file;
        calls.items[calls.count - 1].line = frame.line;
        frame.raw_symbol = calls.items[0].raw_symbol;
        frame.file = NO_TEXT;
        frame.line = 0;
        frame.inlined = calls.items + 1;
        frame.inlined_count = calls.count - 1;
    }
    const frame_id id = writer_frame(writer, &frame);
    ARRAY_CLEAR(&calls);
    return id;
}
