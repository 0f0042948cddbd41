/* The sentence. It goes down the chain, and at each link takes whatever had the most time. */
#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/threads/wait_kind.h"
#include "core/query/why/holder.h"
#include "tui/screen/abridge.h"
#include "tui/views/why/answer.h"
#include "tui/widgets/wording.h"

#include <inttypes.h>
#include <math.h>

#define FUNCTION_COLUMNS 56
#define MAX_LINKS_SPELT_OUT 3

static bool have_one_name(const struct selection *selection, owner_id a, owner_id b)
{
    char *first = selection_thread_name(selection, a),
         *second = selection_thread_name(selection, b);
    const bool is_same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return is_same;
}

void answer_add_thread(struct buffer *out, const struct why_answer *answer, owner_id thread,
                       owner_id other)
{
    const struct owner_info owner = owner_lookup(answer_trace(answer), thread);
    const struct owner_info peer = owner_lookup(answer_trace(answer), other);
    const size_t start = out->length;
    add_thread_name(out, &answer->selection, thread, IN_PRINT);
    if (out->length == start)
        buffer_add_string(out, "an unknown thread");
    else if (owner.process.text[0] && owner.pid != peer.pid &&
             !text_ends_with(text_skip(buffer_text(out), start), owner.process.text))
        buffer_printf(out, " of %s", owner.process.text);
    if (owner.pid != peer.pid && owner.pid != NO_PID &&
        strcmp(owner.process.text, peer.process.text) == 0)
        buffer_printf(out, " (pid %" PRId64 ")", owner.pid);
    else if (owner.pid == peer.pid && owner.tid != peer.tid && owner.tid != NO_TID &&
             have_one_name(&answer->selection, thread, other))
        buffer_printf(out, " (tid %" PRId64 ")", owner.tid);
}

void answer_add_function(struct buffer *out, const struct why_answer *answer, const char *before,
                         frame_id frame)
{
    if (!frame)
        return;
    buffer_add_string(out, before);
    abridge_name(out, text_of(frames_get(answer->frames, frame)->name), FUNCTION_COLUMNS);
}

static void add_link(struct buffer *out, const struct why_answer *answer,
                     const struct path_link *link)
{
    const char *call = trace_string(answer_trace(answer), link->call);
    const struct wait_kind *kind = wait_kind_of(answer->frames, link->call, link->stack);
    if (kind)
        buffer_printf(out, "waiting for %s ", kind->before_waker);
    else if (call[0])
        buffer_printf(out, "waiting in %s for ", call);
    else
        buffer_add_string(out, "waiting for ");
    answer_add_thread(out, answer, link->waker, link->waiter);
}

static const char *how_much(int64_t part_ns, int64_t whole_ns)
{
    const double share = (double)part_ns / (double)whole_ns;
    return share >= 0.8 ? "" : share > 0.5 ? "mostly " : "partly ";
}

static void add_cpu_holder(struct buffer *out, const struct why_answer *answer,
                           const struct cause *cause)
{
    const struct leader holder = cpu_holder_of(&answer->path, &answer->selection, cause->thread);
    const struct rival rival = path_rival(&answer->path, cause->rival.value);
    if (holder.total_ns > cause->total_ns / 2) {
        buffer_printf(out, " that was %sheld by ", how_much(holder.total_ns, cause->total_ns));
        answer_add_thread(out, answer, holder.value, cause->thread);
    } else if (rival.tid && cause->rival.total_ns > cause->total_ns / 2) {
        buffer_add_string(out, " that went first to ");
        add_rival(out, &answer->selection, rival, IN_PRINT);
    }
}

static void add_holdup(struct buffer *out, const struct why_answer *answer,
                       const struct cause *cause)
{
    static const char *const words[STATE_LIMIT] = {
        [STATE_RUNNING] = "running",          [STATE_RUNNABLE] = "waiting for a CPU",
        [STATE_BLOCKED] = "blocked",          [STATE_PREEMPTED] = "waiting for a CPU",
        [STATE_INTERRUPTED] = "interrupted",  [STATE_IDLE] = "parked with no work",
        [STATE_TERMINATED] = "already ended", [STATE_UNKNOWN] = "in an unknown state",
    };
    buffer_add_string(out, cause->state   ? words[cause->state]
                           : cause->basis ? "not running"
                                          : "not recorded");
    if (cause->state == STATE_PREEMPTED)
        add_cpu_holder(out, answer, cause);
    if (cause->state != STATE_BLOCKED)
        return;
    const char *call = cause_call(cause, answer->frames);
    if (call[0])
        buffer_printf(out, " in %s", call);
    if (cause->function != cause->call_frame)
        answer_add_function(out, answer, call[0] ? ", called from " : " in ", cause->function);
}

void answer_add_cause(struct buffer *out, const struct why_answer *answer,
                      const struct cause *cause)
{
    answer_add_thread(out, answer, cause->thread,
                      answer->path.subjects.items[answer->path.slowest].thread);
    if (cause->state == STATE_RUNNING && cause->function) {
        answer_add_function(out, answer, " in ", cause->function);
    } else {
        buffer_add_char(out, ' ');
        add_holdup(out, answer, cause);
    }
}

/* What the thread at the end of a link did itself, of one sort: running in any function, waiting
 * for a CPU, or blocked in one call. */
