#include "import/record/preamble.h"

#include "core/base/arith.h"
#include "core/base/hash.h"
#include "import/kdebug/layout.h"
#include "import/kdebug/recorder_events.h"

struct version_2_header {
    uint32_t magic, thread_count;
    uint64_t seconds;
    uint32_t microseconds, is_64_bit;
    uint64_t ticks_per_second;
    char unused[256];
};

_Static_assert(sizeof(struct version_2_header) == VERSION_2_HEADER_BYTES, "it has no padding");

void preamble_add_header(const struct preamble *preamble, struct timespec date, struct buffer *out)
{
    const struct version_2_header header = {
        .magic = MAGIC_VERSION_2,
        .thread_count = (uint32_t)preamble->threads.count,
        .seconds = (uint64_t)date.tv_sec,
        .microseconds = (uint32_t)(date.tv_nsec / NS_PER_US),
        .is_64_bit = true,
        .ticks_per_second = preamble->kernel->ticks_per_second(preamble->kernel->context),
    };
    buffer_add(out, KEY_OF(header));
    ARRAY_EACH (const struct kernel_thread, thread, &preamble->threads)
        buffer_add(out, KEY_OF(*thread));
    while (out->length % PAGE_BYTES)
        buffer_add_char(out, 0);
}

bool preamble_begins(struct text head)
{
    struct version_2_header header;
    struct kernel_record first;
    if (head.length < sizeof header)
        return false;
    memcpy(&header, head.data, sizeof header);
    const size_t list_end = sizeof header + header.thread_count * sizeof(struct kernel_thread);
    head = text_skip(head, (list_end + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
    if (header.magic != MAGIC_VERSION_2 || head.length < sizeof first)
        return false;
    memcpy(&first, head.data, sizeof first);
    return first.debugid == EVENT_HEARTBEAT;
}

static struct text process_name_of(const struct kernel_thread *thread)
{
    return (struct text){thread->process_name,
                         strnlen(thread->process_name, sizeof thread->process_name)};
}

/* Puts what fits into the arguments from `first` on, and returns the rest. */
static struct text fill_arguments(struct kernel_record *record, size_t first, struct text text)
{
    const size_t room = (ARGUMENT_COUNT - first) * sizeof *record->args;
    const size_t length = MIN(text.length, room);
    memset(record->args + first, 0, room);
    if (length)
        memcpy(record->args + first, text.data, length);
    return text_skip(text, length);
}

/* As many records as the text takes. */
static void add_text(struct kernel_record record, struct text text, struct buffer *out)
{
    const uint32_t event = record.debugid;
    bool is_first = true;
    do {
        text = fill_arguments(&record, 0, text);
        record.debugid = event | (is_first ? FUNCTION_START : 0) | (text.length ? 0 : FUNCTION_END);
        buffer_add(out, KEY_OF(record));
        is_first = false;
    } while (text.length);
}

static void add_process(const struct preamble *preamble, uint32_t event, uint64_t tid, int pid,
                        struct text name, struct buffer *out)
{
    struct kernel_record record = {preamble->tick, {(uint64_t)pid}, tid, event};
    fill_arguments(&record, 1, name);
    buffer_add(out, KEY_OF(record));
}

void preamble_add_threads(const struct preamble *preamble, struct buffer *out)
{
    ARRAY_EACH (const struct kernel_thread, thread, &preamble->threads)
        if (thread->pid > 0)
            add_process(preamble, EVENT_LISTED_THREAD, thread->tid, kernel_thread_pid(thread),
                        process_name_of(thread), out);
}

void preamble_add_thread_names(const struct preamble *preamble, struct buffer *out)
{
    const struct kernel *kernel = preamble->kernel;
    ARRAY_EACH (const struct kernel_thread, thread, &preamble->threads) {
        char name[THREAD_NAME_BYTES];
        if (!kernel->thread_name(kernel->context, kernel_thread_pid(thread), thread->tid, name) &&
            *name)
            add_text(
                (struct kernel_record){preamble->tick, {0}, thread->tid, EVENT_LISTED_THREAD_NAME},
                (struct text){name, strnlen(name, sizeof name)}, out);
    }
}

static const struct kernel_thread *any_thread_of(const struct preamble *preamble, int pid)
{
    ARRAY_EACH (const struct kernel_thread, thread, &preamble->threads)
        if (kernel_thread_pid(thread) == pid)
            return thread;
    return NULL;
}

void preamble_add_target(const struct preamble *preamble, int pid, const char *program,
                         struct buffer *out)
{
    const struct kernel_thread *thread = any_thread_of(preamble, pid);
    const struct text name = program  ? text_basename(text_of(program))
                             : thread ? process_name_of(thread)
                                      : NO_TEXT;
    add_process(preamble, EVENT_TARGET, 0, pid, name, out);
}
