#include "core/index/tally.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/index/varint.h"

/* Among points, a running sample or an error says more than its neighbours. */
static int urgency(const struct mark *mark)
{
    return (mark->state == STATE_RUNNING) + mark->tint;
}

static inline bool outranks(const struct mark *a, const struct mark *b)
{
    if (a->shape == MARK_LEVEL && a->level != b->level)
        return a->level > b->level;
    if (a->duration_ns != b->duration_ns)
        return a->duration_ns > b->duration_ns;
    return urgency(a) != urgency(b) ? urgency(a) > urgency(b) : mark_precedes(a, b);
}

static inline void offer_top(struct tally *tally, const struct mark *mark, double low)
{
    if (!tally->is_occupied || low < tally->low)
        tally->low = low;
    if (!tally->is_occupied || outranks(mark, &tally->top))
        tally->top = *mark;
    tally->is_occupied = true;
}

static inline void add_to_cells(struct tally *tallies, struct cells cells, struct range window,
                                const struct mark *mark)
{
    const bool is_level = mark->shape == MARK_LEVEL;
    const int64_t weight = is_level ? 1 : mark->weight;
    const int64_t end_ns = MIN(mark_end(mark), window.end_ns);
    int64_t from_ns = MAX(mark->start_ns, window.start_ns);
    /* Buckets are powers of two, and a shift is much quicker than a division. */
    const int64_t offset_ns = from_ns - cells.start_ns;
    int64_t cell = cells.cell_ns & (cells.cell_ns - 1)
                       ? offset_ns / cells.cell_ns
                       : offset_ns >> __builtin_ctzll((uint64_t)cells.cell_ns);

    tallies[cell].starts += from_ns == mark->start_ns;
    do {
        const int64_t to_ns = MIN(end_ns, cells.start_ns + (cell + 1) * cells.cell_ns);
        const int64_t extent = mark->shape == MARK_POINT ? 1 : to_ns - from_ns;
        int64_t *amount = &tallies[cell].amount[mark->state];
        *amount = saturating_add(*amount, saturating_multiply(extent, weight));
        offer_top(&tallies[cell++], mark, is_level ? mark->level : 0);
        from_ns = to_ns;
    } while (from_ns < end_ns);
}

/* The mark covers the cells from `first` up to `end`, and began before them. */
static void add_cover(struct tally_row *row, const struct mark *mark, int64_t first, int64_t end)
{
    const struct cells one = {row->cells.start_ns + first * row->cells.cell_ns, row->cells.cell_ns,
                              1};
    struct tally cover = {0};
    add_to_cells(&cover, one, cells_range(one), mark);
    if (!row->covers)
        row->covers = xcalloc(2 * (size_t)row->cells.count, sizeof *row->covers);
    for (first += row->cells.count, end += row->cells.count; first < end; first /= 2, end /= 2) {
        if (first % 2)
            tally_add(&row->covers[first++], &cover);
        if (end % 2)
            tally_add(&row->covers[--end], &cover);
    }
}

void tally_row_add(struct tally_row *row, struct range window, const struct mark *mark)
{
    const struct cells cells = row->cells;
    if (row->may_overlap) {
        const int64_t first =
            (MAX(mark->start_ns, window.start_ns) - cells.start_ns) / cells.cell_ns + 1;
        const int64_t last =
            (MIN(mark_end(mark), window.end_ns) - 1 - cells.start_ns) / cells.cell_ns;
        if (first < last) {
            add_to_cells(row->tallies, cells,
                         (struct range){window.start_ns, cells.start_ns + first * cells.cell_ns},
                         mark);
            add_cover(row, mark, first, last);
            window.start_ns = cells.start_ns + last * cells.cell_ns;
        }
    }
    add_to_cells(row->tallies, cells, window, mark);
}

void tally_row_finish(struct tally_row *row)
{
    if (!row->covers)
        return;
    for (int node = 2; node < 2 * row->cells.count; node++)
        tally_add(&row->covers[node], &row->covers[node / 2]);
    for (int cell = 0; cell < row->cells.count; cell++)
        tally_add(&row->tallies[cell], &row->covers[row->cells.count + cell]);
    free(row->covers);
    row->covers = NULL;
}

void tally_add(struct tally *sum, const struct tally *part)
{
    if (!part->is_occupied)
        return;
    sum->starts = saturating_add(sum->starts, part->starts);
    for (int state = 0; state < STATE_LIMIT; state++)
        sum->amount[state] = saturating_add(sum->amount[state], part->amount[state]);
    offer_top(sum, &part->top, part->low);
}

int64_t tally_total(const struct tally *tally)
{
    int64_t total = 0;
    for (int state = 0; state < STATE_LIMIT; state++)
        total = saturating_add(total, tally->amount[state]);
    return total;
}

int64_t tally_cpu(const struct tally *tally)
{
    return saturating_add(tally->amount[STATE_RUNNING], tally->amount[STATE_NONE]);
}

enum state tally_dominant_state(const struct tally *tally)
{
    enum state dominant = tally->top.state;
    for (enum state state = STATE_NONE; state < STATE_LIMIT; state++)
        if (tally->amount[state] > tally->amount[dominant])
            dominant = state;
    return dominant;
}

/* The top mark, `starts`, a bit for each state that has an amount, those amounts, and for levels
 * the low one. */
void tally_encode(struct buffer *out, struct mark *previous_top, const struct tally *tally)
{
    mark_encode(out, previous_top, &tally->top);
    unsigned states = 0;
    for (unsigned state = 0; state < STATE_LIMIT; state++)
        states |= (unsigned)(tally->amount[state] != 0) << state;

    char *const start = buffer_reserve(out, (3 + STATE_LIMIT) * VARINT_MAX_BYTES);
    char *end = varint_put(varint_put(start, (uint64_t)tally->starts), states);
    for (int state = 0; state < STATE_LIMIT; state++)
        if (tally->amount[state])
            end = varint_put(end, (uint64_t)tally->amount[state]);
    if (tally->top.shape == MARK_LEVEL)
        end = varint_put(end, real_to_code(tally->low));
    buffer_advance(out, (size_t)(end - start));
}

static inline void add_varint(struct bytes *in, int64_t *sum)
{
    *sum = saturating_add(*sum, (int64_t)(varint_get(in) & INT64_MAX));
}

bool tally_decode_into(struct bytes *in, struct mark *previous_top, struct tally *sum)
{
    if (!mark_decode(in, previous_top))
        return false;
    add_varint(in, &sum->starts);
    uint64_t states = varint_get(in);
    if (states >> STATE_LIMIT)
        return false;
    for (; states; states &= states - 1)
        add_varint(in, &sum->amount[__builtin_ctzll(states)]);
    offer_top(sum, previous_top,
              previous_top->shape == MARK_LEVEL ? real_from_code(varint_get(in)) : 0);
    return !in->failed;
}
