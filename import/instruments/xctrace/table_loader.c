#include "import/instruments/xctrace/table_loader.h"

#include "core/index/varint.h"
#include "import/instruments/tables/schemas.h"

#define WAITING_CACHE_BYTES ((size_t)4 << 20)

struct waiting_table {
    struct exported_schema schema;
    uint64_t start, end; /* in `waiting_rows` */
};

static void schema_copy(struct exported_schema *copy, const struct exported_schema *schema)
{
    *copy = (struct exported_schema){.name = xstrdup(schema->name)};
    ARRAY_EACH (const struct table_column, column, &schema->columns)
        ARRAY_PUSH(&copy->columns,
                   (struct table_column){xstrdup(column->mnemonic), column->type, column->use});
}

void schema_clear(struct exported_schema *schema)
{
    ARRAY_EACH (struct table_column, column, &schema->columns)
        free((char *)column->mnemonic);
    ARRAY_CLEAR(&schema->columns);
    free(schema->name);
    schema->name = NULL;
}

void table_loader_init(struct table_loader *loader, struct mapping *mapping, struct writer *writer)
{
    *loader = (struct table_loader){.mapping = mapping, .writer = writer};
    repeats_init(&loader->repeats, writer_spill_error(writer));
    spill_array_init(&loader->waiting_rows, WAITING_CACHE_BYTES, writer_spill_error(writer));
}

void table_loader_clear(struct table_loader *loader)
{
    table_loader_end_table(loader);
    repeats_clear(&loader->repeats);
    ARRAY_EACH (struct waiting_table, waiting, &loader->waiting)
        schema_clear(&waiting->schema);
    ARRAY_CLEAR(&loader->waiting);
    spill_array_clear(&loader->waiting_rows);
    buffer_clear(&loader->encoded);
}

static struct table *begin_mapped(const struct table_loader *loader,
                                  const struct exported_schema *schema)
{
    return table_begin(loader->mapping, schema->name, schema->columns.items, schema->columns.count);
}

void table_loader_begin_table(struct table_loader *loader, const struct exported_schema *schema)
{
    const struct schema_rule *rule = schema_rule_for(schema->name);
    mapping_declare(loader->mapping, schema->name);
    loader->has_events |= rule->meaning != ROWS_RESTATED && rule->meaning != ROWS_NAMES &&
                          rule->meaning != ROWS_CLOCK;
    if (rule->restates && mapping_skips(loader->mapping, schema->name))
        return;
    schema_copy(&loader->schema, schema);
    repeats_begin_source(&loader->repeats, schema->name);
    if (rule->restates || rule->meaning == ROWS_RESTATED || schema_turn(rule) == TURN_LAST) {
        loader->route = ROUTE_SET_ASIDE;
        ARRAY_PUSH(&loader->waiting, (struct waiting_table){.start = loader->waiting_rows.length});
    } else {
        loader->route = ROUTE_LOAD;
        loader->table = begin_mapped(loader, &loader->schema);
    }
}

void table_loader_end_table(struct table_loader *loader)
{
    if (loader->route == ROUTE_SET_ASIDE) {
        struct waiting_table *waiting = &loader->waiting.items[loader->waiting.count - 1];
        schema_copy(&waiting->schema, &loader->schema);
        waiting->end = loader->waiting_rows.length;
    }
    table_end(loader->table);
    schema_clear(&loader->schema);
    loader->table = NULL;
    loader->route = ROUTE_NONE;
}

static int64_t time_of(const struct cell *cells, size_t count)
{
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        if (cell->type == CELL_TIME)
            return (int64_t)cell->number;
    return 0;
}

/* Stacks are left out, since tables that overlap may differ in whether they record them. */
static uint64_t fingerprint_of(const struct cell *cells, size_t count)
{
    uint64_t fingerprint = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        fingerprint =
            hash_combine(fingerprint + cell->owner, cell->type == CELL_TEXT ? hash_text(cell->text)
                                                    : cell->type > CELL_STACK ? cell->number + 1
                                                                              : 0);
    return fingerprint;
}

