/* The signposts that took most time, the instances that stand out from their fellows, and the
 * longest event of each instrument that the recording was made for. */
#include "core/query/events/signposts.h"
#include "core/query/findings/sums.h"

#define MOST_TOTALS 5
#define MOST_OUTLIERS 3
#define MOST_UNENDED 3

/* An outlier takes so many times the mean of the others, of which there are at least so many. */
#define OUTLIER_RATIO 4
#define FEWEST_OTHERS 4

/* Adds a signpost's sum to each list that it has instances for. */
static void sum_signpost(struct inquiry *inquiry, lane_id lane, struct event_sums *ended_sums,
                         struct event_sums *unended_sums)
{
    struct trace *trace = inquiry->trace;
    struct event_sum ended = {lane}, unended = {lane};
    struct scan scan = {trace_tracks(trace, lane), &inquiry->selection->time, &inquiry->pace};
    for (const struct mark *mark; (mark = scan_next(&scan));)
        if (mark->shape != MARK_POINT && !mark->is_open &&
            (inquiry->has_all_owners ||
             selection_has_owner(inquiry->selection, event_of_mark(trace, mark).owner)))
            event_sum_add(mark->shape == MARK_STUB ? &unended : &ended, mark);
    scan_clear(&scan);
    if (ended.total_ns)
        ARRAY_PUSH(ended_sums, ended);
    if (unended.count)
        ARRAY_PUSH(unended_sums, unended);
}

static bool is_apples(const struct trace *trace, lane_id signpost)
{
    const lane_id category = trace_lane(trace, signpost)->parent;
    return trace_lane(trace, trace_lane(trace, category)->parent)->role == ROLE_APPLE_SIGNPOSTS;
}

/* Scripts get the name as --signpost takes it. */
static struct finding *add_signpost(struct inquiry *inquiry, const char *measure, int64_t value,
                                    enum unit unit, const struct event_sum *sum)
{
    struct trace *trace = inquiry->trace;
    const struct signpost_name identity = signpost_name_of(trace, sum->key);
    char *name =
        string_printf("%s:%s:%s", trace_string(trace, identity.subsystem),
                      trace_string(trace, identity.category), trace_string(trace, identity.name));
    struct finding *finding =
        add_figure(inquiry, TOPIC_SIGNPOSTS, measure, int_value(value), unit, name);
    lead_to_mark(finding, LEADS_TO_EVENT, &sum->longest);
    free(name);
    return finding;
}

/* Apple's names say little without their categories: a Commit may be one of Transaction.Stalls. */
static void write_name(struct buffer *out, struct trace *trace, lane_id signpost)
{
    const struct signpost_name identity = signpost_name_of(trace, signpost);
    buffer_add_string(out, trace_string(trace, identity.name));
    if (is_apples(trace, signpost) && identity.category)
        buffer_printf(out, " (%s)", trace_string(trace, identity.category));
}

static void add_total(struct inquiry *inquiry, const struct event_sum *sum, int rank)
{
    add_signpost(inquiry, "count", sum->count, UNIT_COUNT, sum);
    struct finding *finding = add_signpost(inquiry, "total", sum->total_ns, UNIT_NS, sum);
    struct buffer *text = tell(finding, "Signposts", rank);
    buffer_printf(text, "%7s  ", format_duration(sum->total_ns).text);
    if (sum->count > 1)
        buffer_printf(text, "%s × ", format_count(sum->count).text);
    write_name(text, inquiry->trace, sum->key);
    if (sum->count > 1)
        buffer_printf(text, ", longest %s", format_duration(sum->longest.duration_ns).text);
    buffer_printf(text, " at %s", moment_of(inquiry->trace, &sum->longest).text);
}

/* However many of Apple's outweigh it, the program's own heaviest is among them. */
static void add_totals(struct inquiry *inquiry, const struct event_sums *sums)
{
    bool has_own = false;
    for (size_t i = 0; i < sums->count; i++) {
        const bool is_first_own = !has_own && !is_apples(inquiry->trace, sums->items[i].key);
        const int rank = (int)MIN(i, is_first_own ? RANK_SECOND : MOST_TOTALS);
        has_own |= is_first_own;
        if (rank < MOST_TOTALS)
            add_total(inquiry, &sums->items[i], rank);
    }
}

static int64_t usual_ns(const struct event_sum *sum)
{
    return (sum->total_ns - sum->longest.duration_ns) / MAX(sum->count - 1, 1);
}

