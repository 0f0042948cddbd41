/* The traced machine, as the records so far describe it. For the files of import/kdebug/ alone.
 *
 * machine_step() sets `now_ns`, `thread` and `cpu`, and hands the record to the one part that
 * understands it. Each part has a `_show`, which writes what is open, for a preview. At a gap
 * and at the end, that is also forgotten. */
#ifndef IMPORT_KDEBUG_MACHINE_H
#define IMPORT_KDEBUG_MACHINE_H

#include "import/kdebug/codes.h"
#include "import/kdebug/decoder.h"
#include "import/kdebug/sent_names.h"
#include "import/kdebug/string_table.h"
#include "import/symbols/symbol_files.h"

#define MAX_CPUS 1024
#define CLASS_COUNT 256
#define PRIORITY_COUNT 128
#define RECENT_CALL_COUNT 256
#define SERIAL_UNKNOWN UINT32_MAX

/* NO_TIME beyond TIME_LIMIT_NS. */
int64_t ticks_to_ns(struct timebase timebase, uint64_t ticks);

enum span_type {
    SPAN_GENERIC,
    SPAN_CALL,
    SPAN_FAULT,
    SPAN_INTERRUPT,
    SPAN_DYLD,
};

/* A START that waits for its END. */
struct span {
    enum span_type type;
    uint32_t event;
    int64_t start_ns;
    uint64_t args[ARGUMENT_COUNT];
    struct thread *thread;
    int32_t cpu;
    event_id id; /* once a preview has shown it */
    char *text;  /* owned: the paths that were looked up, or the string that was named */
};

/* Innermost last. */
struct span_stack {
    struct span *items;
    size_t count, capacity;
};

/* Text that is cut into records. */
enum text_type {
    TEXT_STRING,
    TEXT_PATH,
    TEXT_THREAD_NAME,
    TEXT_TYPE_COUNT,
};

struct partial_text {
    bool is_begun;
    uint64_t id;
    struct buffer text;
};

struct partial_message {
    struct recorder_message is; /* with no event, unless it has begun */
    uint64_t length;
    struct buffer bytes;
};

struct log_events {
    ARRAY(struct held_signpost) held; /* a heap */
    struct open_spans open;
    uint64_t count;
};

struct thread {
    uint64_t tid;
    int64_t pid;
    owner_id owner; /* 0 for what stands in where a record has no thread */
    bool is_idle, has_logged;

    struct interval state;     /* the open row; with no name while the state is unknown */
    struct interval last_wait; /* has ended, and may yet be sampled; with no name if none has */
    bool is_wait_sampled;      /* by the next block of samples */
    bool is_blocking, is_woken;
    uint64_t priority; /* when it last left a CPU */
    owner_id waker;
    string_id wake_reason;
    string_id in_call, in_fault;

    struct span_stack spans;
    struct partial_text texts[TEXT_TYPE_COUNT];
    int64_t announced_pid;        /* the process whose name this thread logs next, or NO_PID */
    struct record image_record;   /* the first of the two that announce an image */
    struct sample_queue *waiting; /* samples whose user stack is still to come */
    struct cpu *own_cpu;          /* where records name no CPU */
};

struct cpu {
    int32_t number;
    bool is_described, is_coprocessor;
    struct thread *no_thread;

    struct interval state; /* the open row; with no name while idle or unknown */
    int interrupt_depth;
    struct span_stack spans; /* those that belong to no thread, such as interrupts */
    bool has_timer_fired;
    struct sample_block *block;
};

/* Loops make the same call over and over, and its text costs more than the rest of its row. */
struct recent_call {
    uint64_t key[ARGUMENT_COUNT + 4];
    string_id detail, fields;
    enum tint tint;
};

struct kinds {
    struct interval_kind thread_state, cpu_state, call, fault, interrupt, disk, dyld, lifecycle,
        gap;
    struct interval_kind generic[CLASS_COUNT]; /* made on first use */
};

struct machine {
    struct writer *writer;
    struct decoder_observer observer;
    struct timebase timebase;
    struct kinds kinds;
    struct codes codes, user_codes;
    struct map name_of_event;
    string_id priority_fields[PRIORITY_COUNT];
    struct recent_call recent_calls[RECENT_CALL_COUNT];
    struct buffer detail, fields; /* of the row being written */

    /* Of the record in hand. */
    int64_t now_ns;
    struct thread *thread;
    struct cpu *cpu;

    struct map thread_of_tid; /* -> position in `threads`, from 1 */
    ARRAY(struct thread *) threads;
    struct thread *nobody; /* for threads past the limit, and records with no thread or CPU */
    struct cpu *cpus[MAX_CPUS];
    int32_t last_kernel_cpu; /* the highest that has logged a Mach event, or NO_CPU */
    bool has_news;           /* a record has come since the last gap */

    struct string_table strings;
    struct open_spans transfers, signposts;
    struct process_images images;
    struct map serial_of_pid; /* tells apart the processes that have had it; 0 if none was met */
    struct symbol_files symbols;
    uint64_t timer_period_ticks;
    enum unit weight_unit; /* UNIT_COUNT until a sample has weight */
    bool samples_waits;

    /* From the recorder. */
    struct partial_message messages[MESSAGE_KIND_COUNT];
    struct recorder_message message; /* the latest that was whole */
    struct sent_names names;
    struct log_events log;
};

/* machine.c */
void machine_init(struct machine *machine, struct writer *writer,
                  const struct decoder_observer *observer);

