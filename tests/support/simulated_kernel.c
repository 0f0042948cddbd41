#include "tests/support/simulated_kernel.h"

#include "core/base/arith.h"
#include "core/load/recorder.h"
#include "import/import.h"

#include <errno.h>
#include <signal.h>

#define STORAGE_UNIT_RECORDS 2048
#define MAX_ACTIONS 32
#define MAX_TIMERS 8
#define SHORTEST_PERIOD_TICKS (SIMULATED_TICKS_PER_MS / 20)
#define EXEC_TICKS (2 * SIMULATED_TICKS_PER_MS)
#define USER_FLAGS 0x602

#define CLASS_TRACE 7
#define CLASS_KPERF 37
#define FAMILY_INTERRUPT 0x0105
#define FAMILY_SCHEDULER 0x0140
#define FAMILY_TIMER 0x2503
#define SAMPLER_THREAD 0x1
#define SAMPLER_USER_STACK 0x8
#define PENDS_USER_OUTSIDE_INTERRUPT 0x11
#define EVENT_SWITCH 0x01400000
#define EVENT_MAKE_RUNNABLE 0x01400018
#define EVENT_SAMPLE 0x25000000
#define EVENT_SAMPLED_THREAD 0x25010004
#define EVENT_WAIT_SAMPLE 0x25090004
#define EVENT_CALLER_WOKEN 0x01400040 /* stands for all that the scheduler logs of a wait */
#define EVENT_EXEC 0x07000008
#define EVENT_LOST 0x07020008
#define EVENT_TIMER_FIRED 0x25030000

static int violate(struct simulation *self, const char *rule)
{
    self->violation = self->violation ? self->violation : rule;
    return 0;
}

