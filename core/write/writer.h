/* The one way into a database. Importers describe a run through it, and know no SQL.
 *
 * Things may be added in any order: events need not be sorted, and a thread may be named after its
 * events. Arguments are borrowed. Adding never fails in the caller's face: an event that makes no
 * sense is counted in `warnings`, and a failed write shows in writer_progress(). */
#ifndef CORE_WRITE_WRITER_H
#define CORE_WRITE_WRITER_H

#include "core/base/progress.h"
#include "core/model/model.h"
#include "core/model/notation.h"

#define MAX_TEXT_BYTES 65536 /* longer text is cut, with a warning */

struct writer;

/* The readable form of a stored symbol, or false to keep it as it is. */
typedef bool demangler(struct text raw_symbol, struct buffer *symbol);

struct db;
struct image;

struct writer_options {
    const char *title; /* what the screen calls the trace */
    demangler *demangle;
    struct progress progress;

    /* Optional. It is shown each new image, whose whole path the database never holds. */
    void (*see_image)(void *context, const struct image *image);
    void *image_context;
};

/* `path` must be an empty file, which the caller removes if anything fails. */
struct writer *writer_new(const char *path, const struct writer_options *options,
                          struct error *error);

/* Arranges and summarizes the lanes, and completes the file. */
bool writer_finish(struct writer *writer, struct error *error);

/* Makes the file a copy of a saved database. Nothing may be added before or after. */
bool writer_restore(struct writer *writer, struct db *saved, struct error *error);

void writer_free(struct writer *writer);

/* Call this every few thousand rows. False, with the error set, once the user has cancelled or a
 * write has failed. */
bool writer_progress(struct writer *writer, const char *stage, double fraction,
                     struct error *error);

/* For an importer's temporary files. A failure that is set here counts as a failed write. */
struct error *writer_spill_error(struct writer *writer);

/* ---- Streams ---- */

/* A stream that is being browsed is previewed several times a second, whenever its source is about
 * to read. An importer allows that by setting hooks, which are called first. Any may be NULL. */
struct stream_hooks {
    /* Adds, for good, whatever need be held back no longer. */
    void (*catch_up)(void *context);

    /* Adds the intervals and signposts that have begun and not ended, as open ones. They are taken
     * back after the showing, so the importer's own state must stay as it is, but for the ids that
     * they are given. Each keeps its id if that comes back with it, in the next showing and at its
     * end. */
    void (*add_unfinished)(void *context);
    void *context;
    int64_t held_back_ns; /* how long events wait to be sorted, for the lag that is shown */

    /* Nothing has come for a second, so those need wait no longer. */
    void (*hear_silence)(void *context);
};

/* Set zeroed hooks before their context is freed. */
void writer_set_stream_hooks(struct writer *writer, struct stream_hooks hooks);

/* Says that a file's import would differ, and how many more events this one has had to leave out.
 * The stream is then imported again once it has ended. */
void writer_ask_to_reread(struct writer *writer, int64_t late_count);
bool writer_wants_rereading(const struct writer *writer);

/* ---- The run ---- */

struct run {
    int number;
    bool is_loaded;
    struct text target;
    int64_t start_unix_ns; /* or NO_TIME */
    int64_t duration_ns;   /* or NO_DURATION */
};

/* Describing a number again fills in what was not known. With no call, there is a run 1. */
void writer_add_run(struct writer *writer, const struct run *run);

/* For the loaded run, if writer_add_run() was not told. */
void writer_set_start_date(struct writer *writer, int64_t start_unix_ns);
int64_t writer_start_date(const struct writer *writer); /* however it was told; or NO_TIME */
void writer_name_target(struct writer *writer, struct text name); /* the first name stands */

/* The process that was launched or attached to. */
void writer_set_target(struct writer *writer, int64_t pid);

/* One of the files that were put together: what would be time 0 if it were opened alone is the
 * run's `offset_ns`. `basis` says how that was found. */
void writer_add_input(struct writer *writer, const char *name, int64_t offset_ns,
                      const char *basis);

/* Call it before adding the CPU's intervals, whose lane it names. */
void writer_set_cpu_kind(struct writer *writer, int32_t cpu, enum cpu_kind kind);

/* The samples are of waiting threads too, and have no states that would tell those apart. */
void writer_set_wall_time(struct writer *writer);

/* The threads' states are inferred from samples this far apart, and so are estimates. A wait's
 * `waker` is then the thread that it is blocked on. See import/common/sampled_states.h. */
void writer_set_sampled_states(struct writer *writer, int64_t step_ns);

/* A fact for `info`, such as "Template". The last value for a name stands. */
void writer_set_property(struct writer *writer, const char *name, struct text value);

