/* A thread's visits to the kernel: system calls with their paths, faults and interrupts. */
#include "import/kdebug/machine.h"

#define CLASS_BSD 4
#define MAX_PATHS_BYTES 8192

/* Darwin's numbers, which are not those of the machine that reads the capture. */
static const char *const errno_names[] = {
    NULL,
    "EPERM",
    "ENOENT",
    "ESRCH",
    "EINTR",
    "EIO",
    "ENXIO",
    "E2BIG",
    "ENOEXEC",
    "EBADF",
    "ECHILD",
    "EDEADLK",
    "ENOMEM",
    "EACCES",
    "EFAULT",
    "ENOTBLK",
    "EBUSY",
    "EEXIST",
    "EXDEV",
    "ENODEV",
    "ENOTDIR",
    "EISDIR",
    "EINVAL",
    "ENFILE",
    "EMFILE",
    "ENOTTY",
    "ETXTBSY",
    "EFBIG",
    "ENOSPC",
    "ESPIPE",
    "EROFS",
    "EMLINK",
    "EPIPE",
    "EDOM",
    "ERANGE",
    "EAGAIN",
    "EINPROGRESS",
    "EALREADY",
    "ENOTSOCK",
    "EDESTADDRREQ",
    "EMSGSIZE",
    "EPROTOTYPE",
    "ENOPROTOOPT",
    "EPROTONOSUPPORT",
    "ESOCKTNOSUPPORT",
    "ENOTSUP",
    "EPFNOSUPPORT",
    "EAFNOSUPPORT",
    "EADDRINUSE",
    "EADDRNOTAVAIL",
    "ENETDOWN",
    "ENETUNREACH",
    "ENETRESET",
    "ECONNABORTED",
    "ECONNRESET",
    "ENOBUFS",
    "EISCONN",
    "ENOTCONN",
    "ESHUTDOWN",
    "ETOOMANYREFS",
    "ETIMEDOUT",
    "ECONNREFUSED",
    "ELOOP",
    "ENAMETOOLONG",
    "EHOSTDOWN",
    "EHOSTUNREACH",
    "ENOTEMPTY",
    "EPROCLIM",
    "EUSERS",
    "EDQUOT",
    "ESTALE",
    "EREMOTE",
    "EBADRPC",
    "ERPCMISMATCH",
    "EPROGUNAVAIL",
    "EPROGMISMATCH",
    "EPROCUNAVAIL",
    "ENOLCK",
    "ENOSYS",
    "EFTYPE",
    "EAUTH",
    "ENEEDAUTH",
    "EPWROFF",
    "EDEVERR",
    "EOVERFLOW",
    "EBADEXEC",
    "EBADARCH",
    "ESHLIBVERS",
    "EBADMACHO",
    "ECANCELED",
    "EIDRM",
    "ENOMSG",
    "EILSEQ",
    "ENOATTR",
    "EBADMSG",
    "EMULTIHOP",
    "ENODATA",
    "ENOLINK",
    "ENOSR",
    "ENOSTR",
    "EPROTO",
    "ETIME",
    "EOPNOTSUPP",
    "ENOPOLICY",
    "ENOTRECOVERABLE",
    "EOWNERDEAD",
    "EQFULL",
};

static const char *const fault_names[] = {
    "Fault",
    "Zero Fill",
    "Page In",
    "Copy On Write",
    "Page Cache Hit",
    "No Zero Fill",
    "Guard Page",
    "File Backed Page In",
    "Anonymous Memory Page In",
    "Decompress Memory",
    "Decompress From Swap",
    "Copy On Read",
};

static const char *const interrupt_names[] = {"Interrupt", "IPI", "Timer", "Device", "Counter"};

void add_errno(struct buffer *out, int64_t number)
{
    if (number > 0 && number < (int64_t)COUNT_OF(errno_names))
        buffer_printf(out, " failed: %s", errno_names[number]);
    else
        buffer_printf(out, " failed: errno %d", (int)number);
}

void calls_step(struct machine *machine, const struct record *record)
{
    struct thread *thread = machine->thread;
    if (debugid_function(record->debugid) == FUNCTION_END &&
        debugid_class(record->debugid) == CLASS_BSD)
        thread_learn_pid(machine, thread, record->args[3]);
    const struct span *span = spans_step(machine, &thread->spans, SPAN_CALL, record);
    thread->in_call = span ? event_name(machine, span->event) : 0;
}

/* A path can be logged both when its lookup starts and when it is done. */
static bool ends_with_path(struct text paths, struct text path)
{
    if (paths.length < path.length)
        return false;
    const size_t start = paths.length - path.length;
    return text_equal(text_skip(paths, start), path) && (!start || paths.data[start - 1] == ' ');
}

void calls_read_path(struct machine *machine, const struct record *record)
{
    struct text path = texts_assemble(machine, TEXT_PATH, record);
    while (text_ends_with(path, ">")) /* padding, where the lookup stopped before the end */
        path.length--;
    if (!path.length)
        return;
    struct span *call =
        machine->thread->in_call ? spans_innermost(&machine->thread->spans, SPAN_CALL) : NULL;
    const struct text earlier = text_of(call ? call->text : NULL);
    if (ends_with_path(earlier, path))
        return;
    if (call && earlier.length < MAX_PATHS_BYTES) {
        char *paths = string_printf("%.*s%s%.*s", TEXT_ARGS(earlier), call->text ? ", " : "",
                                    TEXT_ARGS(path));
        free(call->text);
        call->text = paths;
        return;
    }
    struct interval point = {.start_ns = machine->now_ns,
                             .duration_ns = NO_DURATION,
                             .name = constant_name(machine, "lookup"),
                             .owner = machine->thread->owner,
                             .cpu = machine->cpu->number};
    buffer_add(&machine->detail, path);
    write_described(machine, generic_kind(machine, debugid_class(record->debugid)), &point);
}

