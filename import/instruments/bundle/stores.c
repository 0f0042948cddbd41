#include "import/instruments/bundle/stores.h"

#include "core/base/arith.h"
#include "import/common/repeats.h"
#include "import/instruments/bundle/cells.h"
#include "import/instruments/bundle/dyld_events.h"
#include "import/instruments/bundle/store.h"
#include "import/instruments/tables/mapping.h"
#include "import/instruments/tables/schemas.h"

#include <inttypes.h>

#define ROWS_PER_REPORT 4096
#define SAMPLES_COMPARED 64

struct run_stores {
    const struct bundle *bundle;
    ARRAY(struct store) stores; /* those that have rows */
    struct cell_decoder decoder;
    uint64_t total_bytes, done_bytes;
    uint64_t rows_read;
    struct error first_damage;
    struct repeats repeats; /* of the schemas that have several stores */
};

static void warn_damaged(struct run_stores *run, const struct store *store, uint64_t rows_kept,
                         const struct error *why)
{
    const struct text folder = text_basename(text_of(store->folder));
    char *name = string_printf(WARNING_STORE_DAMAGED "%.*s", TEXT_ARGS(folder));
    const char *table = store->schema ? store->schema : name + strlen(WARNING_STORE_DAMAGED);
    writer_warn_of_loss(run->bundle->writer, name,
                        "the table %s is damaged: %s. %" PRIu64 " of its rows were read", table,
                        why->message, rows_kept);
    error_set(&run->first_damage, "%s: %s", table, why->message);
    free(name);
}

/* Tried before anything is loaded, since a table that cannot be read must not stand for others. */
static bool has_rows(const struct bundle *bundle, const struct store *store, struct error *why)
{
    if (!store->row_count)
        return false;
    if (store->row_count != UNKNOWN_ROW_COUNT &&
        mapping_skips(bundle->import->mapping, store->schema))
        return true; /* it will not be read, so its state does not matter */
    struct store_reader reader;
    uint64_t *raw = xcalloc(store->columns.count, sizeof *raw);
    store_reader_init(&reader, bundle, store);
    const bool has_row = store_reader_next(&reader, raw);
    *why = reader.error;
    store_reader_clear(&reader);
    free(raw);
    return has_row;
}

static void list_stores(struct run_stores *run)
{
    const struct bundle *bundle = run->bundle;
    char *prefix = string_printf("%scorespace/run%d/core/stores/", bundle->root, bundle->run);
    ARRAY_EACH (const struct folder_file, file, &bundle->folder->files) {
        const struct text path = text_of(file->path);
        if (!text_starts_with(path, prefix))
            continue;
        if (text_ends_with(path, "/bulkstore") &&
            !folder_find(bundle->folder, "%.*sschema.xml", (int)(path.length - strlen("bulkstore")),
                         path.data))
            writer_warn_of_loss(bundle->writer, "store-without-schema",
                                "%s has no schema.xml beside it", file->path + strlen(prefix));
        if (!text_ends_with(path, "/schema.xml"))
            continue;
        struct store store;
        struct error why = {0};
        if (store_init(&store, bundle, file, &why) && has_rows(bundle, &store, &why)) {
            ARRAY_PUSH(&run->stores, store);
            continue;
        }
        if (error_is_set(&why))
            warn_damaged(run, &store, 0, &why);
        store_clear(&store);
    }
    free(prefix);
}

struct sampled_pc {
    uint64_t time_ns, thread, address;
};

/* The first samples of a schema that have a stack. Returns how many there were. */
static size_t first_samples(struct run_stores *run, const char *schema, const char *stack_mnemonic,
                            struct sampled_pc samples[SAMPLES_COMPARED])
{
    const struct store *store = NULL;
    ARRAY_EACH (const struct store, candidate, &run->stores)
        if (strcmp(candidate->schema, schema) == 0)
            store = candidate;
    if (!store)
        return 0;
    size_t count = 0;
    uint64_t *raw = xcalloc(store->columns.count, sizeof *raw);
    struct store_reader reader;
    store_reader_init(&reader, run->bundle, store);
    while (count < SAMPLES_COMPARED && reader.rows_read < ROWS_PER_REPORT &&
           store_reader_next(&reader, raw)) {
        struct sampled_pc sample = {0};
        for (size_t i = 0; i < store->columns.count; i++) {
            const struct store_column *column = &store->columns.items[i];
            if (column->head_field == HEAD_TIME)
                sample.time_ns = raw[i];
            else if (column->type.encoding == ENCODED_THREAD)
                sample.thread = raw[i];
            else if (strcmp(column->mnemonic, stack_mnemonic) == 0)
                sample.address =
                    cell_innermost_address(&run->decoder, column->type.encoding, raw[i]);
        }
        if (sample.address)
            samples[count++] = sample;
    }
    store_reader_clear(&reader);
    free(raw);
    return count;
}

