/* Names and the stacks of waits, as a viewer gets them that has none of the Mac's files. */
#include "tests/support/macho_writer.h"
#include "tests/support/simulated_app.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define OUT "out.kdebug"
#define ROWS(query) SQL(query, "--no-cache", OUT)

#define STACKS(table)                                                                       \
    "SELECT (SELECT group_concat(frame, ' ') FROM (SELECT ifnull(image, '?') || '`' ||"     \
    " ifnull(symbol, '?') AS frame FROM stack_frames f WHERE f.stack_id = t.stack_id ORDER" \
    " BY depth)) FROM " table
#define SAMPLED STACKS("samples t ORDER BY time_ns")
#define BLOCKED "intervals t WHERE name = 'Blocked' AND tid = 100 ORDER BY start_ns"

#define KERNEL_ADDRESS UINT64_C(0x180000000)
#define LIBC_ADDRESS UINT64_C(0x180010000)
#define SLIDE UINT64_C(0x4000000)
#define IN_APP(offset) (APP_ADDRESS + (offset))
#define IN_KERNEL(offset) (KERNEL_ADDRESS + SLIDE + (offset))
#define IN_LIBC(offset) (LIBC_ADDRESS + SLIDE + (offset))

static const struct fixture_image app = {{0xA1},
                                         .symbols = {{"_leaf", 0x1000, FIXTURE_LOCAL},
                                                     {"__Z6callerv", 0x1040, FIXTURE_EXTERNAL},
                                                     {"_main", 0x1800, FIXTURE_EXTERNAL}},
                                         .function_starts = {0x1000, 0x1040, 0x1400, 0x1800}};

static const struct fixture_image libraries[] = {
    {{0xB1},
     .symbols = {{"_poll", 0x1000, FIXTURE_EXTERNAL}},
     .function_starts = {0x1000, 0x1100},
     .cached_address = KERNEL_ADDRESS},
    {{0xB2},
     .symbols = {{"_qsort", 0x1000, FIXTURE_EXTERNAL}, {"<redacted>", 0x1100, FIXTURE_LOCAL}},
     .function_starts = {0x1000, 0x1100},
     .cached_address = LIBC_ADDRESS},
};

static void write_cache(struct simulation *mac, bool is_old)
{
    struct buffer files[2] = {0};
    add_macho(&files[0], &libraries[0]);
    add_macho(&files[1], &libraries[1]);
    const struct cache_member members[] = {{"/usr/lib/libkernel.dylib", buffer_text(&files[0])},
                                           {"/usr/lib/libc.dylib", buffer_text(&files[1])}};
    app_write_cache(mac, 0xC0, members, COUNT_OF(members), is_old);
    buffer_clear(&files[0]);
    buffer_clear(&files[1]);
}

static void begin(struct simulation *mac)
{
    mac_init(mac);
    write_macho("mac/App", &app);
    capture_at(&mac->script, TICK_AT_MS(1), APP_TID, 0);
}

static void announce(struct simulation *mac, const char *path, const uint8_t *uuid,
                     uint64_t address)
{
    char *resolved = realpath(path, NULL);
    app_announce_image(&mac->script, resolved ? resolved : path, uuid, address);
    free(resolved);
}

static void map_app(struct simulation *mac, const char *path)
{
    struct stat status;
    struct kernel_region region = {APP_ADDRESS, 0x2000, 0, true};
    assert_int_equal(stat(path, &status), 0);
    region.inode = status.st_ino;
    snprintf(region.path, sizeof region.path, "%s", path);
    ARRAY_PUSH(&mac->regions, region);
}

/* Returns what it said. */
static const char *record_and_take_files_away(struct simulation *mac, const char *option)
{
    const struct outcome outcome = RECORD(mac, "-o", OUT, "--duration=100ms", option);
    assert_int_equal(outcome.status, 0);
    simulation_clear(mac);
    remove_tree("mac");
    remove_tree(CACHE_FOLDER);
    return outcome.err;
}

static const char *attach_and_take_files_away(struct simulation *mac)
{
    return record_and_take_files_away(mac, label_printf("--pid=%d", (int)getppid()).text);
}

#define SAMPLE(mac, ...) app_sample(&(mac)->script, getppid(), APP_STACK(__VA_ARGS__))

