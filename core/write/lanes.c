/* The tree of lanes while it grows. Until lanes_link(), only `parent` holds it together. */
#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/write/internal.h"

/* Keys of headings lie above every id, and so cannot meet the key of a named lane. */
#define HEADING_KEY_BASE 0xF0000000U

#define MAX_TITLE_BYTES 512

void lanes_init(struct writer *writer)
{
    ARRAY_PUSH(&writer->lanes, (struct lane){0});
    ARRAY_PUSH(&writer->homes, (struct lane_home){0});
    const struct lane_model root = {.kind = LANE_LOAD, .role = ROLE_PLAIN};
    lanes_find_or_add(writer, &root, 0, TEXT("All"));
}

void lanes_set_title(struct writer *writer, lane_id lane, const char *format, ...)
{
    struct buffer raw = {0}, title = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    buffer_truncate(&raw, MAX_TITLE_BYTES);
    buffer_add(&title, TEXT(""));
    utf8_add_clean(&title, buffer_text(&raw));
    buffer_clear(&raw);
    free(writer->lanes.items[lane].title);
    writer->lanes.items[lane].title = title.data;
}

lane_id lanes_find_or_add(struct writer *writer, const struct lane_model *model, uint32_t key,
                          struct text title)
{
    const uint64_t full_key = map_key(model->parent * LANE_KIND_LIMIT + model->kind, key);
    lane_id id = map_get(&writer->lane_keys, full_key);
    if (id)
        return id;
    id = (lane_id)writer->lanes.count;
    map_put(&writer->lane_keys, full_key, id);
    ARRAY_PUSH(&writer->lanes,
               (struct lane){id, model->parent, model->kind, model->role, .name = model->name,
                             .owner = model->owner, .unit = model->unit, .metric = model->metric});
    ARRAY_PUSH(&writer->homes, (struct lane_home){model->parent, model->role});
    if (!title.data)
        title = writer_name_text(writer, model->name);
    lanes_set_title(writer, id, "%.*s", TEXT_ARGS(title));
    return id;
}

lane_id lanes_heading(struct writer *writer, lane_id parent, enum lane_kind kind,
                      enum lane_role role, struct text title)
{
    const struct lane_model model = {.parent = parent, .kind = kind, .role = role};
    const uint32_t number = interner_add(&writer->heading_titles, title, NULL);
    return lanes_find_or_add(writer, &model, HEADING_KEY_BASE + number, title);
}

lane_id lanes_only_heading(struct writer *writer, enum lane_kind kind, enum lane_role role,
                           struct text title)
{
    const struct lane_model model = {.parent = ROOT_LANE, .kind = kind, .role = role};
    return lanes_find_or_add(writer, &model, UINT32_MAX - role, title);
}

lane_id lanes_of_owner(struct writer *writer, owner_id id, enum lane_kind kind)
{
    struct owner *owner = &writer->owners.items[id];
    if (kind == LANE_LOAD) {
        const struct lane_model model = {
            .parent = ROOT_LANE, .kind = LANE_LOAD, .role = ROLE_PROCESS, .owner = owner->process};
        return lanes_find_or_add(writer, &model, owner->process, TEXT(""));
    }
    if (!owner->thread_lane) {
        const struct lane_model model = {.parent = lanes_of_owner(writer, id, LANE_LOAD),
                                         .kind = LANE_THREAD,
                                         .role = ROLE_THREAD,
                                         .owner = id};
        owner->thread_lane = lanes_find_or_add(writer, &model, id, TEXT(""));
    }
    return owner->thread_lane;
}

/* It leads a process's counters, although Activity Monitor gives its first value a row late. */
static bool is_cpu_use(const struct lane *lane)
{
    return lane->role == ROLE_KEY_COUNTER && lane->unit == UNIT_PERCENT && lane->owner;
}

/* Threads and processes go by CPU time, signposts by their total length, and logs by number. */
static int compare_lanes(const void *left, const void *right)
{
    const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;
    if (a->role != b->role)
        return COMPARE(a->role, b->role);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->role == ROLE_MEMBER)
        return COMPARE(a->id, b->id);
    if (is_cpu_use(a) != is_cpu_use(b))
        return is_cpu_use(a) ? -1 : 1;
    if (a->kind == LANE_CPU && strlen(a->title) != strlen(b->title))
        return COMPARE(strlen(a->title), strlen(b->title));
    if (a->kind == LANE_CPU || (a->kind == LANE_INTERVALS && !a->owner))
        return strcmp(a->title, b->title) ? strcmp(a->title, b->title) : COMPARE(a->id, b->id);
    if (a->busy != b->busy)
        return COMPARE(b->busy, a->busy);
    if (a->kind != LANE_COUNTER && a->event_count != b->event_count)
        return COMPARE(b->event_count, a->event_count);
    return COMPARE(a->id, b->id);
}

static void prepend(struct lane *parent, struct lane *child)
{
    child->next_sibling = parent->first_child;
    parent->first_child = child->id;
}

/* Each family is sorted alone, since most are small and a stream links them many times a second. */
void lanes_link(struct writer *writer)
{
    struct lane *lanes = writer->lanes.items;
    ARRAY_EACH (struct lane, lane, &writer->lanes)
        lane->first_child = lane->next_sibling = 0;
    ARRAY_EACH (struct lane, lane, &writer->lanes)
        if (lane->parent)
            prepend(&lanes[lane->parent], lane);

    ARRAY(struct lane *) family = {0};
    ARRAY_EACH (struct lane, parent, &writer->lanes) {
        EACH_CHILD (child, lanes, parent->id)
            ARRAY_PUSH(&family, &lanes[child]);
        ARRAY_SORT(&family, compare_lanes);
        for (parent->first_child = 0; family.count;)
            prepend(parent, family.items[--family.count]);
    }
    ARRAY_CLEAR(&family);
}

void lane_store(struct db *db, const struct lane *lane)
{
    DB_RUN(db, "REPLACE INTO ls_lane VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
           id_value(lane->id), id_value(lane->parent), id_value(lane->first_child),
           id_value(lane->next_sibling), int_value(lane->kind), int_value(lane->role),
           string_value(lane->title), id_value(lane->name), id_value(lane->owner),
           int_value(lane->unit), int_value(lane->starts_folded), id_value(lane->drawn_from),
           int_value(lane->track_count), int_value(lane->mark_count), int_value(lane->event_count),
           int_value(lane->busy), real_value(lane->low), real_value(lane->high),
           id_value(lane->metric));
}

void lanes_clear(struct writer *writer)
{
    ARRAY_EACH (struct lane, lane, &writer->lanes)
        free(lane->title);
    ARRAY_CLEAR(&writer->lanes);
    ARRAY_CLEAR(&writer->homes);
    map_clear(&writer->lane_keys);
    interner_clear(&writer->heading_titles);
}
