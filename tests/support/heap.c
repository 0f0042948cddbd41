#include "tests/support/heap.h"

#include <stdio.h>

#define NONE UINT32_MAX
#define EVENT_BYTES 56

static uint32_t add_event(struct heap *heap, uint32_t previous, struct heap_event event)
{
    const uint32_t id = (uint32_t)heap->events.count;
    event.next = NONE;
    event.creator = event.creator == NONE ? id : event.creator;
    if (previous != NONE)
        heap->events.items[previous].next = id;
    ARRAY_PUSH(&heap->events, event);
    return id;
}

uint32_t heap_allocate(struct heap *heap, int64_t time_ns, enum heap_category category,
                       int32_t size_bytes, int backtrace)
{
    return add_event(heap, NONE,
                     (struct heap_event){time_ns, size_bytes, NONE, NONE, NONE, (uint8_t)category,
                                         (uint8_t)backtrace});
}

/* An event of the same block that changes nothing. */
static struct heap_event sequel(const struct heap *heap, int64_t time_ns, uint32_t previous)
{
    const struct heap_event *last = &heap->events.items[previous];
    return (struct heap_event){time_ns,        0, NONE, last->creator, NONE, last->category,
                               last->backtrace};
}

uint32_t heap_retain(struct heap *heap, int64_t time_ns, uint32_t previous)
{
    return add_event(heap, previous, sequel(heap, time_ns, previous));
}

uint32_t heap_reallocate(struct heap *heap, int64_t time_ns, uint32_t previous, int32_t size_bytes)
{
    struct heap_event event = sequel(heap, time_ns, previous);
    event.size_bytes = size_bytes;
    event.ended = event.creator;
    event.creator = NONE;
    return add_event(heap, previous, event);
}

uint32_t heap_free(struct heap *heap, int64_t time_ns, uint32_t previous)
{
    struct heap_event event = sequel(heap, time_ns, previous);
    event.size_bytes = -heap->events.items[event.creator].size_bytes;
    event.ended = event.creator;
    return add_event(heap, previous, event);
}

void heap_churn(struct heap *heap, struct rng *rng, size_t count, int64_t step_ns,
                int create_percent)
{
    ARRAY(uint32_t) live = {0};
    int64_t time_ns = heap->events.count ? heap->events.items[heap->events.count - 1].time_ns : 0;
    while (count--) {
        const int32_t size_bytes = 16 * (1 + (int32_t)rng_below(rng, 256));
        time_ns += 1 + rng_below(rng, 2 * step_ns);
        if (!live.count || rng_below(rng, 100) < create_percent) {
            const int64_t category = HEAP_SMALL + rng_below(rng, HEAP_CATEGORY_LIMIT - HEAP_SMALL);
            ARRAY_PUSH(&live, heap_allocate(heap, time_ns, (enum heap_category)category, size_bytes,
                                            (int)rng_below(rng, 3)));
            continue;
        }
        uint32_t *block = &live.items[rng_below(rng, (int64_t)live.count)];
        const int64_t fate = rng_below(rng, 10);
        if (fate == 0) {
            *block = heap_retain(heap, time_ns, *block);
        } else if (fate == 1) {
            *block = heap_reallocate(heap, time_ns, *block, size_bytes);
        } else {
            heap_free(heap, time_ns, *block);
            *block = live.items[--live.count];
        }
    }
    ARRAY_CLEAR(&live);
}

struct sums {
    int64_t total_bytes, net_bytes, total_count, net_count;
};

static bool has_vm(const struct heap *heap)
{
    return heap->run_version != 6;
}

static void count_block(const struct heap *heap, struct sums *sums, uint32_t creator, int64_t sign)
{
    const struct heap_event *block = &heap->events.items[creator];
    const bool is_vm = block->category == HEAP_STACK || block->category == HEAP_ZONE;
    const bool is_in[] = {block->category != HEAP_ZONE, !is_vm, block->category == HEAP_STACK,
                          is_vm};
    for (int i = 0; i <= 4; i++) {
        if (i < 4 && !(has_vm(heap) ? is_in[i] : i == 0))
            continue;
        struct sums *sum = &sums[i < 4 ? i : block->category];
        sum->net_bytes += sign * block->size_bytes;
        sum->net_count += sign;
        sum->total_bytes += sign > 0 ? block->size_bytes : 0;
        sum->total_count += sign > 0;
    }
}

/* Sums the events from `first` that come before `end_ns`, and returns the next. */
static uint32_t sum_events(const struct heap *heap, uint32_t first, int64_t end_ns,
                           struct sums *sums)
{
    uint32_t id = first;
    for (; id < heap->events.count && heap->events.items[id].time_ns < end_ns; id++) {
        if (heap->events.items[id].ended != NONE)
            count_block(heap, sums, heap->events.items[id].ended, -1);
        if (heap->events.items[id].creator == id)
            count_block(heap, sums, id, 1);
    }
    return id;
}

