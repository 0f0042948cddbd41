/* What the files that read Chrome's Trace Event format share. */
#ifndef IMPORT_CHROME_CHROME_H
#define IMPORT_CHROME_CHROME_H

#include "import/common/event_sorter.h"
#include "import/common/json/reader.h"

/* The argument that holds an interval's detail in lanescope's export. */
#define OWN_DETAIL_KEY "(detail)"

/* The members of an event that are read. */
struct chrome_event {
    char phase;
    struct text name, category;
    struct json time, duration, pid, tid, args;
    struct json id, scoped_id, id_scope, instant_scope;
    struct json frame_id, frames, weight, cpu;
    struct json own;      /* what lanescope's export adds; see own_members.c */
    const char *prepared; /* see arguments.c */
};

struct chrome_thread {
    int64_t pid, tid;
    owner_id thread;
};

/* What a pid and tid stand for. In lanescope's export, it may be a lane of another thread. */
struct chrome_track {
    owner_id owner;
    uint32_t kind;
};

/* Shared by all inputs in this format. */
struct chrome {
    struct writer *writer;
    struct json_reader reader;
    struct event_sorter sorter;
    struct buffer text;

    uint32_t slice_kind;
    struct chrome_thread latest; /* events come a thread's buffer at a time */
    struct interner id_names;    /* pids and tids that are words */
    struct map track_positions;  /* owner -> position in `tracks`, from 1 */
    ARRAY(struct chrome_track) tracks;
    struct map counters; /* (name, process) -> lane */
    string_id latest_name;
    size_t name_bytes;         /* of the names of slices that the writer keeps in memory */
    struct input_clock *clock; /* of the input being read */
    uint64_t frame_tree;       /* tells its "stackFrames" from those of the others */
    bool is_own;               /* lanescope exported it */
    bool is_own_ahead;         /* the same, as the reader's thread knows it */
    enum unit weight_unit;
    metric_id metric; /* that the input being read names, or 0 */
    bool has_profiles, has_samples;
};

/* events.c */
void chrome_read_event(struct chrome *chrome, const struct chrome_event *event);

/* arguments.c. The first adds what the others find at the event's `prepared`. */
void chrome_prepare_arguments(struct buffer *out, char phase, struct text category,
                              struct json args, bool is_own);
string_id chrome_detail_of(struct chrome *chrome, const struct chrome_event *event);
string_id chrome_message_of(struct chrome *chrome, const struct chrome_event *event);
struct text chrome_fields_of(struct chrome *chrome, const struct chrome_event *event);

/* stacks.c */
void chrome_read_frame(struct chrome *chrome, struct text id, struct json frame);
call_id chrome_call_of(struct chrome *chrome, const struct chrome_event *event);
bool chrome_is_profile(const struct chrome_event *event);
void chrome_read_profile(struct chrome *chrome, const struct chrome_event *event,
                         struct pending_event *pending);

/* own_members.c */
void chrome_read_own_run(struct chrome *chrome, struct json own);

/* Turns the track into the thread that it stands for. False if its name is not that thread's. */
bool chrome_read_own_track(struct chrome *chrome, owner_id *thread, struct json own);

void chrome_read_own_event(struct chrome *chrome, const struct chrome_event *event,
                           struct pending_event *pending);
void chrome_read_own_log(struct chrome *chrome, const struct chrome_event *event,
                         struct pending_event *pending);
void chrome_read_own_counter(struct chrome *chrome, struct json own, struct counter *counter);

#endif