static const struct simulated_thread *find_thread(const struct simulation *self, uint64_t tid)
{
    ARRAY_EACH (const struct simulated_thread, thread, &self->threads)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

/* ---- Logging ---- */

static int *find_mark(const struct simulation *self, int pid)
{
    ARRAY_EACH (int, marked, &self->marked_pids)
        if (*marked == pid)
            return marked;
    return NULL;
}

static bool passes_filters(const struct simulation *self, const struct record *record)
{
    const struct simulated_thread *thread = find_thread(self, record->tid);
    const struct simulated_sampler *sampler = &self->sampler;
    const int pid = thread ? thread->pid : 0;
    const uint32_t class = debugid_class(record->debugid), family = debugid_family(record->debugid);
    if (class == CLASS_TRACE)
        return true;
    if (self->has_filter && !(self->filter.bits[family >> 3] >> (family & 7) & 1))
        return false;
    if (class == CLASS_KPERF && !self->is_in_lazy_block)
        return sampler->is_on && sampler->timer_action && sampler->period_ticks &&
               (family == FAMILY_TIMER ||
                (sampler->samplers && (sampler->only_pid == -1 || sampler->only_pid == pid)));
    return family == FAMILY_SCHEDULER || family == FAMILY_INTERRUPT || !self->pid_mode ||
           (find_mark(self, pid) != NULL) == (self->pid_mode == KDEBUG_ONLY_PID);
}

static size_t unread_count(const struct simulation *self)
{
    return self->logged.count - self->first_unread;
}

/* An exec is logged while the old process still has the pid. The new one inherits no mark. */
static void step_exec(struct simulation *self, const struct record *record)
{
    if (self->execing_pid && record->tick >= self->exec_done_tick) {
        int *mark = find_mark(self, self->execing_pid);
        if (mark)
            *mark = -1;
        self->execing_pid = 0;
    }
    if (record->debugid == EVENT_EXEC) {
        self->execing_pid = (int)record->args[0];
        self->exec_done_tick = record->tick + EXEC_TICKS;
    }
}

static void log_record(struct simulation *self, const struct record *record)
{
    step_exec(self, record);
    if (!self->is_on || !passes_filters(self, record))
        return;
    if (unread_count(self) == self->capacity) {
        self->first_unread += STORAGE_UNIT_RECORDS;
        self->has_wrapped = true;
    }
    struct kernel_record logged = {
        record->tick, {0}, record->tid, record->debugid, (uint32_t)record->cpu};
    memcpy(logged.args, record->args, sizeof logged.args);
    if (record->debugid == EVENT_TIMER_FIRED)
        logged.args[2] = self->sampler.period_ticks;
    ARRAY_PUSH(&self->logged, logged);
    self->logged_count++;
}

/* As kperf_lazy_wait_sample(), which heeds neither kperf.sampling nor the timers. */
static void sample_wait(struct simulation *self, struct record record)
{
    const struct simulated_sampler *sampler = &self->sampler;
    const struct simulated_thread *thread = find_thread(self, record.tid);
    const uint64_t tick = record.tick, tid = record.tid, pid = thread ? (uint64_t)thread->pid : 0;
    const uint32_t left = map_get(&self->left_cpu_tick, tid),
                   woken = map_get(&self->woken_tick, tid);
    if (!sampler->wait_action || woken < left || woken - left <= sampler->long_wait_ticks)
        return;
    const struct record records[] = {
        {tick, {woken - left}, tid, EVENT_WAIT_SAMPLE},
        {tick,
         {sampler->samplers, 1, 1, PENDS_USER_OUTSIDE_INTERRUPT},
         tid,
         EVENT_SAMPLE | FUNCTION_START},
        {tick, {pid, tid, 0, 0x3}, tid, EVENT_SAMPLED_THREAD},
        {tick, {sampler->samplers}, tid, EVENT_SAMPLE | FUNCTION_END},
    };
    const bool passes = sampler->only_pid == -1 || sampler->only_pid == (int)pid;
    self->is_in_lazy_block = true;
    for (size_t i = 0; i < (passes && sampler->samplers & SAMPLER_THREAD ? COUNT_OF(records) : 1);
         i++)
        log_record(self, &records[i]);
    self->is_in_lazy_block = false;
    if (passes && sampler->samplers & SAMPLER_USER_STACK)
        map_put(&self->has_pending_stack, tid, true);
}

static void play(struct simulation *self, const struct record *record)
{
    const uint32_t since_start = (uint32_t)(record->tick - SIMULATED_FIRST_TICK + 1);
    if (record->debugid == EVENT_SWITCH)
        map_put(&self->left_cpu_tick, record->tid, since_start);
    if (record->debugid == EVENT_MAKE_RUNNABLE)
        map_put(&self->woken_tick, record->args[0], since_start);
    if (record->debugid == SCRIPT_ON_CPU) {
        sample_wait(self, *record);
    } else if (record->debugid == SCRIPT_PENDED_STACK) {
        self->is_in_lazy_block = true;
        self->skips_block = map_get(&self->has_pending_stack, record->tid) != true;
        map_put(&self->has_pending_stack, record->tid, 2);
    } else if (!self->skips_block) {
        log_record(self, record);
    }
    if (record->debugid == (EVENT_SAMPLE | FUNCTION_END))
        self->is_in_lazy_block = self->skips_block = false;
}

static int wait_for_events(struct simulation *self, size_t *length)
{
    if (!*length)
        return violate(self, "a wait of 0 ms lasts for ever");
    self->longest_wait_ms = MAX(self->longest_wait_ms, *length);
    self->now_tick += *length * SIMULATED_TICKS_PER_MS;
    const struct record *script = self->script.records.items;
    while (self->next_in_script < self->script.records.count &&
           script[self->next_in_script].tick <= self->now_tick)
        play(self, &script[self->next_in_script++]);
    log_record(self, &(struct record){self->now_tick, .debugid = EVENT_CALLER_WOKEN});
    *length = unread_count(self) >= self->capacity / 2;
    return 0;
}

/* ---- kdebug ---- */

static int read_records(struct simulation *self, struct kernel_record *records, size_t *length)
{
    const size_t room = *length / sizeof *records;
    size_t count = 0;
    *length = 0;
    if (!room || !self->capacity)
        return EINVAL;
    if (self->has_wrapped)
        records[count++] = (struct kernel_record){self->logged.items[self->first_unread].tick,
                                                  .debugid = EVENT_LOST};
    self->has_wrapped = false;
    while (count < room && unread_count(self))
        records[count++] = self->logged.items[self->first_unread++];
    if (!unread_count(self))
        self->logged.count = self->first_unread = 0;
    if (self->overflow_tick && self->now_tick >= self->overflow_tick) {
        self->overflow_tick = 0;
        self->is_on = false;
    }
    *length = count;
    return 0;
}

static int read_threads(struct simulation *self, struct kernel_thread *entries, size_t *length)
{
    const size_t room = *length / sizeof *entries, live_count = self->threads.count;
    size_t count = 0;
    *length = 0;
    if (!room)
        return violate(self, "no room for a thread is taken as room for all");
    if (room < live_count + live_count / 4)
        return EINVAL;
    ARRAY_EACH (const struct simulated_thread, thread, &self->threads) {
        if (thread->born_tick > self->now_tick)
            continue;
        entries[count] = (struct kernel_thread){thread->tid, thread->pid ? thread->pid : 1};
        memcpy(entries[count++].process_name, thread->process,
               strnlen(thread->process, sizeof entries->process_name - 1));
    }
    *length = count * sizeof *entries;
    return 0;
}

static int mark_process(struct simulation *self, enum kdebug_operation mode,
                        const struct kernel_pid_switch *mark, size_t length)
{
    if (length < sizeof *mark)
        return EINVAL;
    if (kill((pid_t)mark->pid, 0) != 0 && errno == ESRCH)
        return ESRCH;
    if (mark->is_on != 1 || (self->pid_mode && self->pid_mode != mode))
        return violate(self, "the marks of one mode would count for the other");
    self->pid_mode = mode;
    if (!find_mark(self, (int)mark->pid))
        ARRAY_PUSH(&self->marked_pids, (int)mark->pid);
    return 0;
}

static int enable(struct simulation *self, int value)
{
    if (value && (value != 1 || !self->capacity))
        return EINVAL;
    if (value && unread_count(self))
        violate(self, "enabling discards the records that are unread");
    self->is_on = value;
    return 0;
}

static int remove_buffers(struct simulation *self)
{
    self->is_on = self->has_wrapped = self->has_filter = self->owns_tracing = false;
    self->wanted_records = self->capacity = self->first_unread = 0;
    self->pid_mode = 0;
    ARRAY_CLEAR(&self->marked_pids);
    ARRAY_CLEAR(&self->logged);
    return 0;
}

static int set_up(struct simulation *self)
{
    if (!self->wanted_records)
        violate(self, "the size must be set before the buffers are made");
    self->is_on = false;
    self->capacity = MAX(self->wanted_records / STORAGE_UNIT_RECORDS, 4) * STORAGE_UNIT_RECORDS;
    return 0;
}

static int injected_failure(struct simulation *self)
{
    const int call = ++self->call_count;
    return call >= self->failing_call && call - self->failing_call < self->failure_count
               ? self->failure_code
               : 0;
}

/* `owns` is NULL for a call that only looks. */
static int admit(struct simulation *self, bool *owns)
{
    const int code = injected_failure(self);
    if (code)
        return code;
    if (owns && self->rival_pid)
        return EBUSY;
    if (self->is_unprivileged)
        return EPERM;
    if (owns)
        *owns = true;
    return 0;
}

static int kdebug(void *context, enum kdebug_operation operation, int value, void *buffer,
                  size_t *length)
{
    struct simulation *self = context;
    if (self->before)
        self->before(self, operation);
    const int code = admit(self, operation == KDEBUG_READ_THREADS ? NULL : &self->owns_tracing);
    if (code)
        return code;
    switch (operation) {
    case KDEBUG_SET_FLAGS:
        return value & ~USER_FLAGS ? violate(self, "there is no such flag") : 0;
    case KDEBUG_ENABLE:
        return enable(self, value);
    case KDEBUG_SET_BUFFER:
        self->wanted_records = (size_t)value;
        return self->capacity ? violate(self, "a size set after the buffers are made is lost") : 0;
    case KDEBUG_SET_UP:
        return set_up(self);
    case KDEBUG_REMOVE:
        return remove_buffers(self);
    case KDEBUG_READ:
        return read_records(self, buffer, length);
    case KDEBUG_ONLY_PID:
    case KDEBUG_EXCLUDE_PID:
        return mark_process(self, operation, buffer, *length);
    case KDEBUG_READ_THREADS:
        return read_threads(self, buffer, length);
    case KDEBUG_SET_TYPE_FILTER:
        if (*length != 8192)
            return EINVAL;
        self->filter = *(const struct type_filter *)buffer;
        self->has_filter = true;
        return 0;
    case KDEBUG_WAIT:
        return wait_for_events(self, length);
    }
    return ENOTSUP;
}

/* ---- kperf ---- */

static int set_number(struct simulation *self, struct text name, int number)
{
    struct simulated_sampler *sampler = &self->sampler;
    if (text_is(name, "reset")) {
        *sampler =
            (struct simulated_sampler){sampler->action_count, sampler->timer_count, .only_pid = -1};
        self->owns_sampler = false;
    } else if (text_is(name, "sampling")) {
        if (number && !sampler->action_count)
            return ECANCELED;
        sampler->is_on = number;
    } else if (text_is(name, "action.count")) {
        if (number < sampler->action_count || number > MAX_ACTIONS)
            return EINVAL;
        sampler->action_count = number;
    } else if (text_is(name, "lazy.wait_action")) {
        if (number < 0 || number > sampler->action_count)
            return EPERM; /* it returns 1 */
        if (number && !sampler->long_wait_ticks)
            violate(self, "with no threshold yet, every wait is sampled");
        sampler->wait_action = number;
    } else if (text_is(name, "timer.count")) {
        if (sampler->is_on || number > MAX_TIMERS)
            return sampler->is_on ? EBUSY : EINVAL;
        sampler->timer_count = number;
    } else {
        return EINVAL;
    }
    return 0;
}

static int set_pair(struct simulation *self, struct text name, uint64_t id, uint64_t value)
{
    struct simulated_sampler *sampler = &self->sampler;
    const bool is_of_timer = text_starts_with(name, "timer.");
    if (is_of_timer ? id >= (uint64_t)sampler->timer_count
                    : !id || id > (uint64_t)sampler->action_count)
        return EINVAL;
    if (is_of_timer && sampler->is_on)
        return EBUSY;
    if (text_is(name, "action.samplers"))
        sampler->samplers = value;
    else if (text_is(name, "action.filter_by_pid"))
        sampler->only_pid = (int)value;
    else if (text_is(name, "timer.period"))
        sampler->period_ticks = MAX(value, SHORTEST_PERIOD_TICKS);
    else if (text_is(name, "timer.action"))
        sampler->timer_action = value;
    else if (!text_is(name, "action.ucallstack_depth") || value < 2 || value > 256)
        return EINVAL;
    return 0;
}

static int set(void *context, const char *name, const void *value, size_t size)
{
    struct simulation *self = context;
    if (self->lacks_sampler || !text_starts_with(text_of(name), "kperf."))
        return ENOENT;
    const int code = admit(self, &self->owns_sampler);
    const struct text setting = text_skip(text_of(name), strlen("kperf."));
    const uint64_t *pair = value;
    if (!code && size == sizeof *pair && text_is(setting, "lazy.wait_time_threshold")) {
        self->sampler.long_wait_ticks = *pair;
        return 0;
    }
    return code                       ? code
           : size == sizeof(int)      ? set_number(self, setting, *(const int *)value)
           : size == 2 * sizeof *pair ? set_pair(self, setting, pair[0], pair[1])
                                      : EINVAL;
}

static int give(struct text answer, void *value, size_t size)
{
    if (size < answer.length)
        return ENOMEM;
    memcpy(value, answer.data, answer.length);
    return 0;
}

static int get(void *context, const char *name, void *value, size_t size)
{
    struct simulation *self = context;
    if (strcmp(name, "ktrace.owning_pid") == 0)
        return give((struct text){(const char *)&self->rival_pid, sizeof(int)}, value, size);
    if (strcmp(name, "sysctl.proc_translated") == 0)
        return give((struct text){(const char *)&(int){self->is_translated}, sizeof(int)}, value,
                    size);
    if (strcmp(name, "ktrace.configured_by") == 0)
        return give(TEXT("fs_usage\0"), value, size);
    if (self->lacks_sampler || strcmp(name, "kperf.action.count") != 0)
        return ENOENT;
    const int code = admit(self, &self->owns_sampler);
    return code ? code
                : give((struct text){(const char *)&self->sampler.action_count, sizeof(int)}, value,
                       size);
}

/* ---- The rest ---- */

static int thread_name(void *context, int pid, uint64_t tid, char name[THREAD_NAME_BYTES])
{
    const struct simulated_thread *thread = find_thread(context, tid);
    if (!thread || thread->pid != pid)
        return ESRCH;
    snprintf(name, THREAD_NAME_BYTES, "%s", thread->name ? thread->name : "");
    return 0;
}

static int region(void *context, int pid, uint64_t address, struct kernel_region *found)
{
    const struct simulation *self = context;
    ARRAY_EACH (const struct kernel_region, mapped, &self->regions) {
        if (pid && address < mapped->address + mapped->size_bytes) {
            *found = *mapped;
            return 0;
        }
    }
    return EINVAL;
}

static void add_item(struct buffer *out, uint32_t type, struct text bytes)
{
    const size_t size = (bytes.length + 15) / 16 * 16;
    capture_add_number(out, type, 4);
    capture_add_number(out, size, 4);
    capture_add_number(out, size - bytes.length, 8);
    buffer_add(out, bytes);
    for (size_t i = bytes.length; i < size; i++)
        buffer_add_char(out, 0);
}

static int stackshot(void *context, int pid, struct buffer *out)
{
    const struct simulation *self = context;
    const bool has_own = self->own_cache.uuid[0];
    const uint64_t process[] = {(uint64_t)pid, has_own ? 0x80000000 : 0x40000000};
    add_item(out, 0x59A25807, NO_TEXT);
    add_item(out, 0x908, KEY_OF(self->system_cache));
    add_item(out, 0x905, KEY_OF(process));
    if (has_own)
        add_item(out, 0x908, KEY_OF(self->own_cache));
    add_item(out, 0xF19158ED, NO_TEXT);
    return 0;
}

static int own_path(void *context, char path[OWN_PATH_BYTES])
{
    const struct simulation *self = context;
    if (self->own_path)
        snprintf(path, OWN_PATH_BYTES, "%s", self->own_path);
    return self->own_path ? 0 : ESRCH;
}

static void signpost(void *context, bool is_end)
{
    (void)context;
    (void)is_end;
}

static uint64_t continuous_ticks(void *context)
{
    const struct simulation *self = context;
    return self->now_tick + self->slept_ticks;
}

static uint64_t now_ticks(void *context)
{
    return ((const struct simulation *)context)->now_tick;
}

static uint64_t ticks_per_second(void *context)
{
    (void)context;
    return 1000 * SIMULATED_TICKS_PER_MS;
}

void simulation_init(struct simulation *simulation)
{
    *simulation = (struct simulation){
        .kernel = {kdebug, get, set, thread_name, region, stackshot, now_ticks, continuous_ticks,
                   ticks_per_second, own_path, signpost, .context = simulation},
        .script = {.is_apple_silicon = true, .tick = SIMULATED_FIRST_TICK},
        .now_tick = SIMULATED_FIRST_TICK,
        .sampler = {.only_pid = -1},
    };
}

void simulation_clear(struct simulation *simulation)
{
    remove_buffers(simulation);
    ARRAY_CLEAR(&simulation->threads);
    ARRAY_CLEAR(&simulation->regions);
    map_clear(&simulation->left_cpu_tick);
    map_clear(&simulation->woken_tick);
    map_clear(&simulation->has_pending_stack);
    capture_clear(&simulation->script);
}

bool simulation_is_at_rest(const struct simulation *simulation)
{
    return !simulation->is_on && !simulation->capacity && !simulation->sampler.is_on &&
           !simulation->sampler.timer_action && !simulation->sampler.wait_action &&
           !simulation->owns_tracing && !simulation->owns_sampler;
}

const struct loader *simulation_loader(struct simulation *simulation)
{
    static struct loader loader;
    loader = import_loader;
    loader.recorder.kernel = &simulation->kernel;
    return &loader;
}
