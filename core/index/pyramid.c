#include "core/index/pyramid.h"

#include "core/base/arith.h"

#define PAGE_BITS 8
#define BUCKETS_PER_PAGE (1 << PAGE_BITS)

/* At this shift the first page covers all time. */
#define TOP_SHIFT 54

/* Where marks overlap, making a page means reading all chunks that reach into it. It is made only
 * if they are no more than this many times its own, which keeps the work in step with the track. */
#define REACHING_CHUNKS_PER_CHUNK 8

static void add_marks(struct track track, struct cells cells, struct range window,
                      struct tally *tallies)
{
    if (range_length(window) <= 0)
        return;
    struct track_cursor cursor;
    track_cursor_init(&cursor, track, window);
    struct tally_row row = {tallies, cells, .may_overlap = track.row == MAX_TRACKS_PER_LANE - 1};
    while (track_cursor_next(&cursor))
        tally_row_add(&row, window, &cursor.mark);
    tally_row_finish(&row);
    track_cursor_clear(&cursor);
}

/* A page lists its occupied buckets: a byte for the position, and then the tally. */
static bool add_page(struct text page, int64_t page_ns, int shift, struct cells cells,
                     struct tally *tallies)
{
    struct bytes in = bytes_of(page);
    struct mark previous_top = {0};
    struct tally before_cells = {0};
    int cell = -1;
    for (int64_t cell_end_ns = cells.start_ns; in.left;) {
        const int64_t bucket_ns = page_ns + ((int64_t)bytes_u8(&in) << shift);
        if (bucket_ns >= cell_end_ns) {
            const int64_t position = (bucket_ns - cells.start_ns) / cells.cell_ns;
            if (position >= cells.count)
                break;
            cell = (int)position;
            cell_end_ns = cells.start_ns + (position + 1) * cells.cell_ns;
        }
        if (!tally_decode_into(&in, &previous_top, cell < 0 ? &before_cells : &tallies[cell]))
            return false;
    }
    return true;
}

/* Adds `unread` as far as the last page in it, and returns the rest. Its edges and those of the
 * cells must be multiples of 2^shift. */
static struct range read_pages(struct track track, int shift, struct cells cells,
                               struct range unread, struct tally *tallies)
{
    const int page_shift = shift + PAGE_BITS;
    const int64_t last_page = (unread.end_ns - 1) >> page_shift;
    sqlite3_stmt *row =
        DB_QUERY(track.db,
                 "SELECT page, buckets FROM ls_page WHERE lane = ? AND track = ? AND shift = ?"
                 " AND page BETWEEN ? AND ? ORDER BY page",
                 id_value(track.lane), int_value(track.row), int_value(shift),
                 int_value(unread.start_ns >> page_shift), int_value(last_page));
    while (db_step(track.db, row)) {
        const int64_t page_ns = CLAMP(db_int(row, 0), 0, last_page) << page_shift;
        add_marks(track, cells, (struct range){unread.start_ns, page_ns}, tallies);
        if (!add_page(db_blob(row, 1), page_ns, shift, cells, tallies))
            error_set(&track.db->error, "the summary of lane %u is damaged", track.lane);
        unread.start_ns = MAX(unread.start_ns, saturating_add(page_ns, INT64_C(1) << page_shift));
    }
    return unread;
}

static bool has_more_chunks(struct track track, struct range range, int64_t count)
{
    return range_length(range) > 0 &&
           db_step(track.db,
                   DB_QUERY(track.db,
                            "SELECT 1 FROM ls_chunk WHERE lane = ? AND track = ?"
                            " AND end_ns BETWEEN ? AND ? LIMIT 1 OFFSET ?",
                            id_value(track.lane), int_value(track.row), int_value(range.start_ns),
                            int_value(range.end_ns), int_value(count)));
}

void pyramid_read(struct tracks tracks, int row, struct cells cells, struct tally *tallies)
{
    if (row >= tracks.count || cells.count <= 0)
        return;
    const struct track track = track_at(tracks, row);
    struct range unread = cells_range(cells);
    if (tracks.mark_count > (int64_t)PYRAMID_FULL * MARKS_PER_CHUNK) {
        int shift = MIN(__builtin_ctzll((uint64_t)(cells.start_ns | cells.cell_ns)), TOP_SHIFT);
        unread = read_pages(track, shift, cells, unread, tallies);

        /* More than sparse pages can hold is the tail of a growing track. Its pages are not yet
         * complete, but finer ones are. */
        const int64_t page_count = (range_length(unread) >> (shift + PAGE_BITS)) + 2;
        while (shift && has_more_chunks(track, unread,
                                        MAX(PYRAMID_FULL * page_count, 2 * PYRAMID_COARSE) + 1))
            unread = read_pages(track, --shift, cells, unread, tallies);
    }
    add_marks(track, cells, unread, tallies);
}

