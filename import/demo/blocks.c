#include "import/demo/blocks.h"

#include "core/base/arith.h"

#define MAX_SITE_DEPTH 8
#define FIRST_ADDRESS UINT64_C(0x600000000000)

#define APP "PhotoLab"
#define MALLOC                                      \
    {                                               \
        "/usr/lib/libsystem_malloc.dylib", "malloc" \
    }
#define MMAP                                      \
    {                                             \
        "/usr/lib/libsystem_kernel.dylib", "mmap" \
    }
#define MAIN_THREAD                  \
    {"/usr/lib/dyld", "start"},      \
    {                                \
        APP, "main", "main.swift", 9 \
    }
#define PIPELINE_THREAD                                   \
    {"/usr/lib/libsystem_pthread.dylib", "thread_start"}, \
    {                                                     \
        APP, "Pipeline.run()", DEMO_SOURCE, 6             \
    }

struct demo_block {
    enum demo_site site;
    int64_t bytes;
    struct range lifetime;
};

struct site_frame {
    const char *image, *function, *file;
    uint32_t line;
};

static const struct allocation_site {
    const char *category;
    enum allocation_kind kind;
    struct site_frame frames[MAX_SITE_DEPTH]; /* outermost first */
} sites[DEMO_SITE_LIMIT] = {
    /* clang-format off */
    [SITE_PAGE_CACHE] = {"Malloc 9.00 MiB", ALLOCATION_HEAP, {MAIN_THREAD,
        {APP, "Library.open()", "Library.swift", 22},
        {"/usr/lib/libsqlite3.dylib", "sqlite3_open_v2"}, MALLOC}},
    [SITE_WINDOW] = {"VM: IOSurface", ALLOCATION_VM, {MAIN_THREAD,
        {APP, "AppDelegate.launch()", "AppDelegate.swift", 17}, MMAP}},
    [SITE_CELL] = {"GridCell", ALLOCATION_HEAP, {MAIN_THREAD,
        {APP, "GridView.layout()", DEMO_SOURCE, 106},
        {APP, "GridView.visibleCells()", DEMO_SOURCE, 112}, MALLOC}},
    [SITE_FILE_NAME] = {"CFString", ALLOCATION_HEAP, {PIPELINE_THREAD,
        {APP, "processImage(_:)", DEMO_SOURCE, 17},
        {APP, "Decoder.open(_:)", DEMO_SOURCE, 26}, MALLOC}},
    [SITE_STRIP] = {"Malloc 1.00 MiB", ALLOCATION_HEAP, {PIPELINE_THREAD,
        {APP, "processImage(_:)", DEMO_SOURCE, 18},
        {APP, "Decoder.decode()", DEMO_SOURCE, 33},
        {"/usr/lib/ImageIO", "decode_strip"}, MALLOC}},
    [SITE_SCRATCH] = {"VM: vImage", ALLOCATION_VM, {
        {"/usr/lib/libsystem_pthread.dylib", "thread_start"},
        {APP, "Resizer.run()", DEMO_SOURCE, 46},
        {APP, "Resizer.resize(_:)", DEMO_SOURCE, 53}, MMAP}},
    [SITE_THUMBNAIL] = {"Thumbnail", ALLOCATION_HEAP, {PIPELINE_THREAD,
        {APP, "processImage(_:)", DEMO_SOURCE, 21},
        {APP, "ThumbnailCache.insert(_:)", DEMO_SOURCE, 94}, MALLOC}},
    [SITE_THUMBNAIL_LAYER] = {"VM: CoreAnimation", ALLOCATION_VM, {PIPELINE_THREAD,
        {APP, "processImage(_:)", DEMO_SOURCE, 21},
        {APP, "ThumbnailCache.insert(_:)", DEMO_SOURCE, 95}, MMAP}},
    /* clang-format on */
};

void demo_allocate(struct demo_blocks *blocks, enum demo_site site, int64_t bytes,
                   struct range lifetime)
{
    ARRAY_PUSH(&blocks->all, (struct demo_block){site, bytes, lifetime});
}

void demo_mark_generation(struct demo_blocks *blocks, struct writer *writer, int64_t time_ns)
{
    const struct label name = label_printf("Generation %c", 'A' + blocks->generation_count++);
    writer_add_generation(writer, text_of(name.text), (struct range){blocks->marked_ns, time_ns});
    blocks->marked_ns = time_ns;
}