/* The kernel logs a BSD call's result as two ints. Most calls return only the first. */
static int64_t bsd_result(const struct record *end)
{
    enum {
        FORK = 2,
        PIPE = 42,
        VFORK = 66
    }; /* which have another use for the second */
    static const uint32_t wide_calls[] = {
        178, /* kdebug_trace_string */
        197, /* mmap */
        199, /* lseek */
        262, /* shmat */
        268, /* sem_open */
        360, /* bsdthread_create */
        372, /* thread_selfid */
        482, /* thread_selfusage */
    };
    const uint32_t call = debugid_code(end->debugid);
    const uint32_t low = (uint32_t)end->args[1], high = (uint32_t)end->args[2];
    bool is_wide = high && call != FORK && call != PIPE && call != VFORK;
    for (size_t i = 0; i < COUNT_OF(wide_calls); i++)
        is_wide |= call == wide_calls[i];
    return is_wide ? (int64_t)((uint64_t)high << 32 | low) : (int32_t)low;
}

static void describe_result(struct machine *machine, const struct record *end, struct interval *row)
{
    const bool is_bsd = debugid_class(end->debugid) == CLASS_BSD;
    const int32_t error = is_bsd ? (int32_t)end->args[0] : 0;
    const int64_t result = is_bsd ? bsd_result(end) : (int64_t)end->args[0];
    if (is_bsd)
        add_field(machine, "errno", error);
    /* A negative errno asks for a restart or a plain return, and is no failure. */
    if (error > 0) {
        add_errno(&machine->detail, error);
        row->tint = TINT_ORANGE;
    } else {
        buffer_add(&machine->detail, TEXT(" = "));
        buffer_add_int(&machine->detail, result);
        add_field(machine, "result", result);
    }
}

static void describe_plain_call(struct machine *machine, const struct span *span,
                                const struct record *end, struct interval *row)
{
    struct recent_call call = {{span->args[0], span->args[1], span->args[2], span->args[3],
                                end->args[0], end->args[1], end->args[2], span->event}};
    struct recent_call *recent =
        &machine->recent_calls[hash_text(KEY_OF(call.key)) % RECENT_CALL_COUNT];
    if (memcmp(recent->key, call.key, sizeof call.key) == 0) {
        row->detail = recent->detail;
        row->fields = recent->fields;
        row->tint = recent->tint;
        return;
    }
    add_arguments(&machine->detail, span->args);
    describe_result(machine, end, row);
    store_description(machine, row);
    call.detail = row->detail;
    call.fields = row->fields;
    call.tint = row->tint;
    *recent = call;
}

const struct interval_kind *describe_call(struct machine *machine, const struct span *span,
                                          const struct record *end, struct interval *row)
{
    row->name = event_name(machine, span->event);
    if (end && !span->text) {
        describe_plain_call(machine, span, end, row);
        return &machine->kinds.call;
    }
    if (span->text)
        buffer_printf(&machine->detail, "%s ", span->text);
    add_arguments(&machine->detail, span->args);
    if (end)
        describe_result(machine, end, row);
    return &machine->kinds.call;
}

void faults_step(struct machine *machine, const struct record *record)
{
    const struct span *span = spans_step(machine, &machine->thread->spans, SPAN_FAULT, record);
    machine->thread->in_fault = span ? constant_name(machine, "page fault") : 0;
}

/* START has only the page. A record within the fault has the exact address. */
bool faults_read_address(struct machine *machine, const struct record *record)
{
    const uint32_t code = debugid_code(record->debugid);
    struct span *fault =
        machine->thread->in_fault ? spans_innermost(&machine->thread->spans, SPAN_FAULT) : NULL;
    if (!fault || code < 2 || code > 5)
        return false;
    fault->args[1] = record->args[0];
    return true;
}

const struct interval_kind *describe_fault(struct machine *machine, const struct span *span,
                                           const struct record *end, struct interval *row)
{
    const uint64_t type = end && end->args[3] < COUNT_OF(fault_names) ? end->args[3] : 0;
    row->name = constant_name(machine, fault_names[type]);
    add_hex(&machine->detail, span->args[1]);
    add_field(machine, "in-kernel", span->args[2] != 0);
    if (end)
        add_field(machine, "result", (int64_t)end->args[2]);
    return &machine->kinds.fault;
}

const struct interval_kind *describe_interrupt(struct machine *machine, const struct span *span,
                                               const struct record *end, struct interval *row)
{
    (void)end;
    const uint64_t type = span->args[3] < COUNT_OF(interrupt_names) ? span->args[3] : 0;
    row->name = constant_name(machine, interrupt_names[type]);
    if (span->thread->is_idle)
        row->owner = 0; /* which would otherwise get a lane for these alone */
    buffer_add(&machine->detail, TEXT("at "));
    add_hex(&machine->detail, span->args[1]);
    add_field(machine, "vector", (int64_t)span->args[0]);
    add_field(machine, "in-user-mode", span->args[2] != 0);
    return &machine->kinds.interrupt;
}