/* It is borrowed. The last stands. */
void writer_set_origin(struct writer *writer, const struct origin *origin);

enum severity {
    SEVERITY_NOTE,    /* left out on purpose, with nothing lost */
    SEVERITY_WARNING, /* guessed, or lacking in detail */
    SEVERITY_LOSS,    /* a warning that events are missing, so that no gate may trust the sums */
};

/* Adds `count` to a row of `warnings`. The row keeps the highest severity that was reported for the
 * name, and the detail of the first call that had it. */
void writer_report(struct writer *writer, enum severity severity, const char *name, int64_t count,
                   const char *format, ...) PRINTF_LIKE(5, 6);

#define writer_warn(writer, name, ...) writer_report(writer, SEVERITY_WARNING, name, 1, __VA_ARGS__)
#define writer_warn_of_loss(writer, name, ...) \
    writer_report(writer, SEVERITY_LOSS, name, 1, __VA_ARGS__)

/* ---- Strings ---- */

/* For names: equal texts get equal ids, and each stays in memory. No text gives 0. */
string_id writer_name(struct writer *writer, struct text text);

/* For messages and other text that may never repeat: memory stays bounded, and only recent
 * repeats share an id. */
string_id writer_text(struct writer *writer, struct text text);

/* The text of an id from writer_name(), until the next string is added. */
struct text writer_name_text(const struct writer *writer, string_id name);

/* ---- Threads and processes ---- */

owner_id writer_thread(struct writer *writer, int64_t pid, int64_t tid);

/* Moves a thread that was made with NO_PID into a process, with all its events so far. Keep using
 * its id: writer_thread() does not find it by the new pid. */
void writer_move_thread(struct writer *writer, owner_id thread, int64_t pid);
owner_id writer_process(struct writer *writer, int64_t pid);

int64_t writer_pid(const struct writer *writer, owner_id owner);
int64_t writer_tid(const struct writer *writer, owner_id owner);

/* A name replaces one of the same or a lower rank. */
enum name_rank {
    NAME_FALLBACK = 1,
    NAME_RECORDED,
    NAME_PREFERRED,
};

void writer_name_owner(struct writer *writer, owner_id owner, struct text name,
                       enum name_rank rank);
struct text writer_owner_name(const struct writer *writer, owner_id owner); /* so far */

/* That of an owner's process so far, or no text. */
struct text writer_process_name(const struct writer *writer, owner_id owner);

void writer_set_main_thread(struct writer *writer, owner_id thread);

/* ---- Stacks ---- */

/* Put before the name of an image that is known by other signs to be the system's. */
#define SYSTEM_FOLDER "/System/"

struct image {
    struct text path;    /* only the last part is kept; the rest tells if it is the system's */
    const uint8_t *uuid; /* UUID_BYTES of them, or NULL */
};

/* Its line is within it: where the next one was inlined, or for the last, the instruction. */
struct inlined_call {
    struct text raw_symbol;
    struct text file;
    uint32_t line;
};

/* What a frame's offsets and address point at. Stored in databases: add at the end. */
enum pc_kind {
    PC_EXACT,
    PC_RETURN, /* just past a call, where the source's own numbers are kept */
    PC_VAGUE,  /* the first of several places in the function, so it gives no line */
};

/* Its name and line are those of the real function. */
struct frame {
    struct text raw_symbol;
    image_id image;
    bool has_offset;
    uint64_t image_offset; /* of the instruction itself, from the image's load address */
    uint64_t address;      /* as stored; 0 if none was */
    struct text file;
    uint32_t line;
    enum pc_kind pc_kind;
    const struct inlined_call *inlined; /* outermost first; cut to MAX_INLINE_DEPTH */
    size_t inlined_count;

    /* With no offset, these let --symbols find `address` in the image. Each is 0 if not known. */
    uint64_t function_address; /* where its function begins */
    uint64_t file_offset;
};

image_id writer_image(struct writer *writer, const struct image *image);
frame_id writer_frame(struct writer *writer, const struct frame *frame);

/* The text of a file that frames name, for a trace that brings its own. */
void writer_add_source(struct writer *writer, struct text path, struct text text);

/* For formats that list inlined functions as frames: the first, with the rest inlined in it. */
frame_id writer_join_frames(struct writer *writer, const frame_id *outermost_first, size_t count);
uint64_t writer_frame_address(const struct writer *writer, frame_id frame);

/* The stack made by `caller`, or by nothing if that is 0, calling `frame`. */
stack_id writer_stack_push(struct writer *writer, stack_id caller, frame_id frame);
stack_id writer_stack(struct writer *writer, const frame_id *innermost_first, size_t depth);

