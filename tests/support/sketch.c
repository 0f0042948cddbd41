#include "tests/support/sketch.h"

static string_id name_of(struct writer *writer, const char *name)
{
    return writer_name(writer, text_of(name));
}

struct writer *sketch_begin(const char *path)
{
    struct writer *writer = begin_database(path);
    writer_set_weight_unit(writer, UNIT_NS);
    return writer;
}

owner_id sketch_thread(struct writer *writer, int64_t pid, int64_t tid, const char *name)
{
    const owner_id thread = writer_thread(writer, pid, tid);
    writer_name_owner(writer, thread, text_of(name), NAME_RECORDED);
    writer_name_owner(writer, writer_process(writer, pid),
                      text_of(label_printf("App%d", (int)pid).text), NAME_RECORDED);
    return thread;
}

/* Takes a name off the front, with the mark that ends it. */
static struct text take_name(const char **frames, bool *is_system, bool *has_inlined)
{
    const struct text word = {*frames, strcspn(*frames, ";|")};
    *is_system = text_starts_with(word, "sys`");
    *has_inlined = word.data[word.length] == '|';
    *frames += word.length + (word.data[word.length] != '\0');
    return text_skip(word, *is_system ? strlen("sys`") : 0);
}

stack_id sketch_stack(struct writer *writer, const char *frames)
{
    stack_id stack = 0;
    while (*frames) {
        bool is_system, has_inlined;
        struct inlined_call calls[8];
        struct frame frame = {take_name(&frames, &is_system, &has_inlined), .inlined = calls};
        frame.image =
            writer_image(writer, &(struct image){text_of(is_system ? "/usr/lib/sys" : "/App")});
        while (has_inlined && frame.inlined_count < COUNT_OF(calls)) {
            const struct text name = take_name(&frames, &is_system, &has_inlined);
            calls[frame.inlined_count++] =
                (struct inlined_call){name, text_of(is_system ? "/usr/include/sys.h" : "app.h")};
        }
        stack = writer_stack_push(writer, stack, writer_frame(writer, &frame));
    }
    return stack;
}

void sketch_samples(struct writer *writer, owner_id thread, enum state state, int64_t start_ns,
                    int count, const char *frames)
{
    struct sample sample = {start_ns, thread, NO_CPU, state, MS, sketch_stack(writer, frames)};
    for (; count--; sample.time_ns += MS)
        writer_add_sample(writer, &sample);
}

static struct interval interval_of(owner_id thread, string_id name, struct range range)
{
    return (struct interval){range.start_ns, range_length(range), .name = name, .owner = thread,
                             .cpu = NO_CPU};
}

void sketch_state(struct writer *writer, owner_id thread, enum state state, struct range range,
                  owner_id waker)
{
    const struct interval_kind kind = {name_of(writer, "thread-state"), 0, PLACE_THREAD_STATE};
    struct interval interval = interval_of(thread, state, range);
    interval.waker = waker;
    writer_add_interval(writer, &kind, &interval);
}

void sketch_system_call(struct writer *writer, owner_id thread, const char *name,
                        struct range range, const char *frames)
{
    const struct interval_kind kind = {name_of(writer, "syscall"), 0, PLACE_IN_THREAD};
    struct interval interval = interval_of(thread, name_of(writer, name), range);
    interval.stack = sketch_stack(writer, frames);
    writer_add_interval(writer, &kind, &interval);
}

void sketch_signpost(struct writer *writer, owner_id thread, const char *category, const char *name,
                     struct range range)
{
    const bool is_open = range.end_ns == NO_TIME;
    const struct signpost signpost = {
        .start_ns = range.start_ns,
        .duration_ns = is_open ? NO_DURATION : range_length(range),
        .is_open = is_open,
        .name = name_of(writer, name),
        .subsystem = name_of(writer, "app"),
        .category = name_of(writer, category),
        .owner = thread,
    };
    writer_add_signpost(writer, &signpost);
}
