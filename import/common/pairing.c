#include "import/common/pairing.h"

#include "core/base/arith.h"

struct waiting_edge {
    struct signpost_edge is;
    uint32_t arrival;
    uint32_t open_before[2]; /* for a beginning: the one that it hides in each of its two piles */
    bool is_open;
};

struct waiting_signpost {
    struct signpost is;
    uint32_t table;
};

/* Finds events that one table repeats from another. Twins within a table are separate events:
 * the clock is coarse enough for a tight loop to emit two in one tick. */
struct signpost_repeats {
    struct interner keys;
    ARRAY(uint32_t) first_table;
    int64_t time_ns;
};

/* Events must come in time order. */
static bool is_repeat(struct signpost_repeats *repeats, int64_t time_ns, struct text key,
                      uint32_t table)
{
    if (time_ns != repeats->time_ns && repeats->first_table.count > 4096) {
        interner_clear(&repeats->keys);
        repeats->first_table.count = 0;
    }
    repeats->time_ns = time_ns;
    bool is_new;
    const uint32_t number = interner_add(&repeats->keys, key, &is_new);
    if (is_new)
        ARRAY_PUSH(&repeats->first_table, table);
    return repeats->first_table.items[number - 1] != table;
}

static void clear_repeats(struct signpost_repeats *repeats)
{
    interner_clear(&repeats->keys);
    ARRAY_CLEAR(&repeats->first_table);
}

static void note_repeat(struct writer *writer)
{
    writer_report(writer, SEVERITY_NOTE, "signpost-repeated", 1,
                  "signposts that several tables hold were loaded once");
}

void pairing_add_edge(struct pairing *pairing, const struct signpost_edge *edge)
{
    ARRAY_PUSH(&pairing->edges,
               (struct waiting_edge){.is = *edge, .arrival = (uint32_t)pairing->edges.count});
}

void pairing_add_derived(struct pairing *pairing, const struct signpost *signpost, uint32_t table)
{
    ARRAY_PUSH(&pairing->derived, (struct waiting_signpost){*signpost, table});
}

static int compare_edges(const void *left, const void *right)
{
    const struct waiting_edge *a = left, *b = right;
    return a->is.time_ns != b->is.time_ns ? COMPARE(a->is.time_ns, b->is.time_ns)
                                          : COMPARE(a->arrival, b->arrival);
}

static struct signpost signpost_from(const struct signpost_edge *edge)
{
    return (struct signpost){.start_ns = edge->time_ns,
                             .duration_ns = NO_DURATION,
                             .name = edge->name,
                             .subsystem = edge->subsystem,
                             .category = edge->category,
                             .message = edge->message,
                             .owner = edge->owner,
                             .stack = edge->stack,
                             .tint = edge->tint};
}

/* An open beginning lies in two piles: that of its key, and that of its key on its thread. One that
 * was closed through the other pile is taken off when it comes to the top. */
enum {
    ON_THREAD,
    ON_ANY
};

struct pile {
    uint32_t top; /* position in `edges`, from 1 */
    uint32_t open_count;
};

struct matcher {
    struct writer *writer;
    struct waiting_edge *edges;
    struct interner keys;
    ARRAY(struct pile) piles; /* by key */
};

/* Valid until the next call. */
static struct pile *pile_of(struct matcher *matcher, const struct signpost_edge *edge, int which)
{
    const uint64_t key[] = {
        edge->identifier,
        map_key(edge->subsystem, edge->category),
        map_key(edge->name, (uint32_t)which),
        edge->scope == SCOPE_SYSTEM ? 0 : (uint64_t)writer_pid(matcher->writer, edge->owner),
        edge->scope == SCOPE_THREAD || which == ON_THREAD ? edge->owner : 0,
    };
    const uint32_t number = interner_add(&matcher->keys, KEY_OF(key), NULL);
    ARRAY_RESIZE(&matcher->piles, matcher->keys.ends.count + 1);
    return &matcher->piles.items[number];
}

static void open_beginning(struct matcher *matcher, struct waiting_edge *begin)
{
    begin->is_open = true;
    for (int which = ON_THREAD; which <= ON_ANY; which++) {
        struct pile *pile = pile_of(matcher, &begin->is, which);
        begin->open_before[which] = pile->top;
        *pile = (struct pile){(uint32_t)(begin - matcher->edges) + 1, pile->open_count + 1};
    }
}

/* The latest on the end's own thread, or else on any. NULL if there is none. */
static struct waiting_edge *close_beginning(struct matcher *matcher,
                                            const struct signpost_edge *end)
{
    const int which = pile_of(matcher, end, ON_THREAD)->open_count ? ON_THREAD : ON_ANY;
    struct pile *pile = pile_of(matcher, end, which);
    if (!pile->open_count)
        return NULL;
    if (pile->open_count > 1)
        pairing_warn_of_overlap(matcher->writer, end->name);
    while (!matcher->edges[pile->top - 1].is_open)
        pile->top = matcher->edges[pile->top - 1].open_before[which];
    struct waiting_edge *begin = &matcher->edges[pile->top - 1];
    begin->is_open = false;
    pile_of(matcher, &begin->is, ON_THREAD)->open_count--;
    pile_of(matcher, &begin->is, ON_ANY)->open_count--;
    return begin;
}

