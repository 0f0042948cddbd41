/* One file that `xctrace export` wrote:
 *
 *   <trace-query-result>
 *     <node xpath='//trace-toc[1]/run[1]/data[1]/table[7]'>     one for each table that matched
 *       <schema name="..."> <col>...</col> ... </schema>        if missing, the previous one holds
 *       <row> a cell for each column </row> ...
 *
 * Ids run through the whole document. Whatever lies outside it, such as xctrace's own messages, is
 * passed over. */
#include "core/base/arith.h"
#include "import/common/importer.h"
#include "import/instruments/tables/schemas.h"
#include "import/instruments/tables/types.h"
#include "import/instruments/xctrace/elements.h"
#include "import/instruments/xctrace/exports.h"

#include <inttypes.h>
#include <limits.h>

#define MAX_COLUMNS 1024
#define MAX_RUNS_LISTED 1000

/* The default run is the last that begins this early in a file. A warning lists the others. */
#define SURVEY_BYTES ((size_t)4 << 20)

struct export_node {
    bool is_wanted; /* it is of the run being loaded */
    bool has_begun; /* the loader has its table */
    bool holds_date;
    uint64_t sampled_schema; /* a hash of its name, or 0 if its rows are no samples */
    int64_t row_count, sample_count, stack_count;
};

struct column_state {
    bool is_of_any_type;
    struct buffer text; /* of its cell */
};

struct export_reader {
    struct exports *exports;
    struct writer *writer;
    const char *name;
    struct xml xml;
    struct elements elements;
    bool is_in_document, is_in_node;
    size_t nodes_before; /* this document */
    struct export_node node;
    struct exported_schema schema;
    ARRAY(struct cell) cells;
    ARRAY(struct column_state) columns;
    struct detail_row detail;
    int64_t row_count;
};

/* The text from the first `needle` on, or no text. */
static struct text find(struct text text, const char *needle)
{
    for (; text.length; text = text_skip(text, 1))
        if (*text.data == *needle && text_starts_with(text, needle))
            return text;
    return NO_TEXT;
}

/* A document's first tag begins a line or follows other markup, which a mention in prose does not.
 */
