/* Versions 0 and 1, which state neither their word size nor their time base. Each possible layout
 * is tried on the start of the file, and the one under which it makes most sense is taken. */
#include "core/base/arith.h"
#include "import/kdebug/layout.h"

#define ITEMS_JUDGED 16
#define PLAUSIBLE_PID_LIMIT 100000
#define PLAUSIBLE_CPU_LIMIT 256
#define PLAUSIBLE_TICK_STEP (UINT64_C(1) << 36) /* over a minute */

struct legacy_layout {
    size_t header_bytes;
    bool is_64_bit;
};

/* In order of likelihood. Most 32-bit systems do not pad the header. */
static const struct legacy_layout version_0_layouts[] = {{4, true}, {4, false}};
static const struct legacy_layout version_1_layouts[] = {{24, true}, {20, false}, {24, false}};

static bool is_version_1(struct text head)
{
    return load_le32(head.data) == MAGIC_VERSION_1;
}

static bool is_process_name(struct text name)
{
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.data[i] < ' ')
            return false;
    return name.length > 0 && name.length < 20;
}

/* How many of the first slots name a thread, or -1 if any is neither that nor unused. */
static int judge_threads(struct text head, struct legacy_layout layout, uint32_t thread_count)
{
    struct bytes map = bytes_at(head, layout.header_bytes);
    const size_t size = listed_thread_size(layout.is_64_bit);
    int score = 0;
    for (uint32_t i = 0; i < MIN(thread_count, ITEMS_JUDGED) && map.left >= size; i++) {
        const struct listed_thread thread =
            listed_thread_parse(bytes_take(&map, size).data, layout.is_64_bit);
        if (thread.tid && thread.pid > 0 && thread.pid < PLAUSIBLE_PID_LIMIT &&
            is_process_name(thread.process_name))
            score++;
        else if (thread.pid)
            return -1;
    }
    return score;
}

/* How many of the first records look like the successors of the one before. */
static int judge_records(struct text head, uint64_t offset, bool is_64_bit)
{
    struct bytes records = bytes_at(head, offset);
    uint64_t last_tick = 0;
    int score = 0;
    for (int i = 0; i < ITEMS_JUDGED && records.left >= record_size(is_64_bit); i++) {
        const char *bytes = bytes_take(&records, record_size(is_64_bit)).data;
        const struct record record = record_parse(bytes, is_64_bit);
        const uint64_t step = MAX(record.tick, last_tick) - MIN(record.tick, last_tick);
        score += debugid_class(record.debugid) && record.cpu < PLAUSIBLE_CPU_LIMIT &&
                 (!i || step < PLAUSIBLE_TICK_STEP) && (!is_64_bit || !load_le64(bytes + 56));
        last_tick = record.tick;
    }
    return score;
}

static struct text thread_map(struct text head, struct legacy_layout layout, uint32_t thread_count)
{
    struct bytes map = bytes_at(head, layout.header_bytes);
    return bytes_take(&map, thread_count * listed_thread_size(layout.is_64_bit));
}

static uint64_t map_end(struct legacy_layout layout, uint32_t thread_count)
{
    return layout.header_bytes + thread_count * listed_thread_size(layout.is_64_bit);
}

/* The kernel writes one only where it fits in the padding. */
static struct text cpu_map(struct text head, uint64_t offset)
{
    struct bytes map = bytes_at(head, offset);
    if (bytes_le32(&map) != MAGIC_VERSION_1)
        return NO_TEXT;
    const uint64_t count = bytes_le32(&map);
    return bytes_take(&map, count * LISTED_CPU_BYTES);
}

static uint64_t records_offset(struct text head, struct legacy_layout layout, uint32_t thread_count)
{
    const uint64_t end = map_end(layout, thread_count);
    if (!is_version_1(head))
        return end;
    const struct text cpus = cpu_map(head, end);
    const uint64_t maps_end = cpus.data ? end + 8 + cpus.length : end;
    return maps_end + padding_after(maps_end, PAGE_BYTES);
}

static struct legacy_layout choose_layout(struct text head, uint32_t thread_count)
{
    const struct legacy_layout *layouts =
        is_version_1(head) ? version_1_layouts : version_0_layouts;
    const size_t count =
        is_version_1(head) ? COUNT_OF(version_1_layouts) : COUNT_OF(version_0_layouts);
    size_t best = 0;
    int best_score = -1;
    for (size_t i = 0; i < count; i++) {
        const int threads = judge_threads(head, layouts[i], thread_count);
        const int records = judge_records(head, records_offset(head, layouts[i], thread_count),
                                          layouts[i].is_64_bit);
        const int score = threads < 0 ? records / 2 : threads + records;
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return layouts[best];
}

void legacy_read(struct container *container, struct text head)
{
    struct bytes count = bytes_at(head, is_version_1(head) ? 4 : 0);
    const uint32_t thread_count = bytes_le32(&count);
    container->format = is_version_1(head) ? "version 1" : "version 0";
    if (!container_check_thread_count(container, thread_count))
        return;
    /* Enough for the largest layout's maps and padding, and some records. */
    head = source_peek(container->source, thread_count * listed_thread_size(true) + 3 * PAGE_BYTES);
    const struct legacy_layout layout = choose_layout(head, thread_count);
    container->is_64_bit = layout.is_64_bit;
    container_read_threads(container, thread_map(head, layout, thread_count));
    if (is_version_1(head)) {
        struct bytes date = bytes_at(head, 8);
        const uint64_t seconds = bytes_le64(&date);
        container_set_date(container, seconds, bytes_le32(&date));
        container_read_cpus(container, cpu_map(head, map_end(layout, thread_count)));
    }
    container_skip(container, records_offset(head, layout, thread_count));
    container_read_records(container, TO_THE_END);
}

bool legacy_probe_version_0(struct text head)
{
    struct bytes bytes = bytes_of(head);
    const uint32_t thread_count = bytes_le32(&bytes);
    for (size_t i = 0; thread_count <= MAX_LISTED_THREADS && i < COUNT_OF(version_0_layouts); i++)
        if (judge_threads(head, version_0_layouts[i], thread_count) > 0)
            return true;
    return false;
}
