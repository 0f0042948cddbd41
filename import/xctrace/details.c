#include "import/xctrace/details.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"

struct detail_kind {
    const char *telltale; /* an attribute that no earlier kind has */
    const char *schema, *title;
    const char *name, *detail; /* the attributes that give those of an interval */
    bool (*add_row)(struct details *details, const struct detail_row *row);
};

/* A block that was still allocated at the end. */
struct survivor {
    int64_t born_ns, bytes;
};

static const char *const total_names[] = {
    [ALLOCATION_HEAP] = "All Heap Allocations",
    [ALLOCATION_VM] = "All Anonymous VM",
    [ALLOCATION_OTHER_VM] = "All VM Regions",
    [ALLOCATION_TOTAL] = "All Heap & Anonymous VM",
};

static struct text copy_into(struct buffer *reserved, struct text text)
{
    buffer_add(reserved, text);
    return text_skip(buffer_text(reserved), reserved->length - text.length);
}

void detail_row_copy(struct detail_row *row, const struct xml *xml)
{
    size_t length = 0;
    for (size_t i = 0; i < xml->attribute_count; i++)
        length += xml->attributes[i].name.length + xml->attributes[i].value.length;
    buffer_truncate(&row->bytes, 0);
    buffer_reserve(&row->bytes, length); /* so that the copies do not move */
    for (row->count = 0; row->count < xml->attribute_count; row->count++) {
        struct xml_attribute *copy = &row->attributes[row->count];
        copy->name = copy_into(&row->bytes, xml->attributes[row->count].name);
        copy->value = copy_into(&row->bytes, xml->attributes[row->count].value);
    }
}

static struct text value_of(const struct detail_row *row, const char *name)
{
    for (size_t i = 0; name && i < row->count; i++)
        if (text_is(row->attributes[i].name, name))
            return row->attributes[i].value;
    return NO_TEXT;
}

