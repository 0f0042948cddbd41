#include "import/perf/chain.h"

#include "core/base/arith.h"
#include "import/common/java_inlining.h"
#include "import/common/stack_limit.h"
#include "import/perf/syntax.h"

/* Past this, the known lines are forgotten and learnt anew. */
#define MAX_KNOWN_BYTES ((size_t)32 << 20)

struct known_frame {
    uint32_t key_length;
    uint8_t callee, next_callee; /* enum callee: its own, and that of the next line */
    uint32_t last_caller;        /* the place of the line that came next, and likely will again */

    frame_id id; /* 0 until a stack needs it, and so is the rest */
    uint32_t low_address;
    bool is_marked_inlined, was_outermost;
    string_id system_call;
    bool begins_interrupt, is_named_in_kernel;
    stack_id last_parent, last_stack; /* the last push of this frame, and its result */
};

/* It repeats `next_callee`, so that one line need not wait for the memory of the line before. */
struct known_place {
    uint32_t place; /* or 0 */
    uint8_t next_callee;
};

static struct text key_of(const struct known_frame *frame)
{
    return (struct text){(const char *)(frame + 1), frame->key_length};
}

static struct text key_at(const struct perf_chain *chain, uint32_t place)
{
    return key_of(&chain->known.items[place]);
}

/* A key is a frame's line, and perhaps a newline and its source line. */
static bool read_key(struct text key, struct perf_frame *frame)
{
    struct text first;
    if (!perf_take_until(&key, TEXT("\n"), &first))
        return perf_read_frame(key, frame);
    return perf_read_frame(first, frame) && perf_read_source_line(key, frame);
}

static bool is_kernel(uint64_t address)
{
    return address >> 63;
}

/* The key's place, or 0 if it cannot be read. Keys with one hash merely evict each other. */
static uint32_t learn(struct perf_chain *chain, struct text key, uint8_t callee)
{
    const uint64_t hash = hash_text(key);
    uint32_t place = map_get(&chain->place_of_hash[callee], hash);
    if (place && text_equal(key_at(chain, place), key))
        return place;
    struct perf_frame read;
    if (key.length > MAX_TEXT_BYTES || !read_key(key, &read))
        return 0;
    if (!chain->known.items) {
        ARRAY_RESERVE(&chain->known, MAX_KNOWN_BYTES / sizeof(struct known_frame));
        prefer_large_pages(chain->known.items, MAX_KNOWN_BYTES);
    }
    place = (uint32_t)MAX(chain->known.count, 1);
    ARRAY_RESIZE(&chain->known, place + 2 + (key.length - 1) / sizeof(struct known_frame));
    chain->known.items[place].key_length = (uint32_t)key.length;
    chain->known.items[place].callee = callee;
    chain->known.items[place].next_callee = read.is_inlined           ? callee
                                            : is_kernel(read.address) ? CALLEE_KERNEL
                                                                      : CALLEE_USER;
    memcpy(&chain->known.items[place + 1], key.data, key.length);
    map_put(&chain->place_of_hash[callee], hash, place);
    return place;
}

static struct known_place place_at(const struct perf_chain *chain, uint32_t place)
{
    return (struct known_place){place, place ? chain->known.items[place].next_callee : 0};
}

static struct known_place find_by_id(struct perf_chain *chain, struct text line, uint32_t text_id,
                                     uint8_t callee)
{
    const size_t position = (size_t)text_id * CALLEE_LIMIT + callee;
    if (position >= chain->place_of_id.count)
        ARRAY_RESIZE(&chain->place_of_id, position + CALLEE_LIMIT);
    struct known_place *known = &chain->place_of_id.items[position];
    if (!known->place)
        *known = place_at(chain, learn(chain, line, callee));
    else
        __builtin_prefetch(&chain->known.items[known->place]);
    return *known;
}

/* Lines from a pipe have no id, so the guess that lines_ahead.c makes for a file is made here. It
 * saves 3.5% of an import's instructions. */
static struct known_place find_by_text(struct perf_chain *chain, struct text line, uint8_t callee)
{
    const uint32_t last = chain->links.count ? chain->links.items[chain->links.count - 1] : 0;
    uint32_t place = last ? chain->known.items[last].last_caller : 0;
    if (!place || !text_equal(key_at(chain, place), line))
        place = learn(chain, line, callee);
    if (last && place)
        chain->known.items[last].last_caller = place;
    return place_at(chain, place);
}

bool perf_chain_add_frame(struct perf_chain *chain, struct text line, uint32_t text_id)
{
    if (chain->links.count == MAX_STACK_DEPTH) {
        const bool is_frame = perf_read_frame(line, &(struct perf_frame){0});
        if (is_frame && !chain->is_cut)
            chain->is_cut = !stack_has_room(chain->writer, chain->links.count);
        return is_frame;
    }
    const uint8_t callee = chain->links.count ? chain->next_callee : CALLEE_NONE;
    const struct known_place found =
        text_id ? find_by_id(chain, line, text_id, callee) : find_by_text(chain, line, callee);
    if (!found.place)
        return false;
    ARRAY_PUSH(&chain->links, found.place);
    chain->next_callee = found.next_callee;
    return true;
}

