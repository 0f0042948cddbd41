/* Decides what the first frame shows: the titles, the order, and what is folded away. */
#include "core/base/arith.h"
#include "core/write/internal.h"

#include <inttypes.h>

/* A thread is quiet if the busiest of its process ran this many times longer. */
#define QUIET_RATIO 100
#define THREADS_NEVER_QUIET 3

/* When no process is the target, this many are in view. */
#define PROCESSES_IN_VIEW 12

/* An instrument with more lanes than this is folded, if it would push others out of view. */
#define LANES_IN_VIEW 12

/* Every frame lays out all the lines that are not folded away, so no lane starts with more. */
#define MOST_LINES 2000
#define MOST_THREADS_IN_VIEW 1000

static struct lane *lane_at(const struct writer *writer, lane_id id)
{
    return &writer->lanes.items[id];
}

static size_t count_children(const struct writer *writer, lane_id parent, enum lane_role role)
{
    size_t count = 0;
    EACH_CHILD (child, writer->lanes.items, parent)
        count += lane_at(writer, child)->role == role;
    return count;
}

static lane_id find_child(const struct writer *writer, lane_id parent, enum lane_role role)
{
    EACH_CHILD (child, writer->lanes.items, parent)
        if (lane_at(writer, child)->role == role)
            return child;
    return 0;
}

static bool counts_toward_parent(const struct lane *lane, const struct lane *parent)
{
    if (parent->kind == LANE_THREAD)
        return lane->kind == LANE_STATES || lane->kind == LANE_SAMPLES;
    return parent->id != ROOT_LANE;
}

static void sum_up(struct writer *writer, lane_id id)
{
    struct lane *lane = lane_at(writer, id);
    if (lane->first_child)
        lane->event_count = lane->busy = 0;
    EACH_CHILD (child_id, writer->lanes.items, id) {
        sum_up(writer, child_id);
        const struct lane *child = lane_at(writer, child_id);
        lane->event_count += child->event_count;
        if (!counts_toward_parent(child, lane))
            continue;
        if (child->kind == LANE_SAMPLES || child->kind == LANE_STATES || child->kind == LANE_CPU)
            lane->unit = child->kind == LANE_SAMPLES ? default_metric(writer)->unit : UNIT_NS;
        else if (child->kind == LANE_THREAD || child->kind == LANE_LOAD)
            lane->unit = lane->busy ? lane->unit : child->unit;
        /* A thread's states follow its samples, and are the better measure. */
        lane->busy =
            child->kind == LANE_STATES ? child->busy : saturating_add(lane->busy, child->busy);
    }
}

void lanes_sum_up(struct writer *writer)
{
    sum_up(writer, ROOT_LANE);
}

/* Also cuts off the lanes that hold nothing. */
static void relink(struct writer *writer)
{
    lanes_link(writer);
    lanes_sum_up(writer);
    ARRAY_EACH (struct lane, lane, &writer->lanes)
        if (!lane->event_count)
            lane->parent = 0;
    lanes_link(writer);
}

static void describe_samples(struct writer *writer, struct lane *lane)
{
    const bool is_default = lane->metric == writer->metrics.default_id;
    const struct text metric = interner_key(&writer->metrics.names, lane->metric);
    lane->kind = is_default ? LANE_SAMPLES : LANE_WEIGHTS;
    lane->name = is_default ? 0 : writer_name(writer, metric);
    lanes_set_title(writer, lane->id, "%.*s", TEXT_ARGS(is_default ? TEXT("Samples") : metric));
}

static void send_home(struct writer *writer)
{
    ARRAY_EACH (struct lane, lane, &writer->lanes) {
        lane->parent = writer->homes.items[lane->id].parent;
        lane->role = writer->homes.items[lane->id].role;
        lane->starts_folded = false;
        if (lane->metric)
            describe_samples(writer, lane);
        if (lane->first_child)
            lane->event_count = lane->busy = 0;
    }
    writer->main_process = 0;
}