/* Signed, since the statistics of a time window can fall. */
static bool parse_int(struct text text, int64_t *number)
{
    const bool is_negative = text_starts_with(text, "-");
    uint64_t size;
    if (!text_to_uint(text_skip(text, is_negative), &size) || size > INT64_MAX)
        return false;
    *number = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

/* 01:02.345.678 is minutes, seconds, milliseconds and microseconds; hours may come first. */
static bool parse_timestamp(struct text text, int64_t *ns)
{
    int64_t seconds = 0, field = 0;
    size_t i = 0;
    for (; i < text.length && text.data[i] >= '0' && text.data[i] <= ':'; i++) {
        const bool is_colon = text.data[i] == ':';
        seconds = is_colon ? saturating_multiply(saturating_add(seconds, field), 60) : seconds;
        field = is_colon ? 0 : saturating_add(saturating_multiply(field, 10), text.data[i] - '0');
    }
    *ns = saturating_multiply(saturating_add(seconds, field), NS_PER_S);
    const bool has_seconds = i > 0;
    for (int64_t place_ns = NS_PER_S; i < text.length; i++) {
        if (text.data[i] >= '0' && text.data[i] <= '9')
            *ns = saturating_add(*ns, (text.data[i] - '0') * (place_ns /= 10));
        else if (text.data[i] != '.' && text.data[i] != ',')
            return false;
    }
    return has_seconds && *ns <= TIME_LIMIT_NS;
}

static enum allocation_kind kind_of(struct text category)
{
    /* These back the heap, or files, and so are not anonymous. */
    static const char *const not_anonymous[] = {
        "VM: MALLOC", "VM: WebKit Malloc", "VM: Mapped File", "VM: dylib", "VM: Memory Tag 255"};
    for (size_t i = 0; i < COUNT_OF(not_anonymous); i++)
        if (text_starts_with(category, not_anonymous[i]))
            return ALLOCATION_OTHER_VM;
    return text_starts_with(category, "VM: ") ? ALLOCATION_VM : ALLOCATION_HEAP;
}

static bool add_statistic(struct details *details, const struct detail_row *row)
{
    struct allocation_stat stat = {.category = value_of(row, "category")};
    if (!stat.category.data ||
        !parse_int(value_of(row, "persistent-bytes"), &stat.persistent_bytes) ||
        !parse_int(value_of(row, "count-persistent"), &stat.persistent_count) ||
        !parse_int(value_of(row, "total-bytes"), &stat.total_bytes) ||
        !parse_int(value_of(row, "count-total"), &stat.total_count))
        return false;
    stat.kind = kind_of(stat.category);
    for (size_t i = 0; i < COUNT_OF(total_names); i++)
        if (text_is(stat.category, total_names[i]))
            stat.kind = ALLOCATION_TOTAL;
    bool is_new;
    interner_add(&details->stated_categories, stat.category, &is_new);
    if (stat.kind == ALLOCATION_TOTAL && !is_new) {
        writer_warn(details->writer, "statistics-differ",
                    "the Allocations statistics of several exports differ: the totals are the "
                    "first's, and the categories those of all");
        return true;
    }
    if (stat.kind == ALLOCATION_TOTAL || stat.total_count || stat.persistent_count) {
        buffer_truncate(&details->scratch, 0);
        utf8_add_clean(&details->scratch, stat.category);
        stat.category = buffer_text(&details->scratch);
        writer_add_allocation_stat(details->writer, &stat);
    }
    return true;
}

/* The row's backtrace, or else the one frame that it blames. */
static stack_id stack_of(struct details *details, const struct detail_row *row, const char *caller)
{
    const struct text name = value_of(row, caller);
    if (row->stack || !name.length || text_is(name, "<Call stack limit reached>"))
        return row->stack;
    const struct image library = {.path = value_of(row, "responsible-library")};
    const struct frame frame = {
        .raw_symbol = xml_address(name) ? NO_TEXT : name,
        .address = xml_address(name),
        .image = library.path.length ? writer_image(details->writer, &library) : 0,
    };
    return writer_stack_push(details->writer, 0, writer_frame(details->writer, &frame));
}

static void count_listed(struct details *details, struct text category, enum allocation_kind kind,
                         int64_t bytes, bool is_live)
{
    const uint32_t number = interner_add(&details->listed_categories, category, NULL);
    ARRAY_RESIZE(&details->listed, details->listed_categories.ends.count);
    struct allocation_stat *stat = &details->listed.items[number - 1];
    stat->kind = kind;
    stat->total_count++;
    stat->total_bytes = saturating_add(stat->total_bytes, bytes);
    stat->persistent_count += is_live;
    stat->persistent_bytes = saturating_add(stat->persistent_bytes, is_live ? bytes : 0);
}

static bool add_allocation(struct details *details, const struct detail_row *row)
{
    const struct text category = value_of(row, "category");
    struct allocation block = {.end_ns = NO_TIME,
                               .address = xml_address(value_of(row, "address")),
                               .kind = kind_of(category)};
    if (!parse_timestamp(value_of(row, "timestamp"), &block.start_ns) ||
        !parse_int(value_of(row, "size"), &block.size_bytes) || block.size_bytes < 0)
        return false;
    block.category = writer_name(details->writer, category);
    block.stack = stack_of(details, row, "responsible-caller");
    writer_add_allocation(details->writer, &block);

    const bool is_live = !text_is(value_of(row, "live"), "false");
    count_listed(details, category, block.kind, block.size_bytes, is_live);
    if (block.kind == ALLOCATION_OTHER_VM)
        return true;
    count_listed(details, text_of(total_names[block.kind]), ALLOCATION_TOTAL, block.size_bytes,
                 is_live);
    count_listed(details, text_of(total_names[ALLOCATION_TOTAL]), ALLOCATION_TOTAL,
                 block.size_bytes, is_live);
    if (is_live)
        ARRAY_PUSH(&details->survivors, (struct survivor){block.start_ns, block.size_bytes});
    return true;
}

static string_id fields_of(struct details *details, const struct detail_row *row)
{
    struct buffer *json = &details->scratch;
    buffer_truncate(json, 0);
    for (const struct xml_attribute *field = row->attributes; field < row->attributes + row->count;
         field++) {
        buffer_add_char(json, json->length ? ',' : '{');
        buffer_add_json_string(json, field->name);
        buffer_add_char(json, ':');
        int64_t number;
        if (parse_int(field->value, &number))
            buffer_add_int(json, number);
        else
            buffer_add_json_string(json, field->value);
    }
    buffer_add_char(json, '}');
    if (json->length <= MAX_TEXT_BYTES)
        return writer_text(details->writer, buffer_text(json));
    writer_warn(details->writer, "fields-too-long",
                "`fields` is left null where it would pass %d bytes, first in %s", MAX_TEXT_BYTES,
                details->kind->schema);
    return 0;
}

/* A point that keeps every attribute. */
static bool add_point(struct details *details, const struct detail_row *row)
{
    struct writer *writer = details->writer;
    const struct detail_kind *kind = details->kind;
    struct interval point = {.duration_ns = NO_DURATION,
                             .name = writer_name(writer, value_of(row, kind->name)),
                             .detail = writer_text(writer, value_of(row, kind->detail)),
                             .fields = fields_of(details, row),
                             .cpu = NO_CPU,
                             .stack = stack_of(details, row, "responsible-frame")};
    if (!parse_timestamp(value_of(row, "timestamp"), &point.start_ns)) {
        point.start_ns = 0;
        writer_report(writer, SEVERITY_NOTE, "detail-without-time", 1,
                      "leaks, VM regions and the like have no time, and are shown at 0");
    }
    const struct interval_kind lane = {writer_name(writer, text_of(kind->schema)),
                                       writer_name(writer, text_of(kind->title)), PLACE_STATUS};
    writer_add_interval(writer, &lane, &point);
    return true;
}

static void add_to_sums(struct detail_sums *sums, struct text size)
{
    int64_t bytes;
    sums->count++;
    if (parse_int(size, &bytes) && bytes > 0)
        sums->bytes = saturating_add(sums->bytes, bytes);
}

static bool add_leak(struct details *details, const struct detail_row *row)
{
    add_to_sums(&details->leaks, value_of(row, "size"));
    return add_point(details, row);
}

static bool add_region(struct details *details, const struct detail_row *row)
{
    add_to_sums(&details->resident_regions, value_of(row, "resident-size"));
    return add_point(details, row);
}

static const struct detail_kind kinds[] = {
    {"persistent-bytes", "allocation-statistics", .add_row = add_statistic},
    {"leaked-object", "leaks", "Leaks", "leaked-object", "address", add_leak},
    {"address-range", "vm-regions", "VM regions", "type", "path", add_region},
    {"responsible-caller", "allocations-list", .add_row = add_allocation},
    {"live", "allocations-list", .add_row = add_allocation},
    {NULL, "track-detail", "Track details", "name", NULL, add_point},
};

bool details_add_row(struct details *details, const struct detail_row *row)
{
    if (!details->kind) {
        for (details->kind = kinds; details->kind->telltale; details->kind++)
            if (value_of(row, details->kind->telltale).data)
                break;
        repeats_begin_table(&details->intake->repeats, details->kind->schema);
    }
    /* A sum, since attributes come in any order. The index is only a place in the export. */
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < row->count; i++)
        if (!text_is(row->attributes[i].name, "index"))
            fingerprint += hash_combine(hash_text(row->attributes[i].name),
                                        hash_text(row->attributes[i].value));
    return !intake_admit(details->intake, details->kind->schema, fingerprint) ||
           details->kind->add_row(details, row);
}