static void put_name(struct archiver *archiver, const struct heap *heap, int category)
{
    static const char *const names[HEAP_FIRST_CLASS] = {"All Heap & Anonymous VM",
                                                        "All Heap Allocations",
                                                        "All Anonymous VM",
                                                        "All VM Regions",
                                                        "Malloc 16 Bytes",
                                                        "CFString",
                                                        "VM: Stack",
                                                        "VM: MALLOC_TINY"};
    if (category == HEAP_STACK && heap->stack_name)
        put_ns_string(archiver, heap->stack_name);
    else if (category < HEAP_FIRST_CLASS)
        put_ns_string(archiver, names[category]);
    else
        put_ns_string(archiver, label_printf("Class%d", category).text);
}

static void put_buckets(struct archiver *archiver, const struct heap *heap)
{
    const struct heap_event *events = heap->events.items;
    int64_t count = 0;
    for (size_t i = 0; i < heap->events.count; i++)
        count += !i || events[i].time_ns / HEAP_BUCKET_NS != events[i - 1].time_ns / HEAP_BUCKET_NS;
    put_ns_array(archiver, count);
    for (uint32_t first = 0, next; first < heap->events.count; first = next) {
        const int64_t start_ns = events[first].time_ns / HEAP_BUCKET_NS * HEAP_BUCKET_NS;
        struct sums sums[HEAP_CATEGORY_LIMIT] = {0};
        next = sum_events(heap, first, start_ns + HEAP_BUCKET_NS, sums);
        put_object(archiver, "XROAEventAggregate.1 NSObject.0");
        put_integer(archiver, "Q", start_ns);
        put_integer(archiver, "Q", HEAP_BUCKET_NS + heap->bucket_overlap_ns);
        put_integer(archiver, "I", first);
        put_integer(archiver, "I", next - 1);
        put_integer(archiver, "I", HEAP_CATEGORY_LIMIT + 1);
        for (int id = -1; id < HEAP_CATEGORY_LIMIT; id++) {
            const struct sums sum = id < 0 ? (struct sums){1, 1, 1, 1} : sums[id];
            const int64_t members[] = {
                sum.total_bytes, sum.net_bytes, sum.total_count, sum.net_count, 0, id};
            put_type(archiver, "{?=qqiiiI}");
            for (size_t i = 0; i < COUNT_OF(members); i++)
                put_bare_integer(archiver, members[i]);
        }
        put_end(archiver);
    }
    put_end(archiver);
}

static struct archived_process process_of(const struct heap *heap)
{
    return heap->process.pid ? heap->process : ARCHIVED_PROCESS;
}

static void put_descriptor(struct archiver *archiver, const struct heap *heap)
{
    struct archiver names = {0};
    put_integer(&names, "I", HEAP_CATEGORY_LIMIT - HEAP_SMALL);
    for (int id = HEAP_SMALL; id < HEAP_CATEGORY_LIMIT; id++) {
        put_name(&names, heap, id);
        put_integer(&names, "I", id);
    }
    put_object(archiver, "XREventDescriptor.0 NSObject.0");
    put_ns_dictionary(archiver, 3);
    put_integer_entry(archiver, "_version", heap->has_signed_sizes ? 2 : 3);
    put_backtraces_entry(archiver, process_of(heap));
    put_ns_string(archiver, "_props");
    put_ns_dictionary(archiver, 2);
    put_integer_entry(archiver, "next_event_id", (int64_t)heap->events.count);
    put_ns_string(archiver, "category_substitutions");
    put_substitutions(archiver, &names);
    put_end(archiver);
    put_end(archiver);
    put_end(archiver);
}

static void save_shared_data(const struct heap *heap, const char *bundle)
{
    struct archiver archiver = {0};
    struct buffer creators = {0};
    for (uint32_t id = 0; id < heap->events.count; id++)
        if (heap->events.items[id].creator == id)
            add_le(&creators, id, sizeof id);
    put_object(&archiver, "XRObjectAllocRunSharedData.8 NSObject.0");
    put_buckets(&archiver, heap);
    put_integer(&archiver, "I", (int64_t)(creators.length / sizeof(uint32_t)));
    put_type(&archiver, "+");
    put_bare_bytes(&archiver, buffer_text(&creators));
    put_repository(&archiver, process_of(heap));
    put_nil(&archiver);
    put_integer(&archiver, "c", false);
    put_integer(&archiver, "I", HEAP_CATEGORY_LIMIT - 1);
    put_ns_string(&archiver, heap->events_file ? heap->events_file : "event_data_501.oa");
    put_descriptor(&archiver, heap);
    put_end(&archiver);
    save_shared(&archiver, bundle, "EVENTS");
    buffer_clear(&creators);
}

