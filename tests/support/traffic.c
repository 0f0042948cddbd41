#include "tests/support/traffic.h"

#include "core/base/arith.h"
#include "tests/support/macho_writer.h"
#include "tests/support/simulated_app.h"

#define FIRST_PID 100
#define FIRST_IDLE_TID 10
#define BUSY_THREAD_COUNT 256
#define SAMPLE_PERIOD_NS 1000000

enum {
    START = FUNCTION_START,
    END = FUNCTION_END,
    SWITCH = 0x01400000,
    MAKE_RUNNABLE = 0x01400018,
    IDLE = 0x01400024,
    BLOCK = 0x0140003C,
    READ = 0x040C000C,
    CONDITION_WAIT = 0x040C04C4,
    SIGNPOST = 0x210A0000,
    SAMPLE = 0x25000000,
    SAMPLE_THREAD = 0x25010004,
    STACK_HEADER = 0x25020018,
    STACK_FRAMES = 0x25020010,
    TIMER_FIRED = 0x25030000,
    TIMER_HANDLER = 0x25030008,
};

int32_t traffic_pid_of(uint64_t tid)
{
    return FIRST_PID + (int32_t)((tid - TRAFFIC_FIRST_TID) / TRAFFIC_THREADS_PER_PROCESS);
}

static void add_header(const struct traffic *traffic, struct buffer *out)
{
    struct capture listing = {0};
    for (uint64_t cpu = 0; cpu < TRAFFIC_CPU_COUNT; cpu++)
        capture_add_thread(&listing, FIRST_IDLE_TID + cpu, 1, "kernel_task");
    for (uint64_t tid = TRAFFIC_FIRST_TID;
         tid < TRAFFIC_FIRST_TID + (uint64_t)traffic->thread_count; tid++)
        capture_add_thread(&listing, tid, traffic_pid_of(tid),
                           traffic_pid_of(tid) == FIRST_PID ? "app" : "daemon");
    struct buffer header = {0};
    capture_encode(&listing, CAPTURE_V2, &header);
    buffer_add(out, buffer_text(&header));
    buffer_clear(&header);
    capture_clear(&listing);
}

static uint64_t code_at(const struct traffic *traffic, uint64_t place)
{
    return traffic->program ? APP_ADDRESS + CODE_START + place / 4 : place;
}

static void plan_sample(struct traffic *traffic, struct capture *turn)
{
    struct rng *rng = &traffic->rng;
    const uint64_t leaf = 0x3000 + 16 * (uint64_t)rng_below(rng, 40);
    EMIT(turn, TIMER_FIRED, 0, 0, SAMPLE_PERIOD_NS);
    EMIT(turn, TIMER_HANDLER | START, 0);
    EMIT(turn, SAMPLE | START, 9, 1);
    EMIT(turn, SAMPLE_THREAD, (uint64_t)traffic_pid_of(turn->tid), turn->tid, 0, 1);
    EMIT(turn, STACK_HEADER, 5, 4);
    EMIT(turn, STACK_FRAMES, code_at(traffic, leaf), code_at(traffic, 0x2000 + leaf / 256 * 16),
         code_at(traffic, 0x1000), 0);
    EMIT(turn, SAMPLE | END, 0);
}

/* As on a real machine, a few threads take most turns, and most threads wake about once a second.
 */
static int64_t pick_among(struct traffic *traffic)
{
    const int64_t chance = rng_below(&traffic->rng, 40);
    return chance < 20   ? TRAFFIC_THREADS_PER_PROCESS
           : chance < 39 ? MIN(traffic->thread_count, BUSY_THREAD_COUNT)
                         : traffic->thread_count;
}

static void plan_turn(struct traffic *traffic, int32_t cpu)
{
    struct capture *turn = &traffic->turns[cpu];
    struct rng *rng = &traffic->rng;
    const int64_t among = pick_among(traffic);
    const uint64_t tid =
        (uint64_t)(TRAFFIC_FIRST_TID +
                   TRAFFIC_CPU_COUNT * rng_below(rng, among / TRAFFIC_CPU_COUNT) + cpu);
    const uint64_t idle = FIRST_IDLE_TID + (uint64_t)cpu, pid = (uint64_t)traffic_pid_of(tid);
    const uint32_t signpost = rng_below(rng, 8) ? 0 : SIGNPOST + 4 * (uint32_t)rng_below(rng, 5);
    turn->records.count = traffic->taken[cpu] = 0;

    capture_at(turn, 0, idle, cpu);
    EMIT(turn, IDLE | START, idle);
    EMIT(turn, MAKE_RUNNABLE, tid, 31);
    EMIT(turn, SWITCH, 0, tid, 0, 31);
    capture_at(turn, 0, tid, cpu);
    if (map_get(&traffic->has_run, tid))
        EMIT(turn, CONDITION_WAIT | END, 0, 0, 0, pid);
    else if (traffic->program)
        app_announce_image(turn, traffic->program, (uint8_t[UUID_BYTES]){TRAFFIC_UUID},
                           APP_ADDRESS);
    map_put(&traffic->has_run, tid, true);
    if (signpost)
        EMIT(turn, signpost | START, tid);
    for (int64_t calls = 1 + rng_below(rng, 6); calls--;) {
        EMIT(turn, (READ + 4 * (uint32_t)rng_below(rng, 2)) | START, 3);
        EMIT(turn, turn->records.items[turn->records.count - 1].debugid ^ (START | END), 0, 512, 0,
             pid);
    }
    if (!rng_below(rng, 16))
        plan_sample(traffic, turn);
    if (signpost)
        EMIT(turn, signpost | END, tid);
    EMIT(turn, CONDITION_WAIT | START, 0x7000);
    EMIT(turn, BLOCK, 0);
    EMIT(turn, SWITCH, 0, idle, 31, 0);
}

/* Whole words, since capture_encode() is too slow to keep up with the program. */
static void add_record(const struct record *record, struct buffer *out)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "as captures are");
    _Static_assert(sizeof *record == 56, "its members are those of a capture's, in their order");
    static const char unused[8];
    buffer_add(out, (struct text){(const char *)record, sizeof *record});
    buffer_add(out, (struct text){unused, sizeof unused});
}

void traffic_add(struct traffic *traffic, int64_t record_count, struct buffer *out)
{
    if (!traffic->record_count)
        add_header(traffic, out);
    for (int64_t i = 0; i < record_count; i++) {
        const int32_t cpu = (int32_t)rng_below(&traffic->rng, TRAFFIC_CPU_COUNT);
        if (traffic->taken[cpu] == traffic->turns[cpu].records.count)
            plan_turn(traffic, cpu);
        struct record record = traffic->turns[cpu].records.items[traffic->taken[cpu]++];
        record.tick = (uint64_t)(++traffic->record_count * traffic->spacing_ns);
        traffic->call_count += debugid_family(record.debugid) == debugid_family(READ) &&
                               debugid_function(record.debugid) == START;
        add_record(&record, out);
    }
}

void traffic_clear(struct traffic *traffic)
{
    for (size_t cpu = 0; cpu < TRAFFIC_CPU_COUNT; cpu++)
        capture_clear(&traffic->turns[cpu]);
    map_clear(&traffic->has_run);
}