static int compare_survivors(const void *a, const void *b)
{
    return COMPARE(((const struct survivor *)a)->born_ns, ((const struct survivor *)b)->born_ns);
}

/* Not under the name of live bytes, which it is only at the very end. */
static void chart_survivors(struct details *details)
{
    struct writer *writer = details->writer;
    const struct counter counter = {.name = writer_name(writer, TEXT("Surviving bytes")),
                                    .heading = writer_name(writer, TEXT("Allocations")),
                                    .unit = UNIT_BYTES,
                                    .role = ROLE_MEMORY_TOTAL};
    const lane_id lane = writer_counter(writer, &counter);
    ARRAY_SORT(&details->survivors, compare_survivors);
    const struct survivor *last = &details->survivors.items[details->survivors.count - 1];
    int64_t bytes = 0;
    ARRAY_EACH (const struct survivor, block, &details->survivors) {
        bytes = saturating_add(bytes, block->bytes);
        if (block == last || block[1].born_ns != block->born_ns)
            writer_add_value(writer, lane, block->born_ns, NO_DURATION, (double)bytes);
    }
}

static void write_listed_statistics(struct details *details)
{
    for (uint32_t i = 0; i < details->listed.count; i++) {
        buffer_truncate(&details->scratch, 0);
        utf8_add_clean(&details->scratch, interner_key(&details->listed_categories, i + 1));
        details->listed.items[i].category = buffer_text(&details->scratch);
        writer_add_allocation_stat(details->writer, &details->listed.items[i]);
    }
}

static void finish_allocations(struct details *details)
{
    const bool is_stated = details->stated_categories.ends.count > 0;
    if (!is_stated)
        write_listed_statistics(details);
    for (size_t kind = 0; kind < COUNT_OF(total_names); kind++) {
        const struct allocation_stat unused = {text_of(total_names[kind]), ALLOCATION_TOTAL};
        if (kind != ALLOCATION_OTHER_VM &&
            !interner_find(is_stated ? &details->stated_categories : &details->listed_categories,
                           unused.category))
            writer_add_allocation_stat(details->writer, &unused);
    }
    if (details->survivors.count)
        chart_survivors(details);

    const char *limit = details->survivors.count
                            ? "an export has no free times, so there is no true curve of memory: "
                              "the chart adds up the blocks that survived, by when they were made"
                            : "an export has no free times, so there is no true curve of memory";
    writer_set_property(details->writer, "Allocations", text_of(limit));
    writer_warn(details->writer, "allocations-without-frees", "%s", limit);
}

static void set_sums_property(struct writer *writer, const char *name, struct detail_sums sums,
                              const char *singular, const char *adjective)
{
    char *value = string_printf("%s, %s %s", format_counted(sums.count, singular).text,
                                format_bytes((double)sums.bytes).text, adjective);
    if (sums.count)
        writer_set_property(writer, name, text_of(value));
    free(value);
}

void details_finish(struct details *details)
{
    if (details->stated_categories.ends.count || details->listed.count)
        finish_allocations(details);
    set_sums_property(details->writer, "Leaks", details->leaks, "leak", "in all");
    set_sums_property(details->writer, "VM regions", details->resident_regions, "region",
                      "resident");
}

void details_clear(struct details *details)
{
    interner_clear(&details->stated_categories);
    interner_clear(&details->listed_categories);
    ARRAY_CLEAR(&details->listed);
    ARRAY_CLEAR(&details->survivors);
    buffer_clear(&details->scratch);
}