static void put_summaries(struct archiver *archiver, const struct heap *heap)
{
    struct sums sums[HEAP_CATEGORY_LIMIT] = {0};
    sum_events(heap, 0, INT64_MAX, sums);
    put_ns_array(archiver, HEAP_CATEGORY_LIMIT);
    for (int id = 0; id < HEAP_CATEGORY_LIMIT; id++) {
        const struct sums sum = sums[id];
        const int64_t values[] = {sum.total_bytes,
                                  sum.net_bytes,
                                  sum.total_count,
                                  sum.net_count,
                                  0,
                                  sum.net_count,
                                  sum.total_count - sum.net_count,
                                  id,
                                  sum.net_bytes,
                                  sum.total_bytes - sum.net_bytes};
        put_object(archiver, "XROAEventSummary.3 NSObject.0");
        for (size_t i = 0; i < COUNT_OF(values); i++)
            put_integer(archiver, i < 2 || i >= 8 ? "q" : "i", values[i]);
        put_name(archiver, heap, id);
        put_end(archiver);
    }
    put_end(archiver);
}

static void put_generations(struct archiver *archiver, const struct heap *heap)
{
    put_ns_array(archiver, (int64_t)heap->marks_ns.count);
    for (size_t i = 0; i < heap->marks_ns.count; i++) {
        const int64_t start_ns = i ? heap->marks_ns.items[i - 1] : 0;
        put_object(archiver, "XRHeapGeneration.0 NSObject.0");
        put_integer(archiver, "Q", start_ns);
        put_integer(archiver, "Q", heap->marks_ns.items[i] - start_ns);
        put_ns_string(archiver, label_printf("Generation %c", 'A' + (int)i).text);
        put_nil(archiver);
        put_end(archiver);
    }
    put_end(archiver);
}

void heap_save(const struct heap *heap, const char *bundle)
{
    const int64_t last_ns =
        heap->events.count ? heap->events.items[heap->events.count - 1].time_ns : 0;
    const int64_t seconds = last_ns / NS_PER_S + 1;
    const struct label classes =
        label_printf("XRObjectAllocRun.0 XRRun.%d", heap->run_version ? heap->run_version : 10);
    struct archiver archiver = {0};
    put_run(&archiver, (struct run_header){classes.text, 1, (double)seconds});
    put_integer(&archiver, "i", 5);
    put_shared_reference(&archiver, "EVENTS");
    put_summaries(&archiver, heap);
    for (int i = 0; i < 3; i++)
        put_nil(&archiver);
    put_generations(&archiver, heap);
    put_end(&archiver);
    save_run(&archiver, bundle, "ALLOCATIONS", 1);
    save_shared_data(heap, bundle);
    save_symbols(bundle);
    heap_save_events(heap, bundle);
}

static void add_record(struct buffer *out, const struct heap *heap, const struct heap_event *event)
{
    const uint32_t size_word = event->size_bytes >= 0 || heap->has_signed_sizes
                                   ? (uint32_t)event->size_bytes
                                   : (uint32_t)-event->size_bytes | UINT32_C(1) << 30;
    const uint32_t words[] = {size_word, size_word,       event->size_bytes < 0 ? 19 : 16,
                              1,         event->category, event->backtrace,
                              NONE,      event->next};
    add_le(out, (uint64_t)event->time_ns, 8);
    add_le(out, 0x600000000000 + 16 * (uint64_t)event->creator, 8);
    add_le(out, event->size_bytes >= 0, 8);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_le(out, words[i], sizeof words[i]);
}

void heap_save_events(const struct heap *heap, const char *bundle)
{
    char *path = string_printf("%s/" HEAP_EVENTS_FILE, bundle);
    struct buffer bytes = {0};
    add_records_header(&bytes, EVENT_BYTES);
    write_file(path, buffer_text(&bytes));
    FILE *file = fopen(path, "ab");
    assert_non_null(file);
    ARRAY_EACH (const struct heap_event, event, &heap->events) {
        buffer_truncate(&bytes, 0);
        add_record(&bytes, heap, event);
        assert_int_equal(fwrite(bytes.data, bytes.length, 1, file), 1);
    }
    const char padding[3 * EVENT_BYTES] = {0};
    assert_int_equal(fwrite(padding, sizeof padding, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    buffer_clear(&bytes);
    free(path);
}

void heap_clear(struct heap *heap)
{
    ARRAY_CLEAR(&heap->events);
    ARRAY_CLEAR(&heap->marks_ns);
}
