/* The story: PhotoLab imports a roll of photos. Each is decoded on one thread and resized on
 * another, while the main thread draws. One panorama is resized with the thumbnail cache's lock
 * held, and the main thread hangs waiting for it, while the resizer in turn waits for a worker to
 * sharpen it. Every photo leaves a thumbnail in that cache. */
#include "import/demo/demo.h"

#include "data/embedded.h"
#include "import/demo/blocks.h"
#include "import/demo/stage.h"

#define MS NS_PER_MS
#define MIB (INT64_C(1) << 20)

#define PID 501
#define DURATION_NS (6000 * MS)
#define FRAME_NS (NS_PER_S / 60)
#define PHOTO_COUNT 12
#define PHOTOS_PER_GENERATION 4
#define FILE_NAME_BYTES 48
#define CELL_BYTES 320
#define PANORAMA 7
#define QUIET_THREAD_COUNT 5
#define SHARPENING_WORKER 3

#define THREAD_START "libsystem_pthread.dylib`thread_start;libsystem_pthread.dylib`_pthread_start"
#define PARKED "libsystem_kernel.dylib`__workq_kernreturn"
#define CONDITION_WAIT \
    "libsystem_pthread.dylib`_pthread_cond_wait;libsystem_kernel.dylib`__psynch_cvwait"

/* The numbers are lines of data/demo.swift. */
#define NEXT_PHOTO "Pipeline.run()@5;"
#define PROCESS_IMAGE "Pipeline.run()@6;processImage(_:)"
#define DECODE PROCESS_IMAGE "@18;Decoder.decode()"
#define NEXT_IMAGE "Resizer.run()@42;"
#define RESIZE "Resizer.run()@46;Resizer.resize(_:)"
#define RESIZE_WITH_LOCK "Resizer.run()@44;ThumbnailCache.insert(_:)@93;Resizer.resize(_:)"
#define LANCZOS RESIZE_WITH_LOCK "@56;Resizer.lanczos(row:)"

struct story {
    struct stage stage;
    struct actor main, decoder, resizer, workers[QUIET_THREAD_COUNT];
    struct range lock_held, sharpening;
    struct demo_blocks blocks;
};

static struct actor new_actor(struct story *story, int64_t tid, const char *name, int32_t cpu,
                              const char *outer_stack)
{
    struct writer *writer = story->stage.writer;
    const owner_id thread = writer_thread(writer, PID, tid);
    writer_name_owner(writer, thread, text_of(name), NAME_RECORDED);
    return (struct actor){&story->stage, thread, cpu, outer_stack, 0, 0};
}

/* From `start_ns` to the actor's present, or with NO_TIME a point. */
static void signpost(const struct actor *actor, const char *category, const char *name,
                     int64_t start_ns, const char *message)
{
    struct stage *stage = actor->stage;
    const struct signpost signpost = {
        .start_ns = start_ns == NO_TIME ? actor->now_ns : start_ns,
        .duration_ns = start_ns == NO_TIME ? NO_DURATION : actor->now_ns - start_ns,
        .name = stage_name(stage, name),
        .subsystem = stage_name(stage, "org.example.PhotoLab"),
        .category = stage_name(stage, category),
        .message = stage_name(stage, message),
        .owner = actor->thread,
    };
    script_add_signpost(&stage->script, &signpost);
}

static void log_line(const struct actor *actor, const char *level, const char *message)
{
    struct stage *stage = actor->stage;
    const struct log_line line = {
        .time_ns = actor->now_ns,
        .level = stage_name(stage, level),
        .subsystem = stage_name(stage, "org.example.PhotoLab"),
        .category = stage_name(stage, "Import"),
        .message = stage_name(stage, message),
        .owner = actor->thread,
    };
    script_add_log(&stage->script, &line);
}