TEST(announced_images_are_named_and_a_stripped_function_is_not)
{
    struct simulation mac;
    begin(&mac);
    announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
    SAMPLE(&mac, IN_APP(0x1010), IN_APP(0x1804), IN_APP(0x1804));
    SAMPLE(&mac, IN_APP(0x1410), IN_APP(0x1400), IN_APP(0x1400)); /* after a function's last call */
    assert_lacks(record_and_take_files_away(&mac, NULL), "warning");
    assert_string_equal(ROWS(SAMPLED), "App`leaf App`main\nApp`? App`caller()");
    assert_string_equal(ROWS("SELECT name FROM warnings"), "");
}

/* By distance alone, each of these would be judged the other way. */
TEST(the_functions_tell_whether_the_link_register_is_a_caller)
{
    struct simulation mac;
    begin(&mac);
    announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
    SAMPLE(&mac, IN_APP(0x1010), IN_APP(0x1804), IN_APP(0x1050) | UINT64_C(0x5A) << 48);
    SAMPLE(&mac, IN_APP(0x1F00), IN_APP(0x1044), IN_APP(0x1810));
    record_and_take_files_away(&mac, NULL);
    assert_string_equal(ROWS(SAMPLED), "App`leaf App`caller() App`main\nApp`main App`caller()");
}

TEST(a_file_of_another_build_names_nothing)
{
    for (int is_attached = 0; is_attached <= 1; is_attached++) {
        struct simulation mac;
        begin(&mac);
        if (is_attached)
            map_app(&mac, "mac/App");
        else
            announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
        write_macho("mac/new", &(struct fixture_image){
                                   {0xEE}, .symbols = {{"_wrong", 0x1000, FIXTURE_EXTERNAL}}});
        assert_int_equal(rename("mac/new", "mac/App"), 0);
        SAMPLE(&mac, IN_APP(0x1010), 0);
        attach_and_take_files_away(&mac);
        assert_string_equal(ROWS(SAMPLED), "App`?");
    }
}

TEST(a_child_has_its_parents_names_until_its_exec)
{
    struct simulation mac;
    begin(&mac);
    announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
    EMIT(&mac.script, 0x07000004, 300, 9000001, 0, 51);
    mac.script.tid = 300;
    app_sample(&mac.script, 9000001, APP_STACK(IN_APP(0x1010), 0));
    EMIT(&mac.script, 0x07000008, 9000001);
    app_sample(&mac.script, 9000001, APP_STACK(IN_APP(0x1010), 0));
    record_and_take_files_away(&mac, NULL);
    assert_string_equal(ROWS(SAMPLED), "App`leaf\n?`?");
}

static void sample_libraries(struct simulation *mac)
{
    SAMPLE(mac, IN_KERNEL(0x1008), IN_LIBC(0x1010), IN_LIBC(0x1110), IN_APP(0x1804), 0);
    SAMPLE(mac, IN_KERNEL(0x1108), IN_KERNEL(0x8000), 0); /* stripped, and between two images */
}

#define LIBRARY_STACKS \
    "libkernel.dylib`poll libc.dylib`qsort libc.dylib`? App`main\nlibkernel.dylib`? ?`?"

TEST(the_shared_cache_names_announced_libraries)
{
    for (int is_old = 0; is_old <= 1; is_old++) {
        struct simulation mac;
        begin(&mac);
        write_cache(&mac, is_old);
        announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
        announce(&mac, "/usr/lib/libkernel.dylib", libraries[0].uuid, IN_KERNEL(0));
        announce(&mac, "/usr/lib/libc.dylib", libraries[1].uuid, IN_LIBC(0));
        sample_libraries(&mac);
        record_and_take_files_away(&mac, NULL);
        assert_string_equal(ROWS(SAMPLED), LIBRARY_STACKS);
    }
}

TEST(a_running_process_has_its_own_cache_at_its_own_slide)
{
    for (int has_own = 0; has_own <= 1; has_own++) {
        struct simulation mac;
        begin(&mac);
        write_cache(&mac, false);
        map_app(&mac, "mac/App");
        mac.system_cache = (struct simulated_cache){has_own ? SLIDE + 0x10000 : SLIDE, {0xC0}};
        mac.own_cache = (struct simulated_cache){SLIDE, {has_own ? 0xC0 : 0}};
        sample_libraries(&mac);
        assert_lacks(attach_and_take_files_away(&mac), "warning");
        assert_string_equal(ROWS(SAMPLED), LIBRARY_STACKS);
    }
}