void pairing_warn_of_overlap(struct writer *writer, string_id name)
{
    writer_warn(
        writer, "signposts-ambiguous",
        "signposts of one name and id overlap, the first of \"%.*s\", so their lengths may be "
        "wrong: each end was given to the latest beginning. Give each an id of its own",
        TEXT_ARGS(writer_name_text(writer, name)));
}

static void match_end(struct matcher *matcher, const struct signpost_edge *end)
{
    const struct waiting_edge *begin = close_beginning(matcher, end);
    if (!begin) {
        writer_warn(matcher->writer, "signpost-end-unmatched",
                    "ends of signposts whose beginning was not recorded, the first of \"%.*s\"",
                    TEXT_ARGS(writer_name_text(matcher->writer, end->name)));
        return;
    }
    struct signpost signpost = signpost_from(&begin->is);
    if (__builtin_sub_overflow(end->time_ns, signpost.start_ns, &signpost.duration_ns))
        signpost.duration_ns = INT64_MAX;
    signpost.end_message = end->message;
    writer_add_signpost(matcher->writer, &signpost);
}

static void write_edges(struct pairing *pairing, struct writer *writer)
{
    ARRAY_SORT(&pairing->edges, compare_edges);
    struct matcher matcher = {.writer = writer, .edges = pairing->edges.items};
    struct signpost_repeats repeats = {0};
    ARRAY_EACH (struct waiting_edge, waiting, &pairing->edges) {
        const struct signpost_edge *edge = &waiting->is;
        const uint64_t key[] = {(uint64_t)edge->time_ns, edge->identifier,
                                map_key(edge->name, edge->subsystem),
                                map_key(edge->category, edge->owner), edge->edge};
        if (is_repeat(&repeats, edge->time_ns, KEY_OF(key), edge->table)) {
            note_repeat(writer);
        } else if (edge->edge == EDGE_POINT) {
            const struct signpost point = signpost_from(edge);
            writer_add_signpost(writer, &point);
        } else if (edge->edge == EDGE_BEGIN) {
            open_beginning(&matcher, waiting);
        } else {
            match_end(&matcher, edge);
        }
    }
    ARRAY_EACH (const struct waiting_edge, waiting, &pairing->edges) {
        struct signpost unfinished = signpost_from(&waiting->is);
        unfinished.is_open = true;
        if (waiting->is_open)
            writer_add_signpost(writer, &unfinished);
    }
    clear_repeats(&repeats);
    interner_clear(&matcher.keys);
    ARRAY_CLEAR(&matcher.piles);
}

static int compare_derived(const void *left, const void *right)
{
    const struct waiting_signpost *a = left, *b = right;
    if (a->is.start_ns != b->is.start_ns)
        return COMPARE(a->is.start_ns, b->is.start_ns);
    return a->table != b->table ? COMPARE(a->table, b->table) : COMPARE(a->is.name, b->is.name);
}

static void write_derived(struct pairing *pairing, struct writer *writer)
{
    /* Early tables of regions have no subsystem, and are matched by name alone. */
    struct map has_edges = {0};
    ARRAY_EACH (const struct waiting_edge, waiting, &pairing->edges) {
        map_put(&has_edges, map_key(waiting->is.subsystem, waiting->is.name), true);
        map_put(&has_edges, map_key(0, waiting->is.name), true);
    }
    /* Edges that stop early, as those of a cut file do, stand for nothing later. */
    const size_t edge_count = pairing->edges.count;
    const int64_t last_edge_ns = edge_count ? pairing->edges.items[edge_count - 1].is.time_ns : 0;

    ARRAY_SORT(&pairing->derived, compare_derived);
    struct signpost_repeats repeats = {0};
    ARRAY_EACH (const struct waiting_signpost, waiting, &pairing->derived) {
        const struct signpost *signpost = &waiting->is;
        const uint64_t key[] = {(uint64_t)signpost->start_ns,
                                map_key(signpost->subsystem, signpost->name)};
        if ((map_get(&has_edges, key[1]) && signpost->start_ns <= last_edge_ns) ||
            is_repeat(&repeats, signpost->start_ns, KEY_OF(key), waiting->table))
            note_repeat(writer);
        else
            writer_add_signpost(writer, signpost);
    }
    clear_repeats(&repeats);
    map_clear(&has_edges);
}

void pairing_finish(struct pairing *pairing, struct writer *writer)
{
    write_edges(pairing, writer);
    if (pairing->derived.count)
        write_derived(pairing, writer);
    pairing_clear(pairing);
}

void pairing_clear(struct pairing *pairing)
{
    ARRAY_CLEAR(&pairing->edges);
    ARRAY_CLEAR(&pairing->derived);
}
