/* What `lanescope export` says in members named "lanescope", which other viewers pass over, so that
 * an export reads back as what it was. Enums go by their stored numbers.
 *
 *     the first process_name   the run: weight_unit, metric, cpu_kinds (a digit for each CPU),
 *                              wall_time (the samples include waiting),
 *                              state_step_ns (the states are from samples this far apart),
 *                              target, target_pid, start_unix_ns, duration_ns
 *     thread_name              what the track stands for: owner as [pid, tid], kind, title, place,
 *                              main, unnamed
 *     a sample                 state, timeless
 *     an interval              owner, waker, open, tint; on a CPU, state and name
 *     a signpost               subsystem, category, open, tint
 *     a log line               log
 *     a counter's first value  title, heading, unit, role */
#include "import/chrome/chrome.h"

#include <inttypes.h>

static int choice(struct json own, const char *key, int limit, int otherwise)
{
    const int64_t number = json_int_or(json_member(own, key), otherwise);
    return number >= 0 && number < limit ? (int)number : otherwise;
}

static string_id name_in(struct chrome *chrome, struct json object, const char *key)
{
    return writer_name(chrome->writer, json_member_text(object, key));
}

/* [pid, tid], where either may be null. */
static owner_id owner_in(struct chrome *chrome, struct json own, const char *key,
                         owner_id otherwise)
{
    const struct json pair = json_member(own, key);
    return json_exists(pair)
               ? writer_thread(chrome->writer, json_int_or(json_element(pair, 0), NO_PID),
                               json_int_or(json_element(pair, 1), NO_TID))
               : otherwise;
}

void chrome_read_own_run(struct chrome *chrome, struct json own)
{
    chrome->is_own = true;
    const int64_t start_unix_ns = json_int_or(json_member(own, "start_unix_ns"), NO_TIME);
    const int64_t duration_ns = json_int_or(json_member(own, "duration_ns"), NO_DURATION);
    writer_add_run(chrome->writer, &(struct run){1, true, json_member_text(own, "target"),
                                                 start_unix_ns, duration_ns});
    const int64_t target_pid = json_int_or(json_member(own, "target_pid"), NO_PID);
    writer_set_target(chrome->writer, target_pid);
    chrome->clock->kind = ON_RUN_CLOCK;
    chrome->clock->is_derived = true;
    chrome->clock->zero_unix_ns = start_unix_ns >= 0 ? start_unix_ns : NO_TIME;
    chrome->clock->sources[0] = label_printf("process %" PRId64, target_pid);
    chrome->clock->sources[1] = label_printf("a run of %" PRId64 " ns", duration_ns);
    chrome->weight_unit = (enum unit)choice(own, "weight_unit", UNIT_LIMIT, UNIT_SAMPLES);
    writer_set_weight_unit(chrome->writer, chrome->weight_unit);
    const struct metric metric = {json_member_text(own, "metric"), chrome->weight_unit,
                                  chrome->weight_unit == UNIT_NS ? RANK_OF_TIME : 0};
    chrome->metric = metric.name.length ? writer_metric(chrome->writer, &metric) : 0;
    const struct text kinds = json_member_text(own, "cpu_kinds");
    for (size_t cpu = 0; cpu < kinds.length && cpu <= MAX_CPU_NUMBER; cpu++)
        if (kinds.data[cpu] > '0' && kinds.data[cpu] < '0' + CPU_KIND_LIMIT)
            writer_set_cpu_kind(chrome->writer, (int32_t)cpu,
                                (enum cpu_kind)(kinds.data[cpu] - '0'));
    if (json_has(own, "wall_time"))
        writer_set_wall_time(chrome->writer);
    const int64_t state_step_ns = json_int_or(json_member(own, "state_step_ns"), 0);
    if (state_step_ns > 0 && state_step_ns <= NS_PER_S)
        writer_set_sampled_states(chrome->writer, state_step_ns);
}

bool chrome_read_own_track(struct chrome *chrome, owner_id *thread, struct json own)
{
    struct chrome_track track = {owner_in(chrome, own, "owner", *thread), chrome->slice_kind};
    const struct interval_kind kind = {
        name_in(chrome, own, "kind"), name_in(chrome, own, "title"),
        (enum placement)choice(own, "place", PLACE_LIMIT, PLACE_GENERIC),
        name_in(chrome, own, "group")};
    if (kind.name)
        track.kind = event_sorter_add_kind(&chrome->sorter, kind);
    ARRAY_PUSH(&chrome->tracks, track);
    map_put(&chrome->track_positions, *thread, (uint32_t)chrome->tracks.count);
    *thread = track.owner;
    if (json_has(own, "main"))
        writer_set_main_thread(chrome->writer, track.owner);
    return !json_has(own, "unnamed");
}

static void read_interval(struct chrome *chrome, const struct chrome_event *event,
                          struct pending_event *pending)
{
    pending->message =
        event_sorter_text(&chrome->sorter, json_member_text(event->args, OWN_DETAIL_KEY));
    const struct text name = json_member_text(event->own, "name");
    if (name.data)
        pending->name = name.length ? writer_name(chrome->writer, name) : 0;
    pending->waker = owner_in(chrome, event->own, "waker", 0);
    pending->cpu_state = (uint8_t)choice(event->own, "state", STATE_LIMIT, STATE_NONE);
}

void chrome_read_own_event(struct chrome *chrome, const struct chrome_event *event,
                           struct pending_event *pending)
{
    const struct json own = event->own;
    pending->owner = owner_in(chrome, own, "owner", pending->owner);
    pending->is_open |= json_has(own, "open");
    pending->tint = (uint8_t)choice(own, "tint", TINT_LIMIT, TINT_AUTO);
    if (pending->type == PENDING_SAMPLE) {
        pending->name = name_in(chrome, own, "state");
        pending->is_timeless = json_has(own, "timeless");
    } else if (pending->type == PENDING_INTERVAL) {
        read_interval(chrome, event, pending);
    } else {
        pending->subsystem = name_in(chrome, own, "subsystem");
        pending->category = name_in(chrome, own, "category");
    }
}

void chrome_read_own_log(struct chrome *chrome, const struct chrome_event *event,
                         struct pending_event *pending)
{
    pending->type = PENDING_LOG;
    pending->message = event_sorter_text(&chrome->sorter, event->name);
    pending->name = name_in(chrome, event->args, "level");
    pending->subsystem = name_in(chrome, event->args, "subsystem");
    pending->category = name_in(chrome, event->args, "category");
    event_sorter_add(&chrome->sorter, pending, NO_TEXT);
}

void chrome_read_own_counter(struct chrome *chrome, struct json own, struct counter *counter)
{
    const int role = choice(own, "role", ROLE_PLAIN, ROLE_PLAIN);
    const bool is_special = role == ROLE_KEY_COUNTER || role == ROLE_MEMORY_TOTAL ||
                            role == ROLE_MEMORY_HEAP || role == ROLE_MEMORY_VM;
    counter->title = name_in(chrome, own, "title");
    counter->heading = name_in(chrome, own, "heading");
    counter->unit = (enum unit)choice(own, "unit", UNIT_LIMIT, UNIT_COUNT);
    counter->role = is_special ? (enum lane_role)role : ROLE_PLAIN;
}
