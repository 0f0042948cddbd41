#include "tests/support/simulated_mac.h"

#include "tui/commands/dispatch.h"

void mac_init(struct simulation *mac)
{
    const struct simulated_thread threads[] = {
        {IDLE_TID, 0, "kernel_task", "idle #0"},
        {APP_TID, getppid(), "App"},
        {WORKER_TID, getppid(), "App", WORKER_NAME},
        {DAEMON_TID, DAEMON_PID, "launchd", "listener"},
    };
    simulation_init(mac);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ARRAY_PUSH(&mac->threads, threads[i]);
}

void mac_call(struct simulation *mac, uint64_t argument)
{
    EMIT(&mac->script, 0x040C000C | FUNCTION_START, argument);
    EMIT(&mac->script, 0x040C000C | FUNCTION_END, 0, 16, 0, UINT64_MAX);
}

/* The timer's block, and the one with the user stack that follows it. */
void mac_sample(struct simulation *mac, int pid)
{
    struct capture *script = &mac->script;
    EMIT(script, 0x25030000, 0, 0, SIMULATED_TICKS_PER_MS, 1);
    EMIT(script, 0x25030008 | FUNCTION_START, 0);
    EMIT(script, 0x25000000 | FUNCTION_START, 0x9, 1, 0, 0x1);
    EMIT(script, 0x25010004, (uint64_t)pid, script->tid, 0, 0x1);
    EMIT(script, 0x25000000 | FUNCTION_END, 0x9);
    EMIT(script, 0x25000000 | FUNCTION_START, 0x8);
    EMIT(script, 0x25020018, 0x5, 3);
    EMIT(script, 0x25020010, APP_ADDRESS + 0x1010, APP_ADDRESS + 0x1804, 0xBAD);
    EMIT(script, 0x25000000 | FUNCTION_END, 0x8);
}

static void switch_to(struct capture *script, uint64_t tid)
{
    const uint64_t outgoing = script->tid;
    EMIT(script, 0x01400018, tid, 31);
    EMIT(script, 0x01400040, 0xE7E27);
    EMIT(script, 0x0140003C, 0);
    EMIT(script, tid == WORKER_TID ? 0x01400008 : 0x01400000, 0, tid, 31, 31);
    for (uint32_t noise = 0; noise < 8; noise++)
        EMIT(script, 0x01400100 + 4 * noise, tid);
    script->tid = tid;
    EMIT(script, 0x01400080, outgoing, 0, outgoing == IDLE_TID ? 0x84 : 0x1);
}

static void work_as(struct simulation *mac, uint64_t tid, int pid)
{
    struct capture *script = &mac->script;
    switch_to(script, tid);
    EMIT(script, 0x040C0014 | FUNCTION_START, 0x1000);
    capture_emit_text(script, 0x03010090, (const uint64_t[]){1}, 1,
                      "/Library/Preferences/a/long/path.plist");
    EMIT(script, 0x03020008, tid, 1, 77, 4096);
    EMIT(script, 0x040C0014 | FUNCTION_END, 0, 3, 0, (uint64_t)pid);
    EMIT(script, 0x010C0068 | FUNCTION_START, 0);
    EMIT(script, 0x010C0068 | FUNCTION_END, 0);
    EMIT(script, 0x01300008 | FUNCTION_START, 0, 0x4000);
    EMIT(script, 0x01320008, 0x4123);
    EMIT(script, 0x01300008 | FUNCTION_END, 0, 0x4000, 0, 1);
    EMIT(script, 0x210A0004 | FUNCTION_START, 1);
    EMIT(script, 0x01050000 | FUNCTION_START, 0, 0x1234, 1, 2);
    mac_sample(mac, pid);
    EMIT(script, 0x01050000 | FUNCTION_END, 0);
    EMIT(script, 0x210A0004 | FUNCTION_END, 1);
    capture_emit_string(script, 0x70AC0001, "/usr/lib/libplugin.dylib");
    EMIT(script, 0x1F080000 | FUNCTION_START, 1, 0x70AC0001);
    capture_emit_string(script, 0x70AC0001, "");
    EMIT(script, 0x1F080000 | FUNCTION_END, 1, 0x99);
    EMIT(script, 0x2B010004, tid);
    EMIT(script, 0x2B010008, tid);
    EMIT(script, 0x2B020004, tid);
}

void mac_work(struct simulation *mac, int at_ms)
{
    static const uint64_t tids[] = {APP_TID, WORKER_TID, DAEMON_TID};
    struct capture *script = &mac->script;
    capture_at(script, TICK_AT_MS(at_ms), IDLE_TID, 0);
    EMIT(script, 0x01400024 | FUNCTION_END, IDLE_TID);
    for (size_t i = 0; i < COUNT_OF(tids); i++)
        work_as(mac, tids[i], tids[i] == DAEMON_TID ? DAEMON_PID : getppid());
    for (size_t i = 0; i < COUNT_OF(tids); i++)
        EMIT(script, 0x0302000C, tids[i]); /* the transfers end on another thread */
    switch_to(script, IDLE_TID);
    EMIT(script, 0x01400024 | FUNCTION_START, IDLE_TID);
}

struct outcome mac_record(struct simulation *mac, int output, const char *const *arguments)
{
    static char said[4096];
    ARRAY(const char *) argv = {0};
    ARRAY_PUSH(&argv, "lanescope");
    ARRAY_PUSH(&argv, "record");
    for (; *arguments; arguments++)
        ARRAY_PUSH(&argv, *arguments);

    memset(said, 0, sizeof said);
    FILE *out = fdopen(output, "w"), *err = fmemopen(said, sizeof said - 1, "w");
    const int status = cli_run((int)argv.count, argv.items, simulation_loader(mac), out, err);
    fclose(out);
    fclose(err);
    ARRAY_CLEAR(&argv);
    assert_string_equal(mac->violation ? mac->violation : "", "");
    assert_true(simulation_is_at_rest(mac));
    return (struct outcome){status, "", said};
}