TEST(another_cache_than_the_processs_names_nothing_and_is_told_of)
{
    struct simulation mac;
    begin(&mac);
    write_cache(&mac, false);
    mac.system_cache = (struct simulated_cache){SLIDE, {0xDD}};
    SAMPLE(&mac, IN_KERNEL(0x1008), 0);
    assert_contains(attach_and_take_files_away(&mac), "shared cache was not found");
    assert_string_equal(ROWS(SAMPLED), "?`?");
    assert_string_equal(ROWS("SELECT name FROM warnings"), "recorder-names");
}

TEST(a_subcache_of_another_build_costs_names_and_no_images)
{
    struct simulation mac;
    struct buffer subcache = {0};
    begin(&mac);
    write_cache(&mac, true);
    read_file(CACHE_PATH ".1", &subcache);
    subcache.data[88] ^= 1;
    write_file(CACHE_PATH ".1", buffer_text(&subcache));
    buffer_clear(&subcache);
    mac.system_cache = (struct simulated_cache){SLIDE, {0xC0}};
    SAMPLE(&mac, IN_KERNEL(0x1008), IN_LIBC(0x1010), 0);
    attach_and_take_files_away(&mac);
    assert_string_equal(ROWS(SAMPLED), "libkernel.dylib`poll libc.dylib`?");
}

/* Returns the address that the linker gave `inner`. */
static uint64_t link_with_lld(const char *kind, const char *path, struct buffer *file)
{
    char *command = string_printf(
        "PATH=$PATH:$(dirname \"$(readlink -f \"$(command -v clang)\")\") && mkdir -p mac &&"
        " for tool in clang ld64.lld llvm-nm llvm-strip dsymutil; do command -v $tool || exit 77;"
        " done >/dev/null && echo 'static int inner(int n) { return n * 3; }"
        " int main(void) { return inner(2); }' |"
        " clang --target=arm64-apple-macos11 -g -xc -c - -o mac/a.o && p=%s &&"
        " ld64.lld -arch arm64 -platform_version macos 11.0 11.0 %s -o $p mac/a.o &&"
        " llvm-nm $p | grep _inner >address && if [ $p = mac/Linked ]; then"
        " dsymutil $p && llvm-strip $p; fi",
        path, kind);
    const int status = system(command); /* NOLINT(cert-env33-c): it is made of constants */
    free(command);
    if (WEXITSTATUS(status) == 77)
        skip();
    assert_int_equal(status, 0);
    read_file("address", file);
    const uint64_t address = strtoull(file->data, NULL, 16);
    buffer_truncate(file, 0);
    read_file(path, file);
    return address;
}

TEST(a_linked_program_is_named_from_its_dsym_and_a_linked_library_from_a_cache)
{
    struct simulation mac;
    struct buffer program = {0}, library = {0};
    const uint64_t in_program = link_with_lld("-execute", "mac/Linked", &program);
    const uint64_t in_library = link_with_lld("-dylib", "mac/libl.dylib", &library);
    begin(&mac);
    map_app(&mac, "mac/Linked");
    app_write_cache(&mac, 0xC0,
                    &(struct cache_member){"/usr/lib/libl.dylib", buffer_text(&library)}, 1, false);
    mac.system_cache = (struct simulated_cache){KERNEL_ADDRESS, {0xC0}};
    SAMPLE(&mac, KERNEL_ADDRESS + in_library, in_program + 4, in_program, 0);
    attach_and_take_files_away(&mac);
    assert_string_equal(ROWS(SAMPLED), "libl.dylib`inner Linked`inner Linked`main");
    buffer_clear(&program);
    buffer_clear(&library);
}

TEST(a_file_that_only_root_can_read_names_nothing)
{
    if (geteuid() != 0)
        skip();
    for (int is_readable = 0; is_readable <= 1; is_readable++) {
        struct simulation mac;
        begin(&mac);
        announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
        SAMPLE(&mac, IN_APP(0x1010), 0);
        assert_true(chmod(".", 0777) == 0 && chmod("mac", 0755) == 0 &&
                    chmod("mac/App", is_readable ? 0644 : 0600) == 0);
        unlink(OUT);
        setenv("SUDO_UID", "54321", true);
        setenv("SUDO_GID", "54321", true);
        record_and_take_files_away(&mac, NULL);
        unsetenv("SUDO_UID");
        assert_string_equal(ROWS(SAMPLED), is_readable ? "App`leaf" : "App`?");
    }
}

static int signal_for_namer;