/* Somewhere between Xcode 13 and 15.4, analysed stacks began to hold each address plus one. No
 * field says so, but the raw samples have the true PC to compare with. */
static void find_address_bias(struct run_stores *run)
{
    struct sampled_pc raw[SAMPLES_COMPARED], analysed[SAMPLES_COMPARED];
    const size_t raw_count = first_samples(run, "time-sample", "cp-user-callstack", raw);
    const size_t analysed_count = first_samples(run, "time-profile", "stack", analysed);
    int votes = 0;
    for (size_t r = 0; r < raw_count; r++)
        for (size_t a = 0; a < analysed_count; a++)
            if (raw[r].time_ns == analysed[a].time_ns && raw[r].thread == analysed[a].thread)
                votes += (analysed[a].address == raw[r].address + 1) -
                         (analysed[a].address == raw[r].address);
    if (votes)
        symbols_set_bias(run->decoder.symbols, votes > 0);
}

static bool report_progress(const struct run_stores *run, const struct store_reader *reader,
                            struct error *error)
{
    const struct store *store = reader->store;
    const double done_bytes = (double)run->done_bytes +
                              MAX(source_fraction(reader->source), 0) * (double)store->stored_bytes;
    return writer_progress(run->bundle->writer, label_printf("Reading %s", store->schema).text,
                           done_bytes / (double)(run->total_bytes + 1), error);
}

static bool has_twin(const struct run_stores *run, const struct store *store)
{
    ARRAY_EACH (const struct store, other, &run->stores)
        if (other != store && strcmp(other->schema, store->schema) == 0)
            return true;
    return false;
}

/* Two instruments can each ask for a table, with filters that overlap. A run's stores share their
 * uniquers, so the same event has the same raw cells in both. */
static bool is_repeat(struct run_stores *run, const struct store *store, const uint64_t *raw)
{
    const struct text row = {(const char *)raw, store->columns.count * sizeof *raw};
    uint64_t time_ns = 0;
    for (size_t i = 0; i < store->columns.count; i++)
        if (store->columns.items[i].head_field == HEAD_TIME)
            time_ns = raw[i];
    if (repeats_is_new(&run->repeats, (int64_t)time_ns, hash_text(row)))
        return false;
    writer_report(run->bundle->writer, SEVERITY_NOTE, "row-repeated", 1,
                  "rows that several stores hold were loaded once, the first of %s", store->schema);
    return true;
}

static void warn_of_unknown_types(struct writer *writer, const struct store *store,
                                  const struct table *table)
{
    for (size_t i = 0; i < store->columns.count; i++) {
        const struct store_column *column = &store->columns.items[i];
        if (column->type.encoding != ENCODED_UNKNOWN || !table_reads_column(table, i))
            continue;
        char *name = string_printf("type-unknown:%s", column->type_name.text);
        const bool is_plumbing = schema_rule_for(store->schema)->placement == PLACE_PLUMBING;
        writer_report(writer, is_plumbing ? SEVERITY_NOTE : SEVERITY_WARNING, name, 1,
                      "the type of %s in %s is not known, so its cells show the number that is "
                      "stored, which may stand for something else",
                      column->mnemonic, store->schema);
        free(name);
    }
}

/* spec.plist has the options of the recording. A list of one event is stored as that event. */
static void name_counters(const struct bundle *bundle, const struct store *store)
{
    const struct folder_file *file = folder_find(bundle->folder, "%sspec.plist", store->folder);
    struct keyed spec = {0};
    if (file)
        bundle_read_keyed(bundle, file, &spec, &(struct error){0});
    plist_t options = keyed_get(&spec, keyed_top(&spec, "root"), "attributes");
    plist_t counted = keyed_get(&spec, options, "pmc-events");
    struct plist_nodes events = {0};
    keyed_list_items(&spec, counted, &events);
    if (keyed_text(&spec, counted).length)
        ARRAY_PUSH(&events, counted);
    ARRAY(string_id) names = {0};
    ARRAY_EACH (plist_t, event, &events)
        ARRAY_PUSH(&names, writer_name(bundle->writer, keyed_text(&spec, *event)));
    const struct text trigger = keyed_text(&spec, keyed_get(&spec, options, "pmi-event"));
    mapping_name_counters(bundle->import->mapping, writer_name(bundle->writer, trigger),
                          names.items, names.count);
    ARRAY_CLEAR(&names);
    ARRAY_CLEAR(&events);
    keyed_clear(&spec);
}