static stack_id stack_of(struct writer *writer, const struct allocation_site *site)
{
    stack_id stack = 0;
    for (size_t i = 0; i < MAX_SITE_DEPTH && site->frames[i].function; i++) {
        const struct site_frame *call = &site->frames[i];
        const struct frame frame = {text_of(call->function),
                                    writer_image(writer, &(struct image){text_of(call->image)}),
                                    .file = text_of(call->file), .line = call->line};
        stack = writer_stack_push(writer, stack, writer_frame(writer, &frame));
    }
    return stack;
}

static int compare_blocks(const void *left, const void *right)
{
    const struct demo_block *a = left, *b = right;
    return a->lifetime.start_ns != b->lifetime.start_ns
               ? COMPARE(a->lifetime.start_ns, b->lifetime.start_ns)
               : COMPARE(a->site, b->site);
}

static void write_rows(const struct demo_blocks *blocks, struct writer *writer)
{
    uint64_t address = FIRST_ADDRESS;
    ARRAY_EACH (const struct demo_block, block, &blocks->all) {
        const struct allocation_site *site = &sites[block->site];
        writer_add_allocation(writer,
                              &(struct allocation){block->lifetime.start_ns, block->lifetime.end_ns,
                                                   address, block->bytes, site->kind,
                                                   writer_name(writer, text_of(site->category)),
                                                   stack_of(writer, site)});
        address += (uint64_t)block->bytes;
    }
}

static void count_block(struct allocation_stat *stat, const struct demo_block *block)
{
    const bool persists = block->lifetime.end_ns == NO_TIME;
    stat->total_bytes += block->bytes;
    stat->total_count++;
    stat->persistent_bytes += persists * block->bytes;
    stat->persistent_count += persists;
}

static const enum allocation_kind sums[] = {ALLOCATION_TOTAL, ALLOCATION_HEAP, ALLOCATION_VM};

static void write_statistics(const struct demo_blocks *blocks, struct writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        struct allocation_stat stat = {text_of(allocation_sum_name(sums[i])), ALLOCATION_TOTAL};
        ARRAY_EACH (const struct demo_block, block, &blocks->all)
            if (allocation_is_in_sum(sites[block->site].kind, sums[i]))
                count_block(&stat, block);
        writer_add_allocation_stat(writer, &stat);
    }
    for (enum demo_site site = 0; site < DEMO_SITE_LIMIT; site++) {
        struct allocation_stat stat = {text_of(sites[site].category), sites[site].kind};
        ARRAY_EACH (const struct demo_block, block, &blocks->all)
            if (block->site == site)
                count_block(&stat, block);
        writer_add_allocation_stat(writer, &stat);
    }
}

/* A free is added as a block of negative size, so that one pass in time order sums them all. */
void demo_graph_blocks(const struct demo_blocks *blocks, struct stage *stage)
{
    struct demo_blocks changes = {0};
    ARRAY_EACH (const struct demo_block, block, &blocks->all) {
        demo_allocate(&changes, block->site, block->bytes, block->lifetime);
        if (block->lifetime.end_ns != NO_TIME)
            demo_allocate(&changes, block->site, -block->bytes,
                          (struct range){block->lifetime.end_ns});
    }
    ARRAY_SORT(&changes.all, compare_blocks);
    int64_t live_bytes[ALLOCATION_TOTAL + 1] = {0};
    ARRAY_EACH (const struct demo_block, change, &changes.all) {
        const int64_t time_ns = change->lifetime.start_ns;
        live_bytes[sites[change->site].kind] += change->bytes;
        live_bytes[ALLOCATION_TOTAL] += change->bytes;
        if (change + 1 < changes.all.items + changes.all.count &&
            change[1].lifetime.start_ns == time_ns)
            continue;
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            script_add_value(&stage->script, writer_live_bytes(stage->writer, sums[i]), time_ns,
                             (double)live_bytes[sums[i]]);
    }
    ARRAY_CLEAR(&changes.all);
}

void demo_write_blocks(struct demo_blocks *blocks, struct writer *writer)
{
    ARRAY_SORT(&blocks->all, compare_blocks);
    write_rows(blocks, writer);
    write_statistics(blocks, writer);
}