/* How much longer than usual the longest took, or 0 if it is no outlier. */
static int64_t excess_ns(const struct event_sum *sum)
{
    const bool stands_out =
        sum->count > FEWEST_OTHERS && sum->longest.duration_ns / OUTLIER_RATIO >= usual_ns(sum);
    return stands_out ? sum->longest.duration_ns - usual_ns(sum) : 0;
}

static int compare_excess(const void *left, const void *right)
{
    const struct event_sum *a = left, *b = right;
    return excess_ns(a) != excess_ns(b) ? COMPARE(excess_ns(b), excess_ns(a))
                                        : COMPARE(a->key, b->key);
}

static void add_outliers(struct inquiry *inquiry, struct event_sums *sums)
{
    ARRAY_SORT(sums, compare_excess);
    for (size_t i = 0; i < MIN(sums->count, MOST_OUTLIERS) && excess_ns(&sums->items[i]); i++) {
        const struct event_sum *sum = &sums->items[i];
        const int64_t longest_ns = sum->longest.duration_ns;
        struct buffer *text = tell(add_signpost(inquiry, "outlier", longest_ns, UNIT_NS, sum),
                                   "Outliers", RANK_SECOND + 2 * (int)i);
        buffer_printf(text, "%7s  ", format_duration(longest_ns).text);
        write_name(text, inquiry->trace, sum->key);
        buffer_printf(text, " at %s; others average %s",
                      moment_of(inquiry->trace, &sum->longest).text,
                      format_duration(usual_ns(sum)).text);
    }
}

/* One that never ended has no length to count, and may be the worst of all. Apple's own often lack
 * an end for no such reason. */
static void add_unended(struct inquiry *inquiry, const struct event_sums *sums)
{
    int count = 0;
    ARRAY_EACH (const struct event_sum, sum, sums) {
        if (count == MOST_UNENDED || is_apples(inquiry->trace, sum->key))
            continue;
        struct buffer *text = tell(add_signpost(inquiry, "unended", sum->count, UNIT_COUNT, sum),
                                   "Never ended", RANK_SECOND + count++);
        buffer_printf(text, "%s × ", format_count(sum->count).text);
        write_name(text, inquiry->trace, sum->key);
        buffer_printf(text, ", from %s", moment_of(inquiry->trace, &sum->longest).text);
    }
}

bool find_signposts(struct inquiry *inquiry)
{
    struct event_sums ended = {0}, unended = {0};
    for (lane_id id = ROOT_LANE; id < inquiry->trace->stored_lane_limit; id++) {
        const struct lane *lane = trace_lane(inquiry->trace, id);
        if (lane->kind == LANE_SIGNPOSTS && !lane->first_child && !inquiry->pace.is_cancelled)
            sum_signpost(inquiry, id, &ended, &unended);
    }
    event_sums_sort(&ended);
    event_sums_sort(&unended);
    add_totals(inquiry, &ended);
    add_unended(inquiry, &unended);
    add_outliers(inquiry, &ended);
    event_sums_clear(&ended);
    event_sums_clear(&unended);
    return true;
}

/* Its length comes first, since an instrument's names can fill the line. */
static void add_longest(struct inquiry *inquiry, const struct lane *group)
{
    struct trace *trace = inquiry->trace;
    struct event_sum sum = {0};
    EACH_CHILD_LANE (id, trace, group->id) {
        const struct tally tally = tally_selected(inquiry, id);
        if (tally.is_occupied && tally.top.shape == MARK_SPAN)
            event_sum_add(&sum, &tally.top);
    }
    const struct mark *mark = &sum.longest;
    if (!mark->duration_ns)
        return;
    const char *name =
        mark->label ? trace_string(trace, mark->label) : trace_lane(trace, mark->lane)->title;
    struct finding *finding = add_figure(inquiry, TOPIC_INSTRUMENTS, "longest",
                                         int_value(mark->duration_ns), UNIT_NS, name);
    lead_to_mark(finding, LEADS_TO_EVENT, mark);
    buffer_printf(tell(finding, group->title, RANK_FIRST), "longest %s: %s, at %s",
                  format_duration(mark->duration_ns).text, name, moment_of(trace, mark).text);
}

/* The stored summaries that this reads do not tell threads apart. */
bool find_instruments(struct inquiry *inquiry)
{
    EACH_CHILD_LANE (id, inquiry->trace, ROOT_LANE)
        if (inquiry->has_all_owners && trace_lane(inquiry->trace, id)->role == ROLE_FEATURED)
            add_longest(inquiry, trace_lane(inquiry->trace, id));
    return true;
}