struct occupation {
    int64_t total_ns;
    const struct cause *cause; /* the greatest */
    int64_t cause_ns;
};

static struct occupation main_activity(const struct why_answer *answer, link_id link)
{
    const struct causes *causes = &answer->causes;
    int64_t *amounts_ns = xcalloc(causes->list.count + 1, sizeof *amounts_ns);
    ARRAY_EACH (const struct cause_part, part, &causes->parts)
        if (part->link == link)
            amounts_ns[part->cause] = saturating_add(amounts_ns[part->cause], part->total_ns);

    ARRAY(struct occupation) activities = {0};
    struct interner sorts = {0};
    struct occupation best = {0};
    for (size_t i = 0; i < causes->list.count; i++) {
        const struct cause *cause = &causes->list.items[i];
        const enum state state = cause->state == STATE_PREEMPTED ? STATE_RUNNABLE : cause->state;
        const uint32_t key[] = {state, cause->call,
                                frames_get(answer->frames, cause->call_frame)->function};
        bool is_new;
        const uint32_t number = interner_add(&sorts, KEY_OF(key), &is_new);
        ARRAY_RESIZE(&activities, MAX(activities.count, number));
        struct occupation *activity = &activities.items[number - 1];
        activity->total_ns = saturating_add(activity->total_ns, amounts_ns[i]);
        if (amounts_ns[i] > activity->cause_ns)
            *activity = (struct occupation){activity->total_ns, cause, amounts_ns[i]};
        if (activity->total_ns > best.total_ns)
            best = *activity;
    }
    interner_clear(&sorts);
    ARRAY_CLEAR(&activities);
    free(amounts_ns);
    return best;
}

/* Or 0. */
static link_id longest_child(const struct path *path, link_id parent)
{
    link_id best = 0;
    for (link_id id = parent + 1; id < path->links.count; id++)
        if (path->links.items[id].parent == parent &&
            (!best || path->links.items[id].total_ns > path->links.items[best].total_ns))
            best = id;
    return best;
}

static int64_t time_of_children(const struct path *path, link_id parent)
{
    int64_t total_ns = 0;
    for (link_id id = parent + 1; id < path->links.count; id++)
        if (path->links.items[id].parent == parent)
            total_ns = saturating_add(total_ns, path->links.items[id].total_ns);
    return total_ns;
}

/* The first clause has a figure, which is 100% only for the whole. The others have a word. */
static void begin_clause(struct buffer *out, const struct why_answer *answer, link_id link,
                         int64_t part_ns)
{
    const int64_t whole_ns = answer->path.links.items[link].total_ns;
    const long percent = lround(100 * (double)part_ns / (double)whole_ns);
    if (link)
        buffer_printf(out, ", which was %s", how_much(part_ns, whole_ns));
    else
        buffer_printf(out, ": %s%ld%% ", answer->is_estimated ? "about " : "",
                      part_ns < whole_ns ? MIN(percent, 99) : 100);
}

static void add_activity(struct buffer *out, const struct why_answer *answer, link_id link,
                         struct occupation activity)
{
    const struct cause *cause = activity.cause;
    if (answer->is_untimed && cause->state == STATE_UNKNOWN &&
        activity.total_ns == answer->path.total_ns) {
        buffer_add_string(out, ": how much of that was running is not known");
        return;
    }
    const bool is_in_function = cause->state == STATE_RUNNING && cause->function;
    begin_clause(out, answer, link, link && is_in_function ? activity.cause_ns : activity.total_ns);
    if (!is_in_function) {
        add_holdup(out, answer, cause);
        return;
    }
    /* The figure is of all its running, so only a function that had nearly all goes unqualified. */
    const double share = (double)activity.cause_ns / (double)activity.total_ns;
    if (!link)
        buffer_add_string(out, share >= 0.98 ? "running "
                               : share > 0.5 ? "running, mostly "
                                             : "running, partly ");
    answer_add_function(out, answer, "in ", cause->function);
}

void answer_add_sentence(struct buffer *out, const struct why_answer *answer)
{
    const struct path *path = &answer->path;
    buffer_printf(out, "%s %s", buffer_string(&answer->lead), format_duration(path->total_ns).text);
    link_id link = 0;
    for (int depth = 0;; depth++) {
        const struct occupation activity = main_activity(answer, link);
        const link_id next = longest_child(path, link);
        if (next && path->links.items[next].total_ns > activity.total_ns) {
            if (depth < MAX_LINKS_SPELT_OUT) {
                begin_clause(out, answer, link, path->links.items[next].total_ns);
                add_link(out, answer, &path->links.items[next]);
            }
            link = next;
            continue;
        }
        if (depth > MAX_LINKS_SPELT_OUT) {
            buffer_add_string(out, ", and so on down to ");
            answer_add_thread(out, answer, path->links.items[link].waker,
                              path->links.items[link].waiter);
        }
        /* No one wait stands out, as when each instance has a helper of its own. */
        const int64_t waited_ns = time_of_children(path, link);
        if (waited_ns > activity.total_ns) {
            begin_clause(out, answer, link, waited_ns);
            buffer_add_string(out, "waiting for several other threads");
        } else if (activity.cause) {
            add_activity(out, answer, link, activity);
        }
        break;
    }
    buffer_add_char(out, '.');
}