static bool load_store(struct run_stores *run, const struct store *store, struct error *error)
{
    const size_t count = store->columns.count;
    struct table_column *columns = xcalloc(count, sizeof *columns);
    struct cell *cells = xcalloc(count, sizeof *cells);
    struct buffer *scratch = xcalloc(count, sizeof *scratch);
    uint64_t *raw = xcalloc(count, sizeof *raw);
    for (size_t i = 0; i < count; i++)
        columns[i] = (struct table_column){
            store->columns.items[i].mnemonic, store->columns.items[i].type.cell_type,
            engineering_type_use(text_of(store->columns.items[i].type_name.text))};

    if (strcmp(store->schema, "counters-profile") == 0)
        name_counters(run->bundle, store);
    struct table *table = table_begin(run->bundle->import->mapping, store->schema, columns, count);
    struct store_reader reader;
    store_reader_init(&reader, run->bundle, store);
    bool may_go_on = true;
    const bool may_repeat = has_twin(run, store);
    repeats_begin_source(&run->repeats, store->schema);
    while (may_go_on && store_reader_next(&reader, raw)) {
        if (may_repeat && is_repeat(run, store, raw))
            continue;
        for (size_t i = 0; i < count; i++)
            if (table_reads_column(table, i))
                cells[i] =
                    cell_decode(&run->decoder, store->columns.items[i].type, raw[i], &scratch[i]);
        table_add_row(table, cells);
        if (reader.rows_read % ROWS_PER_REPORT == 1)
            may_go_on = report_progress(run, &reader, error);
    }
    if (error_is_set(&reader.error))
        warn_damaged(run, store, reader.rows_read, &reader.error);
    if (reader.rows_read)
        warn_of_unknown_types(run->bundle->writer, store, table);
    run->done_bytes += store->stored_bytes;
    run->rows_read += reader.rows_read;

    store_reader_clear(&reader);
    table_end(table);
    for (size_t i = 0; i < count; i++)
        buffer_clear(&scratch[i]);
    free(raw);
    free(scratch);
    free(cells);
    free(columns);
    return may_go_on;
}

static bool refuse_if_all_lost(const struct run_stores *run, struct error *error)
{
    return run->rows_read || !error_is_set(&run->first_damage) ||
           FAIL(error, "nothing of run %d can be read, starting with the table %s",
                run->bundle->run, run->first_damage.message);
}

bool stores_load(const struct bundle *bundle, bool has_other_data, struct error *error)
{
    struct mapping *mapping = bundle->import->mapping;
    struct run_stores run = {.bundle = bundle};
    list_stores(&run);
    if (!run.stores.count)
        return has_other_data || refuse_if_all_lost(&run, error);
    ARRAY_EACH (const struct store, store, &run.stores)
        mapping_declare(mapping, store->schema);
    ARRAY_EACH (const struct store, store, &run.stores)
        run.total_bytes += mapping_skips(mapping, store->schema) ? 0 : store->stored_bytes;

    cell_decoder_init(&run.decoder, bundle);
    repeats_init(&run.repeats, writer_spill_error(bundle->writer));
    find_address_bias(&run);
    bool may_go_on = bundle->form.root || dyld_events_read(bundle, run.stores.items,
                                                           run.stores.count, &run.decoder, error);
    for (enum table_turn turn = TURN_FIRST; turn < TURN_LIMIT; turn++)
        ARRAY_EACH (const struct store, store, &run.stores)
            if (may_go_on && schema_turn(schema_rule_for(store->schema)) == turn &&
                !mapping_skips(mapping, store->schema))
                may_go_on = load_store(&run, store, error);
    ARRAY_EACH (struct store, store, &run.stores)
        store_clear(store);
    symbols_warn_if_absent(run.decoder.symbols);
    cell_decoder_clear(&run.decoder);
    repeats_clear(&run.repeats);
    ARRAY_CLEAR(&run.stores);
    return may_go_on && (has_other_data || refuse_if_all_lost(&run, error));
}