/* A folded lane for `count` of the parent's children. It keeps its id as the count changes. */
static lane_id add_drawer(struct writer *writer, lane_id parent, enum lane_kind kind,
                          enum lane_role role, int64_t count, const char *noun)
{
    const lane_id id = lanes_heading(writer, parent, kind, role, text_of(noun));
    lanes_set_title(writer, id, "%s", format_counted(count, noun).text);
    lane_at(writer, id)->parent = parent;
    lane_at(writer, id)->starts_folded = true;
    return id;
}

static void give_owner_title(struct writer *writer, const struct lane *lane, const char *suffix)
{
    const struct owner *owner = &writer->owners.items[lane->owner];
    if (lane->kind == LANE_LOAD && owner->pid == NO_PID)
        lanes_set_title(writer, lane->id, "Unknown process");
    else if (lane->kind == LANE_LOAD)
        lanes_set_title(writer, lane->id, "%s (%" PRId64 ")", owner->name ? owner->name : "Process",
                        owner->pid);
    else if (owner->tid == NO_TID)
        lanes_set_title(writer, lane->id, "Unknown thread");
    else if (owner->name)
        lanes_set_title(writer, lane->id, "%s%s", owner->name, suffix);
    else
        lanes_set_title(writer, lane->id, "0x%" PRIx64 "%s", (uint64_t)owner->tid, suffix);
}

/* Threads of one process that share a name get their ids after it. */
static void tell_threads_apart(struct writer *writer, lane_id process)
{
    struct map first_with_title = {0};
    EACH_CHILD (id, writer->lanes.items, process) {
        const struct lane *thread = lane_at(writer, id);
        if (thread->kind != LANE_THREAD)
            continue;
        const uint64_t title = hash_text(text_of(thread->title));
        const lane_id twins[] = {id, map_get(&first_with_title, title)};
        if (!twins[1])
            map_put(&first_with_title, title, id);
        for (size_t i = 0; twins[1] && i < COUNT_OF(twins); i++) {
            const struct lane *twin = lane_at(writer, twins[i]);
            const uint64_t tid = (uint64_t)writer_tid(writer, twin->owner);
            give_owner_title(writer, twin, label_printf(" 0x%" PRIx64, tid).text);
        }
    }
    map_clear(&first_with_title);
}

/* Thread ids rise as threads are made, so the lowest is likely to be the main thread's. */
static void find_main_thread(struct writer *writer, lane_id process, bool may_guess)
{
    struct lane *oldest = NULL;
    EACH_CHILD (child, writer->lanes.items, process) {
        struct lane *thread = lane_at(writer, child);
        const struct owner *owner = &writer->owners.items[thread->owner];
        if (thread->kind != LANE_THREAD || owner->tid == NO_TID)
            continue;
        if (owner->is_main_thread) {
            thread->role = ROLE_MAIN_THREAD;
            if (!text_contains(text_of(thread->title), TEXT("main")))
                lanes_set_title(writer, child, "Main Thread: %s", thread->title);
            return;
        }
        if (!oldest || owner->tid < writer_tid(writer, oldest->owner))
            oldest = thread;
    }
    if (may_guess && oldest && !writer->owners.items[oldest->owner].name) {
        oldest->role = ROLE_MAIN_THREAD;
        give_owner_title(writer, oldest, " (main?)");
    }
}

/* Moves `first`, and the siblings after it that have its role, under one folded lane. */
static void fold_away(struct writer *writer, lane_id first, enum lane_role role, const char *noun)
{
    const struct lane model = *lane_at(writer, first);
    int64_t count = 0;
    for (lane_id id = first; id && lane_at(writer, id)->role == model.role;
         id = lane_at(writer, id)->next_sibling)
        count++;
    if (count < 2)
        return;
    const lane_id group = add_drawer(writer, model.parent, LANE_LOAD, role, count, noun);
    for (lane_id id = first; count--; id = lane_at(writer, id)->next_sibling)
        lane_at(writer, id)->parent = group;
}

static void fold_quiet_threads(struct writer *writer, lane_id process)
{
    int64_t busiest = 0;
    int seen = 0;
    EACH_CHILD (child, writer->lanes.items, process) {
        const struct lane *thread = lane_at(writer, child);
        if (thread->kind != LANE_THREAD)
            continue;
        busiest = MAX(busiest, thread->busy);
        if (++seen > THREADS_NEVER_QUIET && thread->busy < busiest / QUIET_RATIO) {
            fold_away(writer, child, ROLE_QUIET_THREADS, "quiet thread");
            return;
        }
        if (seen > MOST_THREADS_IN_VIEW) {
            fold_away(writer, child, ROLE_QUIET_THREADS, "more thread");
            return;
        }
    }
}

