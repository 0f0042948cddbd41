#include "import/text/perf_chain.h"

#include "import/text/perf_syntax.h"

/* perf's own default is 127. */
#define MAX_FRAMES 8192

/* Past this, the known lines are forgotten and learnt anew. */
#define MAX_KNOWN_BYTES ((size_t)24 << 20)

struct known_frame {
    frame_id id; /* 0 until a stack needs it, and so is the rest */
    image_id image;
    uint64_t address;
    string_id system_call;
};

/* A key is a frame's line, and perhaps a newline and its source line. */
static bool read_key(struct text key, struct perf_frame *frame)
{
    struct text first;
    if (!perf_take_until(&key, TEXT("\n"), &first))
        return perf_read_frame(key, frame);
    return perf_read_frame(first, frame) && perf_read_source_line(key, frame);
}

/* The key's number, or 0 if it cannot be read. */
static uint32_t learn(struct perf_chain *chain, struct text key)
{
    const uint32_t number = interner_find(&chain->lines, key);
    struct perf_frame frame;
    if (number || key.length > MAX_TEXT_BYTES || !read_key(key, &frame))
        return number;
    ARRAY_PUSH(&chain->frames, (struct known_frame){0});
    return interner_add(&chain->lines, key, NULL);
}

bool perf_chain_add_frame(struct perf_chain *chain, struct text line)
{
    if (chain->links.count == MAX_FRAMES) {
        const bool is_frame = perf_read_frame(line, &(struct perf_frame){0});
        chain->is_cut |= is_frame;
        return is_frame;
    }
    const uint32_t number = learn(chain, line);
    if (number)
        ARRAY_PUSH(&chain->links, number);
    return number != 0;
}

bool perf_chain_add_source_line(struct perf_chain *chain, struct text line)
{
    if (!chain->links.count || !perf_read_source_line(line, &(struct perf_frame){0}))
        return false;
    uint32_t *last = &chain->links.items[chain->links.count - 1];
    const struct text frame_line = interner_key(&chain->lines, *last);
    if (memchr(frame_line.data, '\n', frame_line.length))
        return chain->is_cut;
    buffer_truncate(&chain->key, 0);
    buffer_add(&chain->key, frame_line);
    buffer_add_char(&chain->key, '\n');
    buffer_add(&chain->key, line);
    const uint32_t number = learn(chain, buffer_text(&chain->key));
    if (number)
        *last = number;
    return number != 0;
}

static string_id system_call_of(struct writer *writer, struct text symbol)
{
    static const char *const prefixes[] = {"__x64_sys_",   "__arm64_sys_", "__ia32_sys_",
                                           "__riscv_sys_", "__s390x_sys_", "__se_sys_",
                                           "__do_sys_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(symbol, prefixes[i]))
            return writer_name(writer, text_skip(symbol, strlen(prefixes[i])));
    return 0;
}

/* perf prints "(inlined)" in place of the image, which is that of the function around it. */
static struct known_frame write_frame(struct writer *writer, struct text key,
                                      const struct known_frame *caller)
{
    struct perf_frame read;
    read_key(key, &read);
    struct frame frame = {
        .raw_symbol = read.symbol, .address = read.address, .file = read.file, .line = read.line};
    if (read.image.length)
        frame.image = writer_image(writer, &(struct image){.path = read.image});
    else if (read.is_inlined && read.address == caller->address)
        frame.image = caller->image;
    const frame_id id = writer_frame(writer, &frame);
    return (struct known_frame){id, frame.image, read.address, system_call_of(writer, read.symbol)};
}

struct perf_stack perf_chain_take(struct perf_chain *chain)
{
    struct perf_stack stack = {0};
    const struct known_frame *caller = &(struct known_frame){0};
    while (chain->links.count) {
        const uint32_t number = chain->links.items[--chain->links.count];
        struct known_frame *frame = &chain->frames.items[number - 1];
        if (!frame->id)
            *frame = write_frame(chain->writer, interner_key(&chain->lines, number), caller);
        stack.id = writer_stack_push(chain->writer, stack.id, frame->id);
        if (frame->system_call)
            stack.system_call = frame->system_call;
        caller = frame;
    }
    if (chain->is_cut)
        writer_warn(chain->writer, "perf-stack-too-deep",
                    "stacks lost their callers beyond the limit of %d frames", MAX_FRAMES);
    chain->is_cut = false;
    if (chain->lines.bytes.length > MAX_KNOWN_BYTES) {
        interner_clear(&chain->lines);
        chain->frames.count = 0;
    }
    return stack;
}

void perf_chain_clear(struct perf_chain *chain)
{
    ARRAY_CLEAR(&chain->links);
    interner_clear(&chain->lines);
    ARRAY_CLEAR(&chain->frames);
    buffer_clear(&chain->key);
}