bool table_loader_admit(struct table_loader *loader, const char *schema, int64_t time_ns,
                        uint64_t fingerprint)
{
    if (repeats_is_new(&loader->repeats, time_ns, fingerprint))
        return true;
    writer_report(loader->writer, SEVERITY_NOTE, "row-repeated", 1,
                  "rows that several tables or files hold were loaded once, the first in %s",
                  schema);
    return false;
}

/* A cell is three varints, of which the last is its number or the length of the text that follows.
 */
static void encode_cell(struct buffer *out, const struct cell *cell)
{
    char *const start = buffer_reserve(out, 3 * VARINT_MAX_BYTES);
    char *end = varint_put(varint_put(start, cell->type), cell->owner);
    end = varint_put(end, cell->type == CELL_TEXT    ? cell->text.length
                          : cell->type == CELL_STACK ? cell->stack
                          : cell->type > CELL_STACK  ? cell->number
                                                     : 0);
    buffer_advance(out, (size_t)(end - start));
    if (cell->type == CELL_TEXT)
        buffer_add(out, cell->text);
}

static struct cell decode_cell(struct bytes *in)
{
    struct cell cell = {.type = (enum cell_type)varint_get(in)};
    cell.owner = (owner_id)varint_get(in);
    const uint64_t number = varint_get(in);
    if (cell.type == CELL_TEXT)
        cell.text = bytes_take(in, number);
    else if (cell.type == CELL_STACK)
        cell.stack = (stack_id)number;
    else
        cell.number = number;
    return cell;
}

void table_loader_add_row(struct table_loader *loader, const struct cell *cells)
{
    const size_t count = loader->schema.columns.count;
    if (!loader->route || !table_loader_admit(loader, loader->schema.name, time_of(cells, count),
                                              fingerprint_of(cells, count)))
        return;
    if (loader->route == ROUTE_LOAD) {
        table_add_row(loader->table, cells);
        return;
    }
    buffer_truncate(&loader->encoded, 0);
    for (size_t i = 0; i < count; i++)
        encode_cell(&loader->encoded, &cells[i]);
    spill_array_append_record(&loader->waiting_rows, buffer_text(&loader->encoded));
}

static bool load_waiting(struct table_loader *loader, const struct waiting_table *waiting,
                         struct error *error)
{
    struct spill_array *rows = &loader->waiting_rows;
    const struct label stage = label_printf("Loading %s", waiting->schema.name);
    struct cell *cells = xcalloc(waiting->schema.columns.count, sizeof *cells);
    struct table *table = begin_mapped(loader, &waiting->schema);
    bool may_go_on = true;
    for (uint64_t offset = waiting->start, row = 1; may_go_on && offset < waiting->end; row++) {
        buffer_truncate(&loader->encoded, 0);
        offset = spill_array_read_record(rows, offset, &loader->encoded);
        if (error_is_set(rows->file.error))
            break;
        struct bytes in = bytes_of(buffer_text(&loader->encoded));
        for (size_t i = 0; i < waiting->schema.columns.count; i++)
            cells[i] = decode_cell(&in);
        table_add_row(table, cells);
        if (row % ROWS_PER_REPORT == 0)
            may_go_on = writer_progress(loader->writer, stage.text,
                                        (double)offset / (double)rows->length, error);
    }
    table_end(table);
    free(cells);
    return may_go_on;
}

bool table_loader_finish(struct table_loader *loader, struct error *error)
{
    ARRAY_EACH (const struct waiting_table, waiting, &loader->waiting) {
        /* With no events at all, raw tables are what the user came to see. */
        const bool is_skipped =
            loader->has_events && mapping_skips(loader->mapping, waiting->schema.name);
        if (!is_skipped && !load_waiting(loader, waiting, error))
            return false;
    }
    return true;
}
