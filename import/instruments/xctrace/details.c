#include "import/instruments/xctrace/details.h"

#include "core/base/arith.h"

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

static struct allocation_stat *statistic_for(struct statistics *statistics, struct text category)
{
    const uint32_t number = interner_add(&statistics->categories, category, NULL);
    ARRAY_RESIZE(&statistics->rows, statistics->categories.ends.count);
    return &statistics->rows.items[number - 1];
}

static struct allocation_stat *sum_in(struct statistics *statistics, enum allocation_kind kind)
{
    return statistic_for(statistics, text_of(allocation_sum_name(kind)));
}

static void add_to_statistic(struct allocation_stat *sum, const struct allocation_stat *part)
{
    sum->kind = part->kind;
    sum->persistent_bytes = saturating_add(sum->persistent_bytes, part->persistent_bytes);
    sum->persistent_count = saturating_add(sum->persistent_count, part->persistent_count);
    sum->total_bytes = saturating_add(sum->total_bytes, part->total_bytes);
    sum->total_count = saturating_add(sum->total_count, part->total_count);
}

static bool add_statistic(struct details *details, const struct detail_row *row)
{
    const struct text category = value_of(row, "category");
    struct allocation_stat stat = {.kind = allocation_kind_of(category)};
    if (!category.data || !parse_int(value_of(row, "persistent-bytes"), &stat.persistent_bytes) ||
        !parse_int(value_of(row, "count-persistent"), &stat.persistent_count) ||
        !parse_int(value_of(row, "total-bytes"), &stat.total_bytes) ||
        !parse_int(value_of(row, "count-total"), &stat.total_count))
        return false;
    for (enum allocation_kind sum = ALLOCATION_HEAP; sum <= ALLOCATION_TOTAL; sum++)
        if (text_is(category, allocation_sum_name(sum)))
            stat.kind = ALLOCATION_TOTAL;

    const uint32_t node = details->loader->repeats.source;
    if (!details->stating_node)
        details->stating_node = node;
    if (node != details->stating_node && interner_find(&details->stated.categories, category)) {
        writer_warn(details->writer, "statistics-differ",
                    "several exports give other Allocations statistics; the first's stand");
        return true;
    }
    /* Classes of different modules can share a name. */
    add_to_statistic(statistic_for(&details->stated, category), &stat);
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

static bool add_allocation(struct details *details, const struct detail_row *row)
{
    const struct text category = value_of(row, "category");
    struct allocation block = {.end_ns = NO_TIME,
                               .address = xml_address(value_of(row, "address")),
                               .kind = allocation_kind_of(category)};
    if (!parse_timestamp(value_of(row, "timestamp"), &block.start_ns) ||
        !parse_int(value_of(row, "size"), &block.size_bytes) || block.size_bytes < 0)
        return false;
    block.category = writer_name(details->writer, category);
    block.stack = stack_of(details, row, "responsible-caller");
    writer_add_allocation(details->writer, &block);

    const bool is_live = !text_is(value_of(row, "live"), "false");
    struct allocation_stat stat = {NO_TEXT, block.kind,       is_live ? block.size_bytes : 0,
                                   is_live, block.size_bytes, 1};
    add_to_statistic(statistic_for(&details->listed, category), &stat);
    if (block.kind == ALLOCATION_OTHER_VM)
        return true;
    stat.kind = ALLOCATION_TOTAL;
    add_to_statistic(sum_in(&details->listed, block.kind), &stat);
    add_to_statistic(sum_in(&details->listed, ALLOCATION_TOTAL), &stat);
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
        repeats_begin_source(&details->loader->repeats, details->kind->schema);
    }
    /* A sum, since attributes come in any order. The index is only a place in the export. */
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < row->count; i++)
        if (!text_is(row->attributes[i].name, "index"))
            fingerprint += hash_combine(hash_text(row->attributes[i].name),
                                        hash_text(row->attributes[i].value));
    int64_t time_ns;
    if (!parse_timestamp(value_of(row, "timestamp"), &time_ns))
        time_ns = 0;
    return !table_loader_admit(details->loader, details->kind->schema, time_ns, fingerprint) ||
           details->kind->add_row(details, row);
}

static int compare_survivors(const void *a, const void *b)
{
    return COMPARE(((const struct survivor *)a)->born_ns, ((const struct survivor *)b)->born_ns);
}

/* Neither the name nor the role of live bytes, which would have it give a false peak. */
static void chart_survivors(struct details *details)
{
    struct writer *writer = details->writer;
    const struct counter counter = {.name = writer_name(writer, TEXT("Surviving bytes")),
                                    .heading = writer_name(writer, TEXT("Allocations")),
                                    .unit = UNIT_BYTES,
                                    .role = ROLE_KEY_COUNTER};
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

/* The three sums are there even if they are zero, and no other category is. */
static void write_statistics(struct statistics *statistics, struct writer *writer)
{
    sum_in(statistics, ALLOCATION_TOTAL)->kind = ALLOCATION_TOTAL;
    sum_in(statistics, ALLOCATION_HEAP)->kind = ALLOCATION_TOTAL;
    sum_in(statistics, ALLOCATION_VM)->kind = ALLOCATION_TOTAL;
    for (uint32_t i = 0; i < statistics->rows.count; i++) {
        struct allocation_stat stat = statistics->rows.items[i];
        stat.category = interner_key(&statistics->categories, i + 1);
        if (stat.kind == ALLOCATION_TOTAL || stat.total_count || stat.persistent_count)
            writer_add_allocation_stat(writer, &stat);
    }
}

static void finish_allocations(struct details *details)
{
    struct writer *writer = details->writer;
    const bool has_list = details->listed.rows.count > 0;
    write_statistics(details->stated.rows.count ? &details->stated : &details->listed, writer);
    if (details->survivors.count)
        chart_survivors(details);
    writer_set_allocation_level(writer, has_list ? LEVEL_LIST : LEVEL_STATISTICS);
    writer_set_property(writer, "Allocations", TEXT("an export: no free times, so no true curve"));
    writer_warn(writer, "allocations-without-frees",
                "an export has no free times, so there is no true curve of memory%s; open the "
                ".trace itself for that",
                details->survivors.count
                    ? ", only the blocks that survived, added up by when they were made"
                    : "");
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
    const bool has_allocations = details->stated.rows.count || details->listed.rows.count;
    if (has_allocations && !writer_has_allocation_level(details->writer))
        finish_allocations(details);
    set_sums_property(details->writer, PROPERTY_LEAKS, details->leaks, "leak", "in all");
    set_sums_property(details->writer, "VM regions", details->resident_regions, "region",
                      "resident");
}

void details_clear(struct details *details)
{
    interner_clear(&details->stated.categories);
    ARRAY_CLEAR(&details->stated.rows);
    interner_clear(&details->listed.categories);
    ARRAY_CLEAR(&details->listed.rows);
    ARRAY_CLEAR(&details->survivors);
    buffer_clear(&details->scratch);
}