static void decode(struct story *story, int64_t megapixels, const char *file)
{
    struct actor *decoder = &story->decoder;
    struct stage *stage = &story->stage;
    const int64_t start_ns = decoder->now_ns;
    actor_work(decoder, PROCESS_IMAGE "@17;Decoder.open(_:)@27", stage_about(stage, 3 * MS));
    actor_wait(decoder, PROCESS_IMAGE "@17;Decoder.open(_:)@26;libsystem_kernel.dylib`read", "read",
               decoder->now_ns + stage_about(stage, 14 * MS), NULL);
    for (int64_t strip = 0; strip < megapixels; strip++) {
        actor_work(decoder, DECODE "@33;ImageIO`decode_strip;ImageIO`huffman",
                   stage_about(stage, 3 * MS));
        actor_work(decoder, DECODE "@33;ImageIO`decode_strip;ImageIO`idct",
                   stage_about(stage, 5 * MS));
        actor_work(decoder, DECODE "@34;libsystem_platform.dylib`memmove",
                   stage_about(stage, 1 * MS));
    }
    signpost(decoder, "Pipeline", "decode", start_ns, file);
}

static void resample(struct actor *resizer, int64_t duration_ns)
{
    static const struct {
        const char *stack;
        int64_t percent;
    } lines[] = {
        {LANCZOS "@67", 4},
        {LANCZOS "@68", 7},
        {LANCZOS "@69|Resizer.weight(_:)@78", 5},
        {LANCZOS "@69|Resizer.weight(_:)@79", 55},
    };
    const int64_t end_ns = resizer->now_ns + duration_ns;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        actor_work(resizer, lines[i].stack, duration_ns * lines[i].percent / 100);
    actor_work(resizer, LANCZOS "@70", end_ns - resizer->now_ns);
}

/* The worker's side of it is in idle_in_background(). */
static void await_sharpening(struct story *story, int64_t duration_ns)
{
    struct actor *resizer = &story->resizer;
    const uint64_t random_state =
        story->stage.random_state; /* so that no other scene depends on it */
    const int64_t end_ns = resizer->now_ns + duration_ns;
    story->sharpening = (struct range){resizer->now_ns, end_ns - MS / 4};
    actor_wait(
        resizer,
        RESIZE_WITH_LOCK
        "@60;libdispatch.dylib`_dispatch_group_wait_slow;libsystem_kernel.dylib`__ulock_wait",
        "ulock_wait", story->sharpening.end_ns, &story->workers[SHARPENING_WORKER]);
    actor_work(resizer, RESIZE_WITH_LOCK "@61", end_ns - resizer->now_ns);
    story->stage.random_state = random_state;
}

static void resize(struct story *story, int64_t megapixels, bool holds_lock)
{
    struct actor *resizer = &story->resizer;
    actor_wait(resizer, NEXT_IMAGE CONDITION_WAIT, "psynch_cvwait", story->decoder.now_ns,
               &story->decoder);
    const int64_t start_ns = resizer->now_ns;
    int64_t sharpening_ns = 0;
    for (int64_t strip = 0; strip < megapixels; strip++) {
        if (holds_lock) {
            resample(resizer, stage_about(&story->stage, 11 * MS));
            sharpening_ns += stage_about(&story->stage, 2 * MS);
        } else {
            actor_work(resizer, RESIZE "@58;vImage`vImageScale_ARGB8888",
                       stage_about(&story->stage, 7 * MS));
            actor_work(resizer, RESIZE "@60;Resizer.sharpen(row:)@84",
                       stage_about(&story->stage, 2 * MS));
        }
    }
    if (holds_lock)
        await_sharpening(story, sharpening_ns);
    signpost(resizer, "Pipeline", "resize", start_ns,
             holds_lock ? "to 512 px, slow path" : "to 512 px");
    if (holds_lock) {
        story->lock_held = (struct range){start_ns, resizer->now_ns};
        log_line(resizer, "Error", "held the thumbnail cache's lock for a whole resize");
    }
}

