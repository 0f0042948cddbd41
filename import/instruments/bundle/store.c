/* schema.xml lists the columns. bulkstore_descriptor, from Xcode 9.3, gives their widths and the
 * number of rows. A row is a bit-packed head, and then the other columns with no padding. */
#include "import/instruments/bundle/store.h"

#include <expat.h>

#define MAX_COLUMNS 1024

static const struct topology {
    const char *name;
    uint8_t bits[NOT_IN_HEAD]; /* of each head field, from the low end */
} topologies[] = {
    {"XRT50_C22_TypeID", {50, 0, 22, 0}},       {"XRTD50_CC22_TypeID", {50, 50, 22, 22}},
    {"XRTD50_CC22_R_TypeID", {50, 50, 22, 22}}, {"XRT64_CC32_R_TypeID", {64, 0, 32, 32}},
    {"XRTD64_CC32_R_TypeID", {64, 64, 32, 32}},
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

static enum head_field head_field_named(const char *name)
{
    static const char *const names[NOT_IN_HEAD] = {"XRTraceRelativeTimestampFieldID",
                                                   "XRDurationFieldID", "XRCategory1FieldID",
                                                   "XRCategory2FieldID"};
    enum head_field field = HEAD_TIME;
    while (field < NOT_IN_HEAD && strcmp(name, names[field]) != 0)
        field++;
    return field;
}

static void on_element(void *parser, const char *name, const char **attributes)
{
    struct store *store = XML_GetUserData(parser);
    if (strcmp(name, "schema") == 0 && !store->schema) {
        store->schema = xstrdup(attribute(attributes, "name"));
        store->topology = xstrdup(attribute(attributes, "topology"));
    } else if (strcmp(name, "column") == 0 && store->columns.count <= MAX_COLUMNS) {
        struct store_column column = {
            .mnemonic = xstrdup(attribute(attributes, "mnemonic")),
            .type = engineering_type_in_bundle(text_of(attribute(attributes, "engineeringType"))),
            .type_name = label_printf("%s", attribute(attributes, "engineeringType")),
            .head_field = head_field_named(attribute(attributes, "topologyField")),
        };
        if (column.head_field == HEAD_TIME)
            column.type = (struct engineering_type){ENCODED_NUMBER, CELL_TIME, 8};
        ARRAY_PUSH(&store->columns, column);
    }
}

/* Instruments writes no document type, and one could define entities. */
static void on_doctype(void *parser, const char *name, const char *system_id, const char *public_id,
                       int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(parser, XML_FALSE);
}

static bool parse_schema(struct store *store, struct text xml, struct error *error)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return FAIL(error, "out of memory");
    XML_SetUserData(parser, store);
    XML_UseParserAsHandlerArg(parser);
    XML_SetStartElementHandler(parser, on_element);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    xml = text_trim(xml); /* some begin with a newline, before the XML declaration */
    if (XML_Parse(parser, xml.data, (int)xml.length, XML_TRUE) != XML_STATUS_OK)
        error_set(error, "%s", XML_ErrorString(XML_GetErrorCode(parser)));
    else if (!store->schema || !store->columns.count || store->columns.count > MAX_COLUMNS)
        error_set(error, "it does not list 1 to %d columns", MAX_COLUMNS);
    XML_ParserFree(parser);
    return !error_is_set(error);
}

/* Replaces the widths that the types suggest. A damaged descriptor is as good as none. */
static void read_descriptor(struct store *store, const struct bundle *bundle)
{
    const struct folder_file *file =
        folder_find(bundle->folder, "%sbulkstore_descriptor", store->folder);
    struct keyed archive;
    struct error why = {0};
    if (!file)
        return;
    bundle_read_keyed(bundle, file, &archive, &why);
    plist_t descriptor = keyed_get(&archive, keyed_top(&archive, "root"), "$0");
    struct plist_nodes fields = {0};
    keyed_list_items(&archive, keyed_get(&archive, descriptor, "_fields"), &fields);
    if (fields.count) {
        plist_t properties = keyed_get(&archive, descriptor, "_props");
        store->row_count =
            keyed_number(&archive, keyed_get(&archive, properties, "next_event_id"), 0);
    } else {
        writer_warn_of_loss(bundle->writer, "descriptor-damaged",
                            "the descriptor of %s cannot be read, so its layout is inferred",
                            store->schema);
    }
    size_t position = 1; /* field 0 is the head */
    ARRAY_EACH (struct store_column, column, &store->columns) {
        if (column->head_field != NOT_IN_HEAD)
            continue;
        plist_t field = keyed_get(&archive, node_at(&fields, position++), "$0");
        const uint64_t type = keyed_number(&archive, keyed_get(&archive, field, "_type"), 0);
        if (type == 1 || type == 2)
            column->type.width_bytes = (uint8_t)(4 * type);
    }
    ARRAY_CLEAR(&fields);
    keyed_clear(&archive);
}

static bool lay_out(struct store *store, struct error *error)
{
    const struct topology *topology = NULL;
    for (size_t i = 0; i < COUNT_OF(topologies); i++)
        if (strcmp(store->topology, topologies[i].name) == 0)
            topology = &topologies[i];
    if (!topology)
        return FAIL(error, "its topology, %s, is not known", store->topology);

    uint32_t first_bits[NOT_IN_HEAD + 1] = {0};
    for (int field = 0; field < NOT_IN_HEAD; field++)
        first_bits[field + 1] = first_bits[field] + topology->bits[field];
    ARRAY_EACH (struct store_column, column, &store->columns) {
        column->first_bit = first_bits[column->head_field];
        if (column->head_field == NOT_IN_HEAD) {
            column->bit_count = 8U * column->type.width_bytes;
            first_bits[NOT_IN_HEAD] += column->bit_count;
        } else {
            column->bit_count = topology->bits[column->head_field];
        }
    }
    store->row_bytes = first_bits[NOT_IN_HEAD] / 8;
    return true;
}

bool store_init(struct store *store, const struct bundle *bundle, const struct folder_file *schema,
                struct error *error)
{
    *store = (struct store){.row_count = UNKNOWN_ROW_COUNT};
    store->folder =
        text_copy((struct text){schema->path, strlen(schema->path) - strlen("schema.xml")});
    struct buffer xml = {0};
    const bool is_parsed = folder_read_file(bundle->folder, schema, &xml, error) &&
                           parse_schema(store, buffer_text(&xml), error);
    buffer_clear(&xml);
    if (!is_parsed) {
        error_prefix(error, "schema.xml");
        return false;
    }
    read_descriptor(store, bundle);
    const struct folder_file *rows = folder_find(bundle->folder, "%sbulkstore", store->folder);
    store->stored_bytes = rows ? rows->size_bytes : 0;
    return !store->row_count || lay_out(store, error);
}

void store_clear(struct store *store)
{
    ARRAY_EACH (struct store_column, column, &store->columns)
        free(column->mnemonic);
    ARRAY_CLEAR(&store->columns);
    free(store->folder);
    free(store->schema);
    free(store->topology);
}