/* A process with no threads has only Activity Monitor's counters, and its first is CPU use. */
static void weigh_by_counter(struct writer *writer, struct lane *process)
{
    const struct lane *first = lane_at(writer, process->first_child);
    if (first->kind != LANE_COUNTER || first->unit != UNIT_PERCENT || process->busy)
        return;
    struct merge values = {0};
    double busy_ns = 0;
    mark_sort_read(&writer->sort, first->id, &values);
    for (const struct mark *value; (value = merge_next(&values));)
        busy_ns +=
            value->level / 100 * (double)(value->duration_ns ? value->duration_ns : NS_PER_S);
    merge_clear(&values);
    lane_at(writer, first->id)->busy = (int64_t)CLAMP(busy_ns, 0, (double)TIME_LIMIT_NS);
}

static void arrange_processes(struct writer *writer)
{
    lane_id main_lane = 0;
    bool has_target = false;
    EACH_CHILD (id, writer->lanes.items, ROOT_LANE) {
        struct lane *process = lane_at(writer, id);
        if (process->role != ROLE_PROCESS)
            continue;
        const bool is_target = writer->facts.target_pid != NO_PID &&
                               writer_pid(writer, process->owner) == writer->facts.target_pid;
        has_target |= is_target;
        main_lane = is_target || !main_lane ? id : main_lane;
        process->starts_folded = true;
    }
    if (!main_lane)
        return;
    lane_at(writer, main_lane)->role = ROLE_MAIN_PROCESS;
    lane_at(writer, main_lane)->starts_folded = false;
    writer->main_process = lane_at(writer, main_lane)->owner;

    const lane_id lane_count = (lane_id)writer->lanes.count;
    for (lane_id id = ROOT_LANE; id < lane_count; id++)
        if (id == main_lane || lane_at(writer, id)->role == ROLE_PROCESS)
            find_main_thread(writer, id, id == main_lane);
    lanes_link(writer);
    for (lane_id id = ROOT_LANE; id < lane_count; id++)
        if (id == main_lane || lane_at(writer, id)->role == ROLE_PROCESS)
            fold_quiet_threads(writer, id);

    lane_id other = lane_at(writer, main_lane)->next_sibling;
    for (int shown = 1; other && !has_target && shown < PROCESSES_IN_VIEW; shown++)
        other = lane_at(writer, other)->next_sibling;
    if (other && lane_at(writer, other)->role == ROLE_PROCESS)
        fold_away(writer, other, ROLE_OTHER_PROCESSES, "other process");
}

static void fold_children(struct writer *writer, lane_id parent)
{
    EACH_CHILD (child, writer->lanes.items, parent)
        lane_at(writer, child)->starts_folded = true;
}

/* A folded lane shows all that is under it, packed. So the app's categories start folded, with
 * their signposts nested as they ran; of Apple's, whole subsystems do. */
static void arrange_signposts(struct writer *writer, lane_id all)
{
    EACH_CHILD (id, writer->lanes.items, all) {
        struct lane *subsystem = lane_at(writer, id);
        const bool is_apples = text_starts_with(text_of(subsystem->title), "com.apple.");
        subsystem->role = is_apples ? ROLE_APPLE_SIGNPOSTS : ROLE_SIGNPOSTS;
        subsystem->starts_folded = is_apples;
        if (!writer_name_text(writer, subsystem->name).length)
            lanes_set_title(writer, id,
                            id == lane_at(writer, all)->first_child && !subsystem->next_sibling
                                ? "Signposts"
                                : "(no subsystem)");
        fold_children(writer, id);
    }
    const size_t apples = count_children(writer, all, ROLE_APPLE_SIGNPOSTS);
    const size_t others = count_children(writer, all, ROLE_SIGNPOSTS);
    struct lane *first = lane_at(writer, lane_at(writer, all)->first_child);
    if (apples + others == 1) {
        first->parent = ROOT_LANE;
        first->role = ROLE_SIGNPOSTS;
        lane_at(writer, all)->parent = 0;
    } else if (apples > 1 && (others || writer->main_process)) {
        const lane_id group = add_drawer(writer, all, LANE_SIGNPOSTS, ROLE_APPLE_SIGNPOSTS,
                                         (int64_t)apples, "Apple subsystem");
        EACH_CHILD (id, writer->lanes.items, all)
            if (lane_at(writer, id)->role == ROLE_APPLE_SIGNPOSTS)
                lane_at(writer, id)->parent = group;
    }
}