static void process_photo(struct story *story, int number)
{
    struct actor *decoder = &story->decoder;
    const int64_t megapixels = number == PANORAMA ? 48 : number % 3 ? 12 : 8;
    const struct label file = label_printf("IMG_%04d.heic, %d MP", 35 + number, (int)megapixels);
    const int64_t start_ns = decoder->now_ns;
    log_line(decoder, "Info", label_printf("importing %s", file.text).text);

    decode(story, megapixels, file.text);
    const int64_t decoded_ns = decoder->now_ns;
    resize(story, megapixels, number == PANORAMA);
    actor_wait(decoder, PROCESS_IMAGE "@19;Pipeline.awaitResize()@11;" CONDITION_WAIT,
               "psynch_cvwait", story->resizer.now_ns, &story->resizer);
    const int64_t resized_ns = decoder->now_ns;
    actor_work(decoder, PROCESS_IMAGE "@20;Library.save(_:);libsqlite3.dylib`sqlite3_step",
               stage_about(&story->stage, 24 * MS));
    signpost(decoder, "Pipeline", "save", resized_ns, NULL);
    signpost(decoder, "Pipeline", "processImage", start_ns, file.text);
    signpost(decoder, "Library", "saved", NO_TIME, file.text);

    struct demo_blocks *blocks = &story->blocks;
    demo_allocate(blocks, SITE_FILE_NAME, FILE_NAME_BYTES, (struct range){start_ns, decoded_ns});
    for (int64_t strip = 0; strip < megapixels; strip++) {
        const int64_t strip_ns = start_ns + (decoded_ns - start_ns) * strip / megapixels;
        demo_allocate(blocks, SITE_STRIP, MIB, (struct range){strip_ns, decoder->now_ns});
    }
    demo_allocate(blocks, SITE_SCRATCH, megapixels * MIB / 2,
                  (struct range){decoded_ns, resized_ns});
    demo_allocate(blocks, SITE_THUMBNAIL, 3 * MIB, (struct range){resized_ns, NO_TIME});
    demo_allocate(blocks, SITE_THUMBNAIL_LAYER, MIB, (struct range){resized_ns, NO_TIME});
    demo_allocate(blocks, SITE_CELL, CELL_BYTES, (struct range){decoder->now_ns, NO_TIME});
}

static void hang_on_lock(struct story *story)
{
    struct actor *main = &story->main;
    struct stage *stage = &story->stage;
    const struct interval_kind hangs = {stage_name(stage, "potential-hangs"),
                                        stage_name(stage, "Hangs"), PLACE_HANGS};
    const int64_t start_ns = main->now_ns;
    actor_wait(main,
               "GridView.layout()@107;ThumbnailCache.lookup(_:)@100;libsystem_pthread.dylib`"
               "pthread_mutex_lock;libsystem_kernel.dylib`__psynch_mutexwait",
               "psynch_mutexwait", story->lock_held.end_ns, &story->resizer);
    script_add_interval(&stage->script, &hangs,
                        &(struct interval){.start_ns = start_ns,
                                           .duration_ns = main->now_ns - start_ns,
                                           .name = stage_name(stage, "Hang"),
                                           .owner = main->thread,
                                           .cpu = NO_CPU,
                                           .tint = TINT_RED});
}

static void draw_frames(struct story *story)
{
    struct actor *main = &story->main;
    struct stage *stage = &story->stage;
    const lane_id rate = writer_counter(
        stage->writer, &(struct counter){.name = stage_name(stage, "fps"),
                                         .title = stage_name(stage, "Frames per second"),
                                         .heading = stage_name(stage, "Graphics"),
                                         .role = ROLE_KEY_COUNTER});
    const int64_t period_ns = 6 * FRAME_NS;
    int frames_in_period[DURATION_NS / (6 * FRAME_NS) + 1] = {0};

    actor_work(main, "AppDelegate.launch();Library.open();libsqlite3.dylib`sqlite3_step", 180 * MS);
    while (main->now_ns < DURATION_NS - 2 * FRAME_NS) {
        actor_wait(main, "CoreFoundation`CFRunLoopRun;libsystem_kernel.dylib`mach_msg2_trap",
                   "mach_msg2_trap", (main->now_ns / FRAME_NS + 1) * FRAME_NS, NULL);
        frames_in_period[main->now_ns / period_ns]++;
        actor_work(main, "GridView.layout()@106;GridView.visibleCells()@112",
                   stage_about(stage, 2 * MS));
        if (main->now_ns >= story->lock_held.start_ns && main->now_ns < story->lock_held.end_ns)
            hang_on_lock(story);
        actor_work(main, "QuartzCore`CA::Transaction::commit();GridView.draw(_:)@116",
                   stage_about(stage, 3 * MS));
    }
    for (int64_t period = 0; (period + 1) * period_ns < DURATION_NS - 2 * FRAME_NS; period++)
        script_add_value(&stage->script, rate, period * period_ns, 10 * frames_in_period[period]);
}

