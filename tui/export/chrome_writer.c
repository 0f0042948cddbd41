#include "tui/export/chrome_writer.h"

#include "core/base/arith.h"
#include "core/query/overview.h"
#include "tui/export/export.h"

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["

#define WRITE_BYTES ((size_t)64 << 10)

/* Above the pids of any system, so that viewers list the real threads first. */
#define FIRST_STAND_IN 1000000000

/* ---- Text ---- */

static void separate(struct buffer *out)
{
    if (out->data[out->length - 1] != '{')
        buffer_add_char(out, ',');
}

void export_key(struct json_export *export, const char *key)
{
    separate(&export->out);
    buffer_add_char(&export->out, '"');
    buffer_add_string(&export->out, key);
    buffer_add(&export->out, TEXT("\":"));
}

void export_open(struct json_export *export, const char *key)
{
    export_key(export, key);
    buffer_add_char(&export->out, '{');
}

void export_close(struct json_export *export, const char *key)
{
    struct buffer *out = &export->out;
    if (out->data[out->length - 1] == '{')
        buffer_truncate(out, out->length - strlen(",\"\":{") - strlen(key));
    else
        buffer_add_char(out, '}');
}

void export_int(struct json_export *export, const char *key, int64_t number)
{
    export_key(export, key);
    buffer_add_int(&export->out, number);
}

void export_flag(struct json_export *export, const char *key, bool is_set)
{
    if (!is_set)
        return;
    export_key(export, key);
    buffer_add(&export->out, TEXT("true"));
}

void export_time(struct json_export *export, const char *key, int64_t ns)
{
    const int64_t rest = MAX(ns, 0) % NS_PER_US;
    const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    export_int(export, key, MAX(ns, 0) / NS_PER_US);
    if (rest)
        buffer_add(&export->out, (struct text){fraction, sizeof fraction});
}

void export_text(struct json_export *export, const char *key, const char *text)
{
    export_key(export, key);
    buffer_add_json_string(&export->out, text_of(text));
}

void export_string(struct json_export *export, const char *key, string_id string)
{
    if (string)
        export_text(export, key, trace_string(export->trace, string));
}

static const struct owner_record *record_of(const struct json_export *export, owner_id owner)
{
    return &export->owners.items[owner < export->owners.count ? owner : 0];
}

static void add_id(struct buffer *out, char before, int64_t id, int64_t unknown)
{
    buffer_add_char(out, before);
    if (id == unknown)
        buffer_add(out, TEXT("null"));
    else
        buffer_add_int(out, id);
}

void export_owner(struct json_export *export, const char *key, owner_id owner)
{
    export_key(export, key);
    add_id(&export->out, '[', record_of(export, owner)->pid, NO_PID);
    add_id(&export->out, ',', record_of(export, owner)->tid, NO_TID);
    buffer_add_char(&export->out, ']');
}

static void write_out(struct json_export *export)
{
    fwrite(export->out.data, 1, export->out.length, export->file);
    buffer_truncate(&export->out, 0);
    trace_trim_strings(export->trace);
    export->pace.is_cancelled |= ferror(export->file) != 0;
}

void export_event(struct json_export *export, char phase, struct json_track track, int64_t time_ns)
{
    buffer_add(&export->out, export->event_count++ ? TEXT(",\n{") : TEXT("\n{"));
    export_text(export, "ph", (char[]){phase, '\0'});
    export_int(export, "pid", track.pid);
    export_int(export, "tid", track.tid);
    export_time(export, "ts", time_ns);
}

void export_end_event(struct json_export *export)
{
    buffer_add_char(&export->out, '}');
    if (export->out.length >= WRITE_BYTES)
        write_out(export);
}

/* ---- Tracks ---- */

static bool is_usable(int64_t id)
{
    return id >= 0 && id <= INT32_MAX;
}

static int64_t new_stand_in(struct json_export *export)
{
    while (map_get(&export->real_ids, (uint64_t)++ export->latest_stand_in))
        continue;
    return export->latest_stand_in;
}

static void begin_metadata(struct json_export *export, struct json_track track, const char *what,
                           const char *name)
{
    export_event(export, 'M', track, 0);
    export_text(export, "name", what);
    export_open(export, "args");
    export_text(export, "name", name);
    export_close(export, "args");
}

static int64_t named_pid(struct json_export *export, const struct owner_record *owner)
{
    if (!is_usable(owner->pid))
        return export->trace_pid;
    if (owner->process[0] && !map_get(&export->named_pids, (uint64_t)owner->pid)) {
        map_put(&export->named_pids, (uint64_t)owner->pid, true);
        begin_metadata(export, (struct json_track){owner->pid, owner->pid}, "process_name",
                       owner->process);
        export_end_event(export);
    }
    return owner->pid;
}

static void name_thread(struct json_export *export, struct json_track track, bool is_stand_in)
{
    const struct owner_record *record = record_of(export, track.owner);
    const lane_id lane = selection_lane_of(&export->report->selection, track.owner);
    const bool is_named = record->tid != NO_TID && record->name[0];
    if (!is_named && !is_stand_in)
        return;
    const struct label number = record->tid == NO_TID
                                    ? label_printf("No thread")
                                    : label_printf("0x%llx", (unsigned long long)record->tid);
    begin_metadata(export, track, "thread_name", is_named ? record->name : number.text);
    export_open(export, "lanescope");
    if (is_stand_in)
        export_owner(export, "owner", track.owner);
    export_flag(export, "unnamed", !is_named);
    export_flag(export, "main",
                is_named && trace_lane(export->trace, lane)->role == ROLE_MAIN_THREAD);
    export_close(export, "lanescope");
    export_end_event(export);
}

struct json_track export_thread_track(struct json_export *export, owner_id owner)
{
    owner = owner < export->threads.count ? owner : 0;
    struct json_track *track = &export->threads.items[owner];
    if (!track->is_made) {
        const struct owner_record *record = record_of(export, owner);
        const bool is_stand_in = !is_usable(record->pid) || !is_usable(record->tid);
        *track = (struct json_track){named_pid(export, record),
                                     is_stand_in ? new_stand_in(export) : record->tid, owner, true};
        name_thread(export, *track, is_stand_in);
    }
    return *track;
}

struct json_track export_lane_track(struct json_export *export, owner_id owner, const char *title,
                                    const char *own)
{
    const int64_t pid = owner ? export_thread_track(export, owner).pid : export->trace_pid;
    const struct json_track track = {pid, new_stand_in(export), owner, true};
    char *thread = owner ? selection_thread_name(&export->report->selection, owner) : NULL;
    char *name = thread ? string_printf("%s: %s", thread, title) : xstrdup(title);
    begin_metadata(export, track, "thread_name", name);
    export_open(export, "lanescope");
    buffer_add_string(&export->out, own);
    export_owner(export, "owner", owner);
    export_flag(export, "unnamed", true);
    export_close(export, "lanescope");
    export_end_event(export);
    free(name);
    free(thread);
    return track;
}

/* ---- Stacks ---- */

void export_stack(struct json_export *export, stack_id stack)
{
    if (!stack || stack >= export->is_stack_used.count)
        return;
    export_int(export, "sf", stack);
    for (; stack && !export->is_stack_used.items[stack];
         stack = stack_table_link(&export->report->document->stacks, stack).caller)
        export->is_stack_used.items[stack] = true;
}

static void write_frame(struct json_export *export, const struct frame_info *frame, const char *id,
                        const char *parent)
{
    const bool is_first = !export->frame_count++;
    buffer_printf(&export->out, "%s\n\"%s\":{", is_first ? "" : ",", id);
    export_text(export, "name", frame->name);
    export_text(export, "category", frame->image);
    if (parent[0])
        export_text(export, "parent", parent);
    if (frame->file[0])
        export_text(export, "file", frame->file);
    if (frame->line)
        export_int(export, "line", frame->line);
    export_flag(export, "system", frame->has_system_image);
    export_flag(export, "inlined", frame->is_inlined);
    export_end_event(export);
}

/* The innermost function has the stack's id. Those that it is inlined in get new ones. */
static void write_frames(struct json_export *export, stack_id stack)
{
    struct document *document = export->report->document;
    const struct stack_link link = stack_table_link(&document->stacks, stack);
    const struct inlined_frames inlined = frames_inlined_in(&document->frames, link.frame);
    struct label parent =
        link.caller ? label_printf("%u", (unsigned)link.caller) : (struct label){0};
    for (size_t i = 0; i <= inlined.count; i++) {
        const struct label id = label_printf(
            "%zu", i == inlined.count ? stack : export->is_stack_used.count + export->frame_count);
        write_frame(export, frames_get(&document->frames, i ? inlined.items[i - 1] : link.frame),
                    id.text, parent.text);
        parent = id;
    }
}

/* ---- The whole ---- */

static void describe_cores(struct json_export *export)
{
    struct buffer digits = {0};
    ARRAY_EACH (const uint8_t, kind, &export->trace->cpu_kinds)
        buffer_add_uint(&digits, *kind);
    if (digits.length)
        export_text(export, "cpu_kinds", digits.data);
    buffer_clear(&digits);
}

static void describe_run(struct json_export *export)
{
    const struct trace *trace = export->trace;
    const struct run_info *run = trace_loaded_run(trace);
    const struct range time = range_set_hull(&export->report->selection.time);
    const struct lane *main_process =
        trace_lane(trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
    begin_metadata(export, (struct json_track){export->trace_pid, export->trace_pid},
                   "process_name", trace->title);
    export_open(export, "lanescope");
    export_int(export, "weight_unit", trace->weight_unit);
    if (trace->metric)
        export_text(export, "metric", trace_metric(trace, trace->metric)->name);
    describe_cores(export);
    export_flag(export, "wall_time", overview_is_wall_time(export->trace));
    if (trace->has_sampled_states)
        export_int(export, "state_step_ns", trace->sample_ns);
    if (run->target) {
        export_text(export, "target", run->target);
        export_int(export, "target_pid", record_of(export, main_process->owner)->pid);
    }
    if (run->start_unix_ns != NO_TIME)
        export_int(export, "start_unix_ns", run->start_unix_ns);
    /* A clock that began long before the recording is told by the lack of a length. */
    if (!trace->extent.start_ns && run->duration_ns != NO_DURATION)
        export_int(export, "duration_ns", MIN(run->duration_ns, time.end_ns));
    export_close(export, "lanescope");
    export_end_event(export);
}

void export_begin(struct json_export *export)
{
    raw_events_read_owners(export->trace, &export->owners);
    ARRAY_EACH (const struct owner_record, owner, &export->owners) {
        map_put(&export->real_ids, (uint64_t)owner->pid, true);
        map_put(&export->real_ids, (uint64_t)owner->tid, true);
    }
    ARRAY_RESIZE(&export->threads, export->owners.count);
    ARRAY_RESIZE(&export->is_stack_used, export->report->document->stacks.links.count);
    export->latest_stand_in = FIRST_STAND_IN - 1;
    export->trace_pid = new_stand_in(export);
    buffer_add_string(&export->out, OPENING);
    describe_run(export);
}

void export_finish(struct json_export *export)
{
    buffer_add_string(&export->out, "\n],\"stackFrames\":{");
    for (stack_id stack = 1; stack < export->is_stack_used.count && pace_step(&export->pace);
         stack++)
        if (export->is_stack_used.items[stack])
            write_frames(export, stack);
    buffer_add_string(&export->out, "\n}}\n");
    if (!export->pace.is_cancelled)
        write_out(export);
    buffer_clear(&export->out);
    raw_events_clear_owners(&export->owners);
    ARRAY_CLEAR(&export->threads);
    map_clear(&export->real_ids);
    map_clear(&export->named_pids);
    ARRAY_CLEAR(&export->is_stack_used);
}

/* Other programs open their traces in the same words, so it is known by describe_run()'s line. */
bool export_is_chrome(struct text head)
{
    const struct text events = text_skip(head, strlen(OPENING "\n"));
    const char *end =
        text_starts_with(head, OPENING "\n") ? memchr(events.data, '\n', events.length) : NULL;
    return end &&
           text_contains(text_between(events.data, end), TEXT("\"lanescope\":{\"weight_unit\":"));
}