/* Before sorting. False if a record that has been stepped needed what this one tells. */
bool machine_foresee(struct machine *machine, const struct record *record);
void machine_step(struct machine *machine, int64_t time_ns, const struct record *record);
void machine_end_all(struct machine *machine);
void machine_show_open(struct machine *machine); /* as open rows; it ends nothing */
void machine_clear(struct machine *machine);

/* threads.c: the pointers stay valid. */
struct thread *thread_find(struct machine *machine, uint64_t tid);
struct thread *thread_in_process(struct machine *machine, uint64_t tid, int64_t pid);
void thread_learn_pid(struct machine *machine, struct thread *thread, uint64_t pid);
struct cpu *cpu_find(struct machine *machine, uint64_t number); /* NULL past MAX_CPUS */
void cpu_describe(struct machine *machine, uint32_t number, bool is_coprocessor);
void threads_init(struct machine *machine);
void threads_locate(struct machine *machine, const struct record *record);
void threads_clear(struct machine *machine);

/* names.c: threads and processes as they come, go and change. False for other records. */
bool names_step(struct machine *machine, const struct record *record);

/* texts.c */
struct text text_of_args(const struct record *record, size_t first, char bytes[static 32]);

/* Adds a record's piece. Gives the whole text with the last piece, and no text before. */
struct text texts_assemble(struct machine *machine, enum text_type type,
                           const struct record *record);
void texts_read_string(struct machine *machine, const struct record *record);
void texts_forget(struct thread *thread);

/* scheduler.c */
bool scheduler_foresee(struct machine *machine, const struct record *record);
bool scheduler_step(struct machine *machine, const struct record *record);
void scheduler_interrupt(struct machine *machine, const struct record *record);
void scheduler_show(struct machine *machine, const struct interval_kind *kind,
                    struct interval *state);
void scheduler_end_thread(struct machine *machine, struct thread *thread);
void scheduler_end_cpu(struct machine *machine, struct cpu *cpu);

/* spans.c: pairs a START with its END, and writes a record that is neither as a point. Returns the
 * span that a START opened, until the next. */
struct span *spans_step(struct machine *machine, struct span_stack *stack, enum span_type type,
                        const struct record *record);
struct span *spans_innermost(const struct span_stack *stack, enum span_type type);
void spans_show(struct machine *machine, const struct span_stack *stack);
void spans_end_all(struct machine *machine, struct span_stack *stack);
void spans_clear(struct span_stack *stack);
void warn_of_lone_end(struct machine *machine, uint32_t event);
void warn_of_too_many_open(struct machine *machine, uint32_t event, int limit);

/* Each names a row, and fills `machine->detail` and `machine->fields`. `end` is NULL if there was
 * none. */
typedef const struct interval_kind *span_describer(struct machine *machine, const struct span *span,
                                                   const struct record *end, struct interval *row);
span_describer describe_call, describe_fault, describe_interrupt, describe_dyld, describe_generic;

/* describe.c */
struct text code_name(const struct machine *machine, uint32_t event);
string_id event_name(struct machine *machine, uint32_t event);
string_id constant_name(struct machine *machine, const char *name);
const struct interval_kind *generic_kind(struct machine *machine, uint32_t class);
void add_hex(struct buffer *out, uint64_t number);
void add_arguments(struct buffer *out, const uint64_t *args);
void add_field(struct machine *machine, const char *key, int64_t value);

/* Both move `machine->detail` and `machine->fields` into the row. The second then writes it. */
void store_description(struct machine *machine, struct interval *row);
event_id write_described(struct machine *machine, const struct interval_kind *kind,
                         struct interval *row);

/* calls.c */
void calls_step(struct machine *machine, const struct record *record);
void calls_read_path(struct machine *machine, const struct record *record);
void faults_step(struct machine *machine, const struct record *record);
bool faults_read_address(struct machine *machine, const struct record *record);
void add_errno(struct buffer *out, int64_t number);

/* disk.c */
void disk_step(struct machine *machine, const struct record *record);
void disk_show(struct machine *machine);

/* signposts.c */
void signposts_step(struct machine *machine, const struct record *record);
void signposts_show(struct machine *machine);

/* dyld.c */
void dyld_step(struct machine *machine, const struct record *record);
bool dyld_read_image(struct machine *machine, const struct record *record);
void dyld_add_image(struct machine *machine, int64_t pid, const struct loaded_image *image);

/* messages.c */
bool messages_foresee(struct machine *machine, const struct record *record);
bool messages_step(struct machine *machine, const struct record *record);
void messages_clear(struct machine *machine);

/* log_events.c: `tick` is that of the record in hand. */
void log_events_add(struct machine *machine, const struct recorder_message *message, uint64_t tick);
void log_events_catch_up(struct machine *machine);
void log_events_show(struct machine *machine);
void log_events_finish(struct machine *machine);
void log_events_clear(struct machine *machine);

/* user_stacks.c */
struct raw_stack {
    bool is_present;
    uint64_t stated_count;
    size_t kept_count; /* fewer if it is too deep */
    uint64_t *items;   /* the addresses so far, innermost first */
    size_t count, capacity;
};

size_t raw_stack_depth(const struct raw_stack *stack);
stack_id user_stack(struct machine *machine, int64_t pid, const struct raw_stack *raw);

/* kperf.c */
bool kperf_foresee(struct machine *machine, const struct record *record);
bool kperf_step(struct machine *machine, const struct record *record);
void kperf_end_thread(struct machine *machine, struct thread *thread);
void kperf_forget_cpu(struct cpu *cpu);
void kperf_clear_thread(struct thread *thread);

#endif