/* ---- Events. Set `cpu` to NO_CPU where it is not known, since 0 is a CPU. ---- */

/* What samples are weighed in. Weights of different metrics are never added. */
struct metric {
    struct text name;
    enum unit unit;
    int64_t rank; /* of those with samples, the default is the highest, then the first by name */
};

/* Equal names are one metric, with the highest rank. A name that comes again in another unit has
 * that unit added to it. Samples of any beyond MAX_METRICS are dropped, with a warning. */
metric_id writer_metric(struct writer *writer, const struct metric *metric);

#define RANK_OF_TIME 1000

/* For a source that names no metric. From now on, samples whose `metric` is 0 count toward `time`,
 * which has that rank, or else toward one that is named as its unit is. At first: UNIT_SAMPLES. */
void writer_set_weight_unit(struct writer *writer, enum unit unit);

/* Add one for each metric that it carries. */
struct sample {
    int64_t time_ns; /* NO_TIME in a call tree that has no clock */
    owner_id owner;
    int32_t cpu;
    string_id state;
    int64_t weight;
    stack_id stack;
    metric_id metric;
};

void writer_add_sample(struct writer *writer, const struct sample *sample);

/* Where the timeline shows the intervals of a kind. */
enum placement {
    PLACE_GENERIC,      /* one lane among the other tables */
    PLACE_THREAD_STATE, /* the thread's own line; names are states */
    PLACE_IN_THREAD,    /* below that line, in a taller lane */
    PLACE_CPU,
    PLACE_HANGS,
    PLACE_FLAGS,
    PLACE_PACKAGE,  /* near the top, since the user asked for it */
    PLACE_STATUS,   /* one lane, not folded away */
    PLACE_FEATURED, /* in a group above the processes: what the recording was made for */
    PLACE_GROUPED,  /* in a group below them */
    PLACE_PLUMBING, /* with the tables that only serve others */
    PLACE_LIMIT,
};

struct interval_kind {
    string_id name;  /* `intervals.kind` */
    string_id title; /* of its lanes; 0 to use the name */
    enum placement placement;
    string_id group; /* its heading. There, as among other tables, each title has a lane. */
};

struct interval {
    int64_t start_ns;
    int64_t duration_ns; /* NO_DURATION for a point, or if it is open until the end of the run */
    bool is_open;
    string_id name;
    string_id detail;
    string_id fields;
    owner_id owner;
    owner_id waker;
    int32_t cpu;
    stack_id stack;
    enum state cpu_state; /* for PLACE_CPU: running, interrupted or idle */
    enum tint tint;
    event_id id; /* see `add_unfinished`; otherwise 0 */
};

/* Returns its id, or 0 if it has none yet. */
event_id writer_add_interval(struct writer *writer, const struct interval_kind *kind,
                             const struct interval *interval);

/* For a stack that is learnt after its interval was added. A stream shows it only once it ends. */
void writer_set_interval_stack(struct writer *writer, event_id interval, stack_id stack);

/* Says how a number among the `fields` of a kind of interval reads. */
void writer_set_notation(struct writer *writer, string_id kind, const char *field,
                         enum notation notation);

/* For separate beginnings and ends, see import/common/event_sorter.h. */
struct signpost {
    int64_t start_ns;
    int64_t duration_ns; /* as for an interval */
    bool is_open;
    string_id name, subsystem, category; /* from writer_name() */
    string_id message, end_message;
    owner_id owner;
    stack_id stack;
    enum tint tint;
    owner_id end_owner; /* where it ended, if that is known */
    event_id id;        /* as for an interval */
};

event_id writer_add_signpost(struct writer *writer, const struct signpost *signpost);

struct log_line {
    int64_t time_ns;
    string_id level, subsystem, category; /* from writer_name() */
    string_id message;
    owner_id owner;
    stack_id stack;
};

void writer_add_log(struct writer *writer, const struct log_line *line);

struct counter {
    string_id name;
    string_id title;  /* 0 to use the name */
    owner_id process; /* shown under this process, or if 0, under `heading` */
    string_id heading;
    enum unit unit;
    enum lane_role role; /* ROLE_PLAIN, ROLE_KEY_COUNTER or a ROLE_MEMORY_ one */
};

/* The counter's lane, which is the same for the same name and place. */
lane_id writer_counter(struct writer *writer, const struct counter *counter);

/* A value holds until the next. The last holds for `duration_ns`, or with NO_DURATION, to the end
 * of the run. */
void writer_add_value(struct writer *writer, lane_id counter, int64_t time_ns, int64_t duration_ns,
                      double value);

#endif
