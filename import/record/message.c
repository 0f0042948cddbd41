#include "import/record/message.h"

#include "core/base/arith.h"
#include "core/base/hash.h"
#include "import/kdebug/record.h"
#include "import/record/kernel.h"

void message_add_records(const struct recorder_message *message, uint64_t tick, struct buffer *out)
{
    struct text rest = message->bytes;
    struct kernel_record record = {tick, {rest.length}, .debugid = message->event | FUNCTION_START};
    memcpy(record.args + 1, message->numbers, sizeof message->numbers);
    while (rest.length) {
        buffer_add(out, KEY_OF(record));
        const size_t length = MIN(rest.length, sizeof record.args);
        record = (struct kernel_record){tick, .debugid = message->event};
        memcpy(record.args, rest.data, length);
        rest = text_skip(rest, length);
    }
    record.debugid |= FUNCTION_END;
    buffer_add(out, KEY_OF(record));
}