bool perf_chain_add_source_line(struct perf_chain *chain, struct text line)
{
    if (!chain->links.count || !perf_read_source_line(line, &(struct perf_frame){0}))
        return false;
    uint32_t *last = &chain->links.items[chain->links.count - 1];
    const struct text frame_line = key_at(chain, *last);
    if (memchr(frame_line.data, '\n', frame_line.length))
        return chain->is_cut;
    buffer_set(&chain->key, frame_line);
    buffer_add_char(&chain->key, '\n');
    buffer_add(&chain->key, line);
    const uint32_t place = learn(chain, buffer_text(&chain->key), chain->known.items[*last].callee);
    if (place) {
        *last = place;
        chain->next_callee = chain->known.items[place].next_callee;
    }
    return place != 0;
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

/* The entries of x86, Arm and RISC-V kernels, and what runs timers. A soft interrupt is not enough:
 * a sender delivers its own packets over loopback in one. */
static bool begins_interrupt(struct text symbol)
{
    static const char *const prefixes[] = {
        "asm_sysvec_",       "asm_common_interrupt", "common_interrupt", "apic_timer_interrupt",
        "ret_from_intr",     "el0_interrupt",        "el1_interrupt",    "el0_irq",
        "el1_irq",           "gic_handle_irq",       "handle_riscv_irq", "handle_irq_event",
        "hrtimer_interrupt", "hrtimer_wakeup",       "call_timer_fn",    "irq_exit"};
    return TEXT_STARTS_WITH_ANY(symbol, prefixes);
}

static void write_frame(struct perf_chain *chain, struct known_frame *known)
{
    struct writer *writer = chain->writer;
    struct perf_frame read;
    read_key(key_of(known), &read);
    const bool is_return = known->callee == (is_kernel(read.address) ? CALLEE_KERNEL : CALLEE_USER);
    struct frame frame = {.raw_symbol = read.symbol,
                          .address = read.address,
                          .file = read.file,
                          .line = read.line,
                          .pc_kind = is_return ? PC_RETURN : PC_EXACT};
    if (read.image.length)
        perf_images_place(&chain->images, writer, &read, &frame);
    else if (known->was_outermost)
        perf_images_recover(&chain->images, writer, &read, &frame);
    known->id = write_frame_unfolding_java(writer, frame);
    known->low_address = (uint32_t)read.address;
    known->is_marked_inlined = read.is_inlined;
    known->system_call = system_call_of(writer, read.symbol);
    known->is_named_in_kernel = is_kernel(read.address) && read.symbol.length;
    known->begins_interrupt = known->is_named_in_kernel && begins_interrupt(read.symbol);
}

/* The outermost frame that is left. */
static struct known_frame *next_frame(struct perf_chain *chain)
{
    const uint32_t place = chain->links.items[chain->links.count - 1];
    if (!chain->known.items[place].id)
        write_frame(chain, &chain->known.items[place]);
    return &chain->known.items[place];
}

/* perf also marks a real function as inlined, if its symbol and its debug information name it
 * differently. So the outermost at an address is real, and where it comes again, it has recursed.
 */
static bool next_is_inlined_in(struct perf_chain *chain, const struct known_frame *host)
{
    const struct known_frame *next = chain->links.count ? next_frame(chain) : NULL;
    return next && next->is_marked_inlined && next->low_address == host->low_address &&
           !text_equal(key_of(next), key_of(host));
}

static struct known_frame *take_frame(struct perf_chain *chain, struct perf_stack *stack)
{
    struct known_frame *frame = next_frame(chain);
    chain->links.count--;
    if (frame->system_call)
        stack->system_call = frame->system_call;
    stack->is_in_interrupt |= frame->begins_interrupt;
    stack->names_kernel |= frame->is_named_in_kernel;
    return frame;
}

static frame_id take_inlined(struct perf_chain *chain, const struct known_frame *host,
                             struct perf_stack *stack)
{
    chain->joined.count = 0;
    ARRAY_PUSH(&chain->joined, host->id);
    while (next_is_inlined_in(chain, host)) {
        const frame_id inlined = take_frame(chain, stack)->id;
        ARRAY_PUSH(&chain->joined, inlined);
    }
    return writer_join_frames(chain->writer, chain->joined.items, chain->joined.count);
}

static void forget_lines(struct perf_chain *chain)
{
    for (size_t i = 0; i < CALLEE_LIMIT; i++)
        map_clear(&chain->place_of_hash[i]);
    ARRAY_CLEAR(&chain->place_of_id);
    chain->known.count = 0;
}

struct perf_stack perf_chain_take(struct perf_chain *chain)
{
    struct perf_stack stack = {.has_callers = chain->links.count > 1};
    while (chain->links.count) {
        struct known_frame *frame = take_frame(chain, &stack);
        if (frame->is_marked_inlined && !frame->was_outermost) {
            frame->was_outermost = true; /* so there is no host to give it an image */
            write_frame(chain, frame);
        }
        if (next_is_inlined_in(chain, frame)) {
            stack.id =
                writer_stack_push(chain->writer, stack.id, take_inlined(chain, frame, &stack));
            continue;
        }
        if (!frame->last_stack || frame->last_parent != stack.id) {
            frame->last_parent = stack.id;
            frame->last_stack = writer_stack_push(chain->writer, stack.id, frame->id);
        }
        stack.id = frame->last_stack;
    }
    chain->is_cut = false;
    if (chain->known.count > MAX_KNOWN_BYTES / sizeof(struct known_frame))
        forget_lines(chain);
    return stack;
}

void perf_chain_clear(struct perf_chain *chain)
{
    ARRAY_CLEAR(&chain->links);
    forget_lines(chain);
    ARRAY_CLEAR(&chain->known);
    ARRAY_CLEAR(&chain->joined);
    buffer_clear(&chain->key);
    perf_images_clear(&chain->images);
}