void pyramid_read_rows(struct tracks tracks, int first_row, struct cells cells,
                       struct tally *tallies)
{
    for (int row = first_row; row < tracks.count; row++)
        pyramid_read(tracks, row, cells, tallies);
}

static void add_range(struct tracks tracks, struct range range, struct tally *sum)
{
    if (range_length(range) > 0)
        pyramid_read_rows(tracks, 0, (struct cells){range.start_ns, range_length(range), 1}, sum);
}

/* Peels both ends off until they reach the edges of the next coarser pages. */
struct tally pyramid_sum(struct tracks tracks, struct range range)
{
    struct tally sum = {0};
    range = (struct range){MAX(range.start_ns, 0), MIN(range.end_ns, ALL_TIME.end_ns)};
    for (int shift = PAGE_BITS; shift <= TOP_SHIFT; shift += PAGE_BITS) {
        const int64_t mask = (INT64_C(1) << shift) - 1;
        const struct range inner = {(range.start_ns + mask) & ~mask, range.end_ns & ~mask};
        if (range_length(inner) <= 0)
            break;
        add_range(tracks, (struct range){range.start_ns, inner.start_ns}, &sum);
        add_range(tracks, (struct range){inner.end_ns, range.end_ns}, &sum);
        range = inner;
    }
    add_range(tracks, range, &sum);
    return sum;
}

struct pyramid_builder {
    struct track track;
    const struct range *chunks;
    enum pyramid_detail detail;
    struct range ends; /* of the pages to make */
    struct buffer page;
    struct tally buckets[BUCKETS_PER_PAGE];
};

static void store_page(struct pyramid_builder *builder, int shift, int64_t page)
{
    const struct cells cells = {page << (shift + PAGE_BITS), INT64_C(1) << shift, BUCKETS_PER_PAGE};
    memset(builder->buckets, 0, sizeof builder->buckets);
    struct range unread = cells_range(cells);
    if (shift)
        unread = read_pages(builder->track, shift - 1, cells, unread, builder->buckets);
    add_marks(builder->track, cells, unread, builder->buckets);

    struct mark previous_top = {0};
    buffer_truncate(&builder->page, 0);
    for (int i = 0; i < BUCKETS_PER_PAGE; i++) {
        if (builder->buckets[i].is_occupied) {
            buffer_add_char(&builder->page, (char)i);
            tally_encode(&builder->page, &previous_top, &builder->buckets[i]);
        }
    }
    DB_RUN(builder->track.db,
           "INSERT INTO ls_page (lane, track, shift, page, buckets) VALUES (?,?,?,?,?)",
           id_value(builder->track.lane), int_value(builder->track.row), int_value(shift),
           int_value(page), blob_value(buffer_text(&builder->page)));
}

enum chunk_side {
    CHUNK_START,
    CHUNK_END
};

/* The first of the chunks from `low` up to `high` whose side is not before the limit. */
static size_t first_from(const struct range *chunks, size_t low, size_t high, enum chunk_side side,
                         int64_t limit_ns)
{
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if ((side == CHUNK_START ? chunks[middle].start_ns : chunks[middle].end_ns) < limit_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The chunks from `first` up to `end` begin in the page. Each page is made from the two below it,
 * by the code that reads them for the screen. */
static void build_pages(struct pyramid_builder *builder, int shift, int64_t page, size_t first,
                        size_t end)
{
    const int64_t length_ns = INT64_C(1) << (shift + PAGE_BITS), start_ns = page * length_ns;
    if (end - first <= builder->detail || start_ns + length_ns <= builder->ends.start_ns)
        return;
    const size_t reaching = first - first_from(builder->chunks, 0, first, CHUNK_END, start_ns);
    if (reaching > REACHING_CHUNKS_PER_CHUNK * (end - first))
        return;
    if (shift) {
        const size_t middle =
            first_from(builder->chunks, first, end, CHUNK_START, start_ns + length_ns / 2);
        build_pages(builder, shift - 1, 2 * page, first, middle);
        build_pages(builder, shift - 1, 2 * page + 1, middle, end);
    }
    if (start_ns + length_ns <= builder->ends.end_ns)
        store_page(builder, shift, page);
}

void pyramid_extend(struct track track, const struct chunk_spans *chunks, struct range ends,
                    enum pyramid_detail detail)
{
    if (chunks->count <= detail)
        return;
    struct pyramid_builder *builder = xcalloc(1, sizeof *builder);
    builder->track = track;
    builder->chunks = chunks->items;
    builder->detail = detail;
    builder->ends = ends;
    build_pages(builder, TOP_SHIFT, 0, 0, chunks->count);
    buffer_clear(&builder->page);
    free(builder);
}