/* It is the last process that the recorder leaves out. */
static void signal_namer(struct simulation *mac, enum kdebug_operation operation)
{
    if (operation != KDEBUG_WAIT || mac->now_tick != SIMULATED_FIRST_TICK)
        return;
    const pid_t namer = mac->marked_pids.items[mac->marked_pids.count - 1];
    kill(namer, signal_for_namer);
    siginfo_t effect;
    waitid(P_PID, (id_t)namer, &effect, WEXITED | WSTOPPED | WNOWAIT);
}

/* The calls fill more than half of the queue, which is as long as a namer is waited for. */
TEST(a_namer_that_dies_or_hangs_costs_no_records)
{
    for (int hangs = 0; hangs <= 1; hangs++) {
        struct simulation mac;
        begin(&mac);
        announce(&mac, "mac/App", app.uuid, APP_ADDRESS);
        SAMPLE(&mac, IN_APP(0x1010), 0);
        for (uint64_t i = 0; i < 12000; i++)
            mac_call(&mac, i);
        signal_for_namer = hangs ? SIGSTOP : SIGKILL;
        mac.before = signal_namer;
        assert_contains(record_and_take_files_away(&mac, "--buffer=32768"),
                        hangs ? "warning: " : "died");
        assert_string_equal(ROWS(SAMPLED), "App`?");
        assert_string_equal(ROWS("SELECT count(*) FROM intervals WHERE kind = 'syscall'"), "12000");
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    }
}

static void wait_twice(struct simulation *mac)
{
    const struct app_stack stack = APP_STACK(IN_APP(0x1010), IN_APP(0x1804), 0);
    begin(mac);
    announce(mac, "mac/App", app.uuid, APP_ADDRESS);
    app_wait(&mac->script, getppid(), 30 * SIMULATED_TICKS_PER_MS, stack);
    SAMPLE(mac, IN_APP(0x1050), IN_APP(0x1804), 0);
    app_wait(&mac->script, getppid(), SIMULATED_TICKS_PER_MS / 2, stack);
}

TEST(a_long_wait_has_its_stack_and_no_weight)
{
    struct simulation mac;
    wait_twice(&mac);
    attach_and_take_files_away(&mac);
    assert_string_equal(ROWS("SELECT duration_ns / 1000, detail, is_open FROM " BLOCKED),
                        "30000|poll|0\n500|poll|0");
    assert_string_equal(ROWS(STACKS(BLOCKED " LIMIT 1")), "App`leaf App`main");
    assert_string_equal(ROWS("SELECT stack_id NOTNULL FROM " BLOCKED), "1\n0");
    assert_string_equal(ROWS("SELECT count(*), sum(weight) FROM samples"), "1|1000000");
    assert_contains(RUN("why", "--no-cache", "--thread=100", OUT).out, "leaf");
}

TEST(waits_go_by_the_sampling_period_and_can_be_had_alone_or_left_out)
{
    static const struct {
        const char *option, *stacks;
    } cases[] = {{"--sample-every=100us", "1\n1"},
                 {"--events=waits", "1\n0"},
                 {"--events=states,samples", "0\n0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulation mac;
        wait_twice(&mac);
        record_and_take_files_away(&mac, cases[i].option);
        assert_string_equal(ROWS("SELECT stack_id NOTNULL FROM " BLOCKED), cases[i].stacks);
    }
}

RUN_TESTS(
    cmocka_unit_test(announced_images_are_named_and_a_stripped_function_is_not),
    cmocka_unit_test(the_functions_tell_whether_the_link_register_is_a_caller),
    cmocka_unit_test(a_file_of_another_build_names_nothing),
    cmocka_unit_test(a_child_has_its_parents_names_until_its_exec),
    cmocka_unit_test(the_shared_cache_names_announced_libraries),
    cmocka_unit_test(a_running_process_has_its_own_cache_at_its_own_slide),
    cmocka_unit_test(another_cache_than_the_processs_names_nothing_and_is_told_of),
    cmocka_unit_test(a_subcache_of_another_build_costs_names_and_no_images),
    cmocka_unit_test(a_linked_program_is_named_from_its_dsym_and_a_linked_library_from_a_cache),
    cmocka_unit_test(a_file_that_only_root_can_read_names_nothing),
    cmocka_unit_test(a_namer_that_dies_or_hangs_costs_no_records),
    cmocka_unit_test(a_long_wait_has_its_stack_and_no_weight),
    cmocka_unit_test(waits_go_by_the_sampling_period_and_can_be_had_alone_or_left_out))
