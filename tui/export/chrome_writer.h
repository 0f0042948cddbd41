/* Writes the text of a Chrome trace: its events, the tracks that they lie on, and their stacks.
 *
 * A track is a pid and a tid. Viewers want both, as 32-bit numbers, and want a track's slices to
 * nest. So a lane, or a thread that lacks such numbers, gets stand-ins, and a member named
 * "lanescope" says what they stand for. */
#ifndef TUI_EXPORT_CHROME_WRITER_H
#define TUI_EXPORT_CHROME_WRITER_H

#include "core/query/raw_events.h"
#include "tui/reports/report.h"

struct json_track {
    int64_t pid, tid;
    owner_id owner; /* of its events, unless they say otherwise */
    bool is_made;
};

struct json_export {
    struct report *report;
    struct trace *trace;
    FILE *file;
    struct pace pace;
    struct buffer out;
    int64_t event_count;

    struct owner_records owners;
    ARRAY(struct json_track) threads; /* by owner_id */
    struct map real_ids, named_pids;
    int64_t latest_stand_in, trace_pid;
    ARRAY(bool) is_stack_used; /* by stack_id */
    size_t frame_count;
};

/* Start with the first four members set, and the report's stacks loaded. */
void export_begin(struct json_export *export);
void export_finish(struct json_export *export);

struct json_track export_thread_track(struct json_export *export, owner_id owner);

/* A new track beside the owner's, or for owner 0, in a process that stands for the trace. `own`
 * holds more members for "lanescope". */
struct json_track export_lane_track(struct json_export *export, owner_id owner, const char *title,
                                    const char *own);

/* An event is begun, given members, and ended. Members go into the object last opened. */
void export_event(struct json_export *export, char phase, struct json_track track, int64_t time_ns);
void export_end_event(struct json_export *export);

void export_open(struct json_export *export, const char *key);

/* An object that got no members is taken back. */
void export_close(struct json_export *export, const char *key);

void export_key(struct json_export *export, const char *key);
void export_int(struct json_export *export, const char *key, int64_t number);
void export_flag(struct json_export *export, const char *key, bool is_set);
void export_time(struct json_export *export, const char *key, int64_t ns);
void export_text(struct json_export *export, const char *key, const char *text);
void export_owner(struct json_export *export, const char *key, owner_id owner);

/* These two write nothing for the id 0. */
void export_string(struct json_export *export, const char *key, string_id string);
void export_stack(struct json_export *export, stack_id stack);

/* chrome_samples.c */
void export_samples(struct json_export *export, const struct lane *samples, bool is_thread_taken);

#endif