static bool has_root(struct text head, const char *tag)
{
    for (struct text at = head; (at = find(at, tag)).data; at = text_skip(at, 1)) {
        const char *before = at.data;
        while (before > head.data && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        if (before == head.data || before[-1] == '\n' || before[-1] == '\r' || before[-1] == '>')
            return true;
    }
    return false;
}

bool export_is_recognised(struct text head)
{
    return has_root(head, "<trace-query-result") || has_root(head, "<trace-toc");
}

/* Of the run that an xpath names, or 0. */
static int run_position(struct text xpath)
{
    const struct text rest = text_skip(find(xpath, "/run["), strlen("/run["));
    const struct text digits = {rest.data, rest.length - find(rest, "]").length};
    uint64_t position;
    return text_to_uint(digits, &position) && position <= INT_MAX ? (int)position : 0;
}

/* Takes `toc`. The first that has runs stands. */
static void keep_toc(struct exports *exports, struct toc *toc)
{
    if (exports->toc.runs.count)
        toc_clear(toc);
    else
        exports->toc = *toc;
}

void export_survey(struct exports *exports, struct source *source)
{
    struct xml xml;
    xml_init_text(&xml, source_peek(source, SURVEY_BYTES));
    while (xml_next(&xml) != XML_END) {
        if (xml_begins(&xml, "trace-toc")) {
            struct toc toc = {0};
            toc_read(&toc, &xml);
            keep_toc(exports, &toc);
        }
        const int position =
            xml_begins(&xml, "node") ? run_position(xml_attribute(&xml, "xpath")) : 0;
        exports->latest_position = MAX(exports->latest_position, position);
    }
    xml_clear(&xml);
}

/* Notes the run of a node, and returns whether it is the one to load. */
static bool choose_run(struct exports *exports, int position)
{
    if (!position)
        return true;
    if (!map_get(&exports->has_position, (uint64_t)position) &&
        exports->positions.count < MAX_RUNS_LISTED) {
        map_put(&exports->has_position, (uint64_t)position, true);
        ARRAY_PUSH(&exports->positions, position);
    }
    const bool is_wanted = exports->wanted_run == LAST_RUN
                               ? position >= exports->latest_position
                               : toc_run_number(&exports->toc, position) == exports->wanted_run;
    if (is_wanted && !exports->loaded_position)
        exports->loaded_position = position;
    return position == exports->loaded_position;
}

static const char *table_name(const struct export_reader *reader)
{
    return reader->schema.name ? reader->schema.name : "a track's details";
}

static void end_node(struct export_reader *reader)
{
    const struct export_node *node = &reader->node;
    if (reader->is_in_node && node->is_wanted && !node->row_count)
        writer_report(reader->writer, SEVERITY_NOTE, "table-empty", 1,
                      "tables that have no rows, the first of them %s in %s", table_name(reader),
                      reader->name);
    if (node->sample_count && !node->stack_count)
        writer_report(reader->writer, SEVERITY_WARNING, "samples-without-stacks",
                      node->sample_count,
                      "no sample of %s in %s has a stack, so there is no call tree; export it "
                      "again, or open the .trace itself",
                      table_name(reader), reader->name);
    else if (node->stack_count < node->sample_count)
        writer_report(reader->writer, SEVERITY_NOTE, "sample-without-stack",
                      node->sample_count - node->stack_count,
                      "samples that have no stack count only in their thread's total");
    table_loader_end_table(&reader->exports->loader);
    reader->node = (struct export_node){0};
    reader->is_in_node = false;
}

static void begin_node(struct export_reader *reader, struct text xpath)
{
    end_node(reader);
    reader->is_in_node = true;
    reader->exports->node_count++;
    reader->node.is_wanted = choose_run(reader->exports, run_position(xpath));
    details_begin_node(&reader->exports->details);
    if (find(xpath, "/tracks").data)
        schema_clear(&reader->schema);
}

static void read_schema(struct export_reader *reader)
{
    struct xml *xml = &reader->xml;
    struct exported_schema *schema = &reader->schema;
    table_loader_end_table(&reader->exports->loader);
    reader->node.has_begun = false;
    schema_clear(schema);
    const struct text name = xml_attribute(xml, "name");
    ARRAY_RESIZE(&reader->columns, MAX_COLUMNS);
    schema->name = text_copy(name.length ? name : TEXT("unnamed"));

    for (bool is_open = xml->kind == XML_OPEN; is_open && xml_next(xml) != XML_END;) {
        if (xml->kind != XML_BROKEN && tag_named(xml->name).shape == SHAPE_STRUCTURE) {
            if (!xml_closes(xml, "schema"))
                xml_hold(xml);
            break;
        }
        if (xml_begins(xml, "col") && schema->columns.count < MAX_COLUMNS)
            ARRAY_PUSH(&schema->columns, (struct table_column){xstrdup(""), CELL_NULL});
        if (!schema->columns.count)
            continue;
        struct table_column *column = &schema->columns.items[schema->columns.count - 1];
        if (xml_closes(xml, "mnemonic")) {
            free((char *)column->mnemonic);
            column->mnemonic = text_copy(text_trim(xml->text));
        } else if (xml_closes(xml, "engineering-type")) {
            column->type = tag_named(text_trim(xml->text)).type;
            column->use = engineering_type_use(text_trim(xml->text));
            reader->columns.items[schema->columns.count - 1].is_of_any_type =
                text_is(text_trim(xml->text), "any");
        }
    }
    ARRAY_RESIZE(&reader->cells, schema->columns.count);
}

/* At its first row, which tells the types that the schema does not. */
static void begin_table(struct export_reader *reader)
{
    struct exported_schema *schema = &reader->schema;
    bool has_time = false;
    for (size_t i = 0; i < schema->columns.count; i++) {
        struct table_column *column = &schema->columns.items[i];
        const enum cell_type type = reader->elements.children.items[i].type;
        if (!column->type && !reader->columns.items[i].is_of_any_type && type == CELL_TEXT)
            column->type = CELL_TEXT;
        has_time |= column->type == CELL_TIME;
    }
    if (!has_time && schema->columns.count && !schema->columns.items[0].type)
        schema->columns.items[0].type = CELL_TIME; /* as it is in every table known */
    reader->node.has_begun = true;
    const bool holds_samples = schema_rule_for(schema->name)->meaning == ROWS_SAMPLES;
    reader->node.sampled_schema = holds_samples ? hash_text(text_of(schema->name)) : 0;
    reader->node.holds_date = schema_rule_for(schema->name)->meaning == ROWS_CLOCK;
    table_loader_begin_table(&reader->exports->loader, schema);
}

static void add_table_row(struct export_reader *reader)
{
    if (!reader->node.has_begun)
        begin_table(reader);
    bool has_stack = false;
    for (size_t i = 0; i < reader->cells.count; i++) {
        struct cell *cell = &reader->cells.items[i];
        struct buffer *text = &reader->columns.items[i].text;
        items_to_cell(&reader->elements.items, reader->elements.children.items[i], text, cell);
        has_stack |= cell->type == CELL_STACK;
        if (reader->node.holds_date && cell_is_integer(cell) &&
            strcmp(reader->schema.columns.items[i].mnemonic, "trace-start-time") == 0)
            witnesses_see_date(&reader->exports->witnesses, (int64_t)cell->number);
        if (cell->type > CELL_STACK && reader->schema.columns.items[i].type == CELL_TEXT) {
            buffer_truncate(text, 0); /* a name that happens to read as a number */
            cell_render(cell, reader->writer, text);
            *cell = (struct cell){CELL_TEXT, .text = buffer_text(text)};
        }
    }
    if (reader->node.sampled_schema && reader->exports->loader.route) {
        reader->node.sample_count++;
        reader->node.stack_count += has_stack;
    }
    witnesses_see_row(&reader->exports->witnesses, reader->node.sampled_schema, reader->cells.items,
                      reader->cells.count);
    table_loader_add_row(&reader->exports->loader, reader->cells.items);
}

static bool add_detail_row(struct export_reader *reader)
{
    reader->detail.stack = 0;
    ARRAY_EACH (const struct item, child, &reader->elements.children)
        if (child->type == CELL_STACK)
            reader->detail.stack = (stack_id)child->number;
    return details_add_row(&reader->exports->details, &reader->detail);
}

/* The cause's arguments follow its format. */
static void drop_row(const struct export_reader *reader, const char *warning, const char *cause,
                     ...) PRINTF_LIKE(3, 4);

static void drop_row(const struct export_reader *reader, const char *warning, const char *cause,
                     ...)
{
    struct buffer why = {0};
    va_list arguments;
    va_start(arguments, cause);
    buffer_vprintf(&why, cause, arguments);
    va_end(arguments);
    writer_warn_of_loss(reader->writer, warning,
                        "rows were dropped, the first being row %" PRId64 " of %s in %s: %s",
                        reader->node.row_count, table_name(reader), reader->name, why.data);
    buffer_clear(&why);
}

/* With `has_beginning` false, the scanner is at what should have followed <row>. */
static void read_row(struct export_reader *reader, bool has_beginning)
{
    struct xml *xml = &reader->xml;
    if (!reader->is_in_node)
        begin_node(reader, NO_TEXT);
    const bool is_detail = has_beginning && xml->attribute_count && !reader->schema.name;
    if (is_detail)
        detail_row_copy(&reader->detail, xml);
    if (!has_beginning)
        xml_hold(xml);
    const enum fault fault = elements_read_row(&reader->elements);
    const size_t cell_count = reader->elements.children.count;
    if (xml->kind == XML_END || !reader->node.is_wanted)
        return;
    reader->node.row_count++;
    reader->row_count++;

    if (fault == FAULT_UNKNOWN_ID)
        drop_row(reader, "unknown-reference", "it refers to id %" PRIu64 ", which has no value",
                 reader->elements.unknown_id);
    else if (fault == FAULT_TOO_LARGE)
        drop_row(reader, "row-malformed", "it passes the limit of %d levels or %s elements",
                 MAX_ROW_DEPTH, format_count(MAX_ROW_ELEMENTS).text);
    else if (fault || !has_beginning || (is_detail && !add_detail_row(reader)))
        drop_row(reader, "row-malformed", "its XML or one of its values is damaged");
    else if (!is_detail && !reader->schema.name)
        drop_row(reader, "row-without-schema", "no <schema> comes before it");
    else if (!is_detail && cell_count != reader->schema.columns.count)
        drop_row(reader, "wrong-cell-count", "it has %zu cells for %zu columns", cell_count,
                 reader->schema.columns.count);
    else if (!is_detail)
        add_table_row(reader);
}

static void warn_cut(const struct export_reader *reader)
{
    const char *failure = xml_failure(&reader->xml);
    char *cause = xml_is_too_long(&reader->xml)
                      ? string_printf("one tag or text passes the limit of %zu MiB",
                                      XML_MAX_TOKEN_BYTES >> 20)
                      : xstrdup(failure ? failure : "the XML stops before its end");
    writer_warn_of_loss(reader->writer, "export-cut-short",
                        "%s is cut short after %s: %s. Export it again for the rest", reader->name,
                        format_counted(reader->row_count, "whole row").text, cause);
    free(cause);
}

static void end_document(struct export_reader *reader, bool is_whole)
{
    if (!reader->is_in_document)
        return;
    reader->is_in_node &= is_whole; /* or else it is not known to be empty */
    end_node(reader);
    schema_clear(&reader->schema);
    elements_clear(&reader->elements);
    reader->is_in_document = false;
    if (!is_whole)
        warn_cut(reader);
    else if (reader->exports->node_count == reader->nodes_before)
        writer_warn_of_loss(reader->writer, "export-empty",
                            "%s holds no table, so its --xpath matched nothing", reader->name);
}

static void begin_document(struct export_reader *reader)
{
    end_document(reader, false);
    reader->is_in_document = true;
    witnesses_begin(&reader->exports->witnesses, reader->name);
    reader->nodes_before = reader->exports->node_count;
    elements_init(&reader->elements, &reader->xml, reader->writer,
                  writer_spill_error(reader->writer));
    if (reader->xml.kind == XML_EMPTY)
        end_document(reader, true);
}

static void read_toc_document(struct export_reader *reader)
{
    end_document(reader, false);
    struct toc toc = {0};
    if (!toc_read(&toc, &reader->xml))
        warn_cut(reader);
    witnesses_begin(&reader->exports->witnesses, reader->name);
    witnesses_see_toc(&reader->exports->witnesses, &toc);
    keep_toc(reader->exports, &toc);
}

static void read_tag(struct export_reader *reader)
{
    struct xml *xml = &reader->xml;
    if (reader->is_in_document && xml_begins(xml, "row"))
        read_row(reader, true);
    else if (xml_begins(xml, "trace-query-result"))
        begin_document(reader);
    else if (xml_begins(xml, "trace-toc"))
        read_toc_document(reader);
    else if (!reader->is_in_document)
        return;
    else if (xml_closes(xml, "trace-query-result"))
        end_document(reader, true);
    else if (xml_begins(xml, "node"))
        begin_node(reader, xml_attribute(xml, "xpath"));
    else if (xml_closes(xml, "node"))
        end_node(reader);
    else if (xml_begins(xml, "schema"))
        read_schema(reader);
    else if (xml->kind != XML_CLOSE || xml_closes(xml, "row"))
        read_row(reader, false);
}

bool export_read(struct exports *exports, const char *name, struct source *source,
                 struct error *error)
{
    struct export_reader reader = {.exports = exports, .writer = exports->writer, .name = name};
    xml_init(&reader.xml, source, XML_WINDOW_BYTES);
    const struct label stage =
        label_printf("Reading %.*s", TEXT_ARGS(text_basename(text_of(name))));
    const struct error *spill_error = writer_spill_error(reader.writer);
    bool may_go_on = true;
    for (uint64_t count = 0; may_go_on && xml_next(&reader.xml) != XML_END; count++) {
        read_tag(&reader);
        if (count % ROWS_PER_REPORT == 0 || error_is_set(spill_error))
            may_go_on =
                writer_progress(reader.writer, stage.text, reader.xml.block->fraction, error);
    }
    if (!reader.is_in_document && (xml_failure(&reader.xml) || xml_is_too_long(&reader.xml)))
        warn_cut(&reader);
    end_document(&reader, false);

    xml_clear(&reader.xml);
    ARRAY_CLEAR(&reader.cells);
    ARRAY_EACH (struct column_state, column, &reader.columns)
        buffer_clear(&column->text);
    ARRAY_CLEAR(&reader.columns);
    buffer_clear(&reader.detail.bytes);
    return may_go_on;
}