/* Leaves the key counters in view, and folds the many others. */
static void fold_lesser_counters(struct writer *writer, lane_id parent)
{
    const size_t lesser = count_children(writer, parent, ROLE_PLAIN);
    if (lesser < 3)
        return;
    if (!count_children(writer, parent, ROLE_KEY_COUNTER)) {
        lane_at(writer, parent)->starts_folded |= lane_at(writer, parent)->kind == LANE_GROUP;
        return;
    }
    const lane_id group =
        add_drawer(writer, parent, LANE_GROUP, ROLE_PLAIN, (int64_t)lesser, "more counter");
    EACH_CHILD (id, writer->lanes.items, parent)
        if (lane_at(writer, id)->role == ROLE_PLAIN)
            lane_at(writer, id)->parent = group;
}

/* What the recording was made for is open, and the rest only where there is little else. */
static void fold_instruments(struct writer *writer, bool has_more)
{
    const bool has_featured = find_child(writer, ROOT_LANE, ROLE_FEATURED);
    EACH_CHILD (id, writer->lanes.items, ROOT_LANE) {
        struct lane *group = lane_at(writer, id);
        if (group->role == ROLE_FEATURED)
            group->starts_folded =
                has_more && count_children(writer, id, ROLE_MEMBER) > LANES_IN_VIEW;
        else if (group->role == ROLE_GROUPED || group->role == ROLE_OTHER_TABLES)
            group->starts_folded = has_more || has_featured;
        else if (group->role == ROLE_PLUMBING)
            group->starts_folded = lane_at(writer, ROOT_LANE)->event_count > group->event_count;
    }
}

/* Returns how many lines the lane is left with. */
static size_t fold_long_groups(struct writer *writer, lane_id id)
{
    size_t count = 0;
    EACH_CHILD (child, writer->lanes.items, id)
        count += fold_long_groups(writer, child);
    struct lane *lane = lane_at(writer, id);
    lane->starts_folded |= count > MOST_LINES && id != ROOT_LANE;
    return 1 + (lane->starts_folded || lane->kind == LANE_THREAD ? 0 : count);
}

void lanes_arrange(struct writer *writer)
{
    send_home(writer);
    relink(writer);
    const lane_id lane_count = (lane_id)writer->lanes.count;
    for (lane_id id = ROOT_LANE; id < lane_count; id++) {
        struct lane *lane = lane_at(writer, id);
        if (lane->role == ROLE_PROCESS || lane->role == ROLE_THREAD)
            give_owner_title(writer, lane, "");
        if (lane->role == ROLE_PROCESS)
            weigh_by_counter(writer, lane);
    }
    for (lane_id id = ROOT_LANE; id < lane_count; id++)
        if (lane_at(writer, id)->role == ROLE_PROCESS)
            tell_threads_apart(writer, id);
    relink(writer);
    arrange_processes(writer);

    const lane_id signposts = find_child(writer, ROOT_LANE, ROLE_SIGNPOSTS);
    if (signposts)
        arrange_signposts(writer, signposts);
    fold_instruments(writer, writer->main_process || signposts);
    for (lane_id id = ROOT_LANE + 1; id < lane_count; id++) {
        struct lane *lane = lane_at(writer, id);
        if (!lane->parent || !lane->first_child)
            continue;
        if (lane->role == ROLE_LOGS || lane->role == ROLE_CPUS)
            lane->starts_folded = true;
        else if (lane->role == ROLE_COUNTERS || lane->role == ROLE_PROCESS ||
                 lane->role == ROLE_MAIN_PROCESS)
            fold_lesser_counters(writer, id);
    }
    relink(writer);
    fold_long_groups(writer, ROOT_LANE);
}