static void idle_in_background(struct story *story)
{
    for (int i = 0; i < QUIET_THREAD_COUNT; i++) {
        struct actor *worker = &story->workers[i];
        actor_wait(worker, PARKED, "workq_kernreturn", (400 + 1100 * i) * MS, NULL);
        actor_work(worker, "Settings.sync()", stage_about(&story->stage, 4 * MS));
        if (i == SHARPENING_WORKER) {
            actor_wait(worker, PARKED, "workq_kernreturn", story->sharpening.start_ns,
                       &story->resizer);
            actor_work(
                worker,
                "libdispatch.dylib`_dispatch_call_block_and_release;Resizer.sharpen(row:)@84",
                story->sharpening.end_ns - worker->now_ns);
        }
        actor_wait(worker, PARKED, "workq_kernreturn", DURATION_NS, NULL);
    }
}

static void write_life_cycle(struct stage *stage)
{
    const struct interval_kind periods = {stage_name(stage, "life-cycle-period"),
                                          stage_name(stage, "Life cycle"), PLACE_STATUS};
    struct interval period = {.duration_ns = 180 * MS,
                              .name = stage_name(stage, "Launching"),
                              .owner = writer_process(stage->writer, PID),
                              .cpu = NO_CPU};
    script_add_interval(&stage->script, &periods, &period);
    period.start_ns = period.duration_ns;
    period.duration_ns = DURATION_NS - period.start_ns;
    period.name = stage_name(stage, "Foreground - Active");
    script_add_interval(&stage->script, &periods, &period);
}

void demo_write(struct writer *writer, const struct feed *feed)
{
    writer_add_run(writer, &(struct run){1, true, TEXT("PhotoLab"), NO_TIME, NO_DURATION});
    writer_set_target(writer, PID);
    writer_set_property(writer, "Source", TEXT("synthetic: made up by lanescope, not recorded"));
    writer_add_source(writer, TEXT(DEMO_SOURCE), text_of(embedded_demo_swift));
    writer_name_owner(writer, writer_process(writer, PID), TEXT("PhotoLab"), NAME_RECORDED);

    struct story story = {0};
    stage_init(&story.stage, writer, DURATION_NS);
    story.main =
        new_actor(&story, 0x1001, "Main Thread", 0, "dyld`start;main;UIKitCore`UIApplicationMain");
    story.decoder = new_actor(&story, 0x1002, "decoder", 1, THREAD_START);
    story.resizer = new_actor(&story, 0x1003, "resizer", 2, THREAD_START);
    for (int i = 0; i < QUIET_THREAD_COUNT; i++)
        story.workers[i] = new_actor(&story, 0x1010 + i, "dispatch worker", 3,
                                     "libsystem_pthread.dylib`start_wqthread");
    demo_allocate(&story.blocks, SITE_PAGE_CACHE, 9 * MIB, (struct range){0, NO_TIME});
    demo_allocate(&story.blocks, SITE_WINDOW, 4 * MIB, (struct range){0, NO_TIME});

    for (int number = 0; number < PHOTO_COUNT; number++) {
        const int64_t pause_ns = stage_about(&story.stage, number ? 130 * MS : 400 * MS);
        actor_wait(&story.decoder, NEXT_PHOTO CONDITION_WAIT, "psynch_cvwait",
                   story.decoder.now_ns + pause_ns, NULL);
        process_photo(&story, number);
        if ((number + 1) % PHOTOS_PER_GENERATION == 0)
            demo_mark_generation(&story.blocks, writer, story.decoder.now_ns + MS);
    }
    actor_wait(&story.decoder, NEXT_PHOTO CONDITION_WAIT, "psynch_cvwait", DURATION_NS, NULL);
    actor_wait(&story.resizer, NEXT_IMAGE CONDITION_WAIT, "psynch_cvwait", DURATION_NS, NULL);
    draw_frames(&story);
    actor_wait(&story.main, "CoreFoundation`CFRunLoopRun;libsystem_kernel.dylib`mach_msg2_trap",
               "mach_msg2_trap", DURATION_NS, NULL);
    idle_in_background(&story);
    write_life_cycle(&story.stage);
    demo_graph_blocks(&story.blocks, &story.stage);

    if (script_play(&story.stage.script, writer, feed) >= DURATION_NS)
        demo_write_blocks(&story.blocks, writer);
    ARRAY_CLEAR(&story.blocks.all);
}
