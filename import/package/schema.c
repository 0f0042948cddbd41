/* Reads the four kinds of schema. Apple's XML schema is not public: the elements are those that
 * published packages use, and their meaning is inferred. */
#include "import/package/schema.h"

#include <strings.h>

#define DESCRIPTIONS "id title owner purpose note required-os"

static const struct {
    const char *name;
    enum column_type type;
    enum unit unit;
} known_types[] = {
    {"string", COLUMN_TEXT},
    {"file-path", COLUMN_TEXT},
    {"event-concept", COLUMN_TEXT},
    {"uint32", COLUMN_INTEGER},
    {"uint64", COLUMN_INTEGER},
    {"int64", COLUMN_INTEGER},
    {"byte", COLUMN_INTEGER},
    {"core", COLUMN_INTEGER},
    {"size-in-bytes", COLUMN_INTEGER, UNIT_BYTES},
    {"network-size-in-bytes", COLUMN_INTEGER, UNIT_BYTES},
    {"disk-size-in-bytes", COLUMN_INTEGER, UNIT_BYTES},
    {"start-time", COLUMN_INTEGER, UNIT_NS},
    {"event-time", COLUMN_INTEGER, UNIT_NS},
    {"duration", COLUMN_INTEGER, UNIT_NS},
    {"percent", COLUMN_REAL, UNIT_PERCENT},
    {"fixed-decimal", COLUMN_REAL},
    {"kdebug-string", COLUMN_STRING_ID},
    {"thread", COLUMN_THREAD},
    {"process", COLUMN_PROCESS},
    {"backtrace", COLUMN_STACK},
};

bool schema_is_supported(const struct element *element)
{
    return element_is_among(element, "ktrace-point-schema ktrace-interval-schema "
                                     "os-signpost-point-schema os-signpost-interval-schema");
}

/* SQL ignores case, so this does too. */
size_t schema_find_column(const struct schema *schema, const char *mnemonic)
{
    for (size_t i = 0; i < schema->columns.count; i++)
        if (strcasecmp(schema->columns.items[i].mnemonic, mnemonic) == 0)
            return i;
    return NO_COLUMN;
}

static bool is_signpost_identity(const struct schema *schema, const struct element *element)
{
    return schema->is_for_signposts && element_is_among(element, "subsystem category name");
}

static bool read_pattern(struct schema *schema, const char *name, struct pattern *pattern,
                         struct error *error)
{
    const struct element *element = child_named(schema->element, name);
    if (!element)
        return schema->is_for_signposts || /* then any message will do */
               element_fail(schema->element, error, "the schema %s has no <%s>", schema->id, name);
    EACH_ELEMENT(child, element)
    if (!pattern_add(pattern, schema->file, child, schema->is_for_signposts, &schema->variables,
                     error))
        return false;
    return true;
}

static const char *start_pattern_name(const struct schema *schema)
{
    return schema->is_interval        ? "start-pattern"
           : schema->is_for_signposts ? "pattern"
                                      : "event-pattern";
}

static bool read_patterns(struct schema *schema, struct error *error)
{
    EACH_ELEMENT(child, schema->element)
    if (is_signpost_identity(schema, child) &&
        !pattern_add(&schema->start, schema->file, child, true, &schema->variables, error))
        return false;
    return read_pattern(schema, start_pattern_name(schema), &schema->start, error) &&
           (!schema->is_interval || read_pattern(schema, "end-pattern", &schema->end, error));
}

static bool read_expression(struct schema *schema, const char *mnemonic,
                            const struct element *element, struct expression *expression,
                            struct error *error)
{
    struct error why = {0};
    expression_clear(expression);
    if (!expression_parse(expression, element_text(element), &schema->variables, &why))
        return element_fail(element, error, "in the column %s: %s", mnemonic, why.message);
    if (error_is_set(&expression->doubt))
        package_file_warn(schema->file, element, "the column %s is null: %s", mnemonic,
                          expression->doubt.message);
    return true;
}

static bool add_column(struct schema *schema, const struct element *element,
                       const struct schema_column *column, struct error *error)
{
    if (!*column->mnemonic)
        return element_fail(element, error, "<%s> has no <mnemonic>", element->name);
    if (schema_find_column(schema, column->mnemonic) != NO_COLUMN)
        return element_fail(element, error, "there is already a column named %s", column->mnemonic);
    if (schema->columns.count == MAX_COLUMNS)
        return element_fail(element, error, "a schema can have at most %d columns", MAX_COLUMNS);
    ARRAY_PUSH(&schema->columns, *column);
    return true;
}

static bool read_time_column(struct schema *schema, const char *name, const char *usual_mnemonic,
                             struct error *error)
{
    const struct element *element = child_named(schema->element, name);
    const struct schema_column column = {element,
                                         element ? child_text(element, "mnemonic") : usual_mnemonic,
                                         COLUMN_INTEGER, UNIT_NS};
    return add_column(schema, element ? element : schema->element, &column, error);
}

static bool read_column(struct schema *schema, const struct element *element, struct error *error)
{
    const struct element *string_from = child_named(element, "kdebug-string-from");
    const struct element *source = string_from ? string_from : child_named(element, "expression");
    struct schema_column column = {element, child_text(element, "mnemonic"),
                                   .is_string_from = string_from != NULL};
    for (size_t i = 0; i < COUNT_OF(known_types); i++) {
        if (strcmp(known_types[i].name, child_text(element, "type")) == 0) {
            column.type = known_types[i].type;
            column.unit = known_types[i].unit;
        }
    }
    if (!add_column(schema, element, &column, error))
        return false;
    const size_t position = schema->columns.count - 1;
    if (element_is(element, "primary-column"))
        schema->primary_column = position;
    package_file_check_children(schema->file, element,
                                DESCRIPTIONS " mnemonic type expression kdebug-string-from");
    if (source)
        return read_expression(schema, column.mnemonic, source,
                               &schema->columns.items[position].expression, error);
    package_file_warn(schema->file, element, "the column %s is null: it has no <expression>",
                      column.mnemonic);
    return true;
}

/* Its children are a mnemonic and an expression in turn. */
static bool read_open_template(struct schema *schema, const struct element *template,
                               struct error *error)
{
    size_t position = NO_COLUMN;
    EACH_ELEMENT(child, template)
    {
        if (element_is(child, "mnemonic")) {
            position = schema_find_column(schema, element_text(child));
            if (position == NO_COLUMN)
                return element_fail(child, error, "there is no column %s", element_text(child));
        } else if (element_is(child, "expression") && position != NO_COLUMN) {
            struct schema_column *column = &schema->columns.items[position];
            if (!read_expression(schema, column->mnemonic, child, &column->while_open, error))
                return false;
        } else {
            package_file_warn_unsupported(schema->file, child);
        }
    }
    return true;
}

static bool is_read_elsewhere(const struct schema *schema, const struct element *child)
{
    return element_is_among(child, DESCRIPTIONS) || is_signpost_identity(schema, child) ||
           element_is(child, start_pattern_name(schema)) ||
           element_is_among(child, schema->is_interval ? "end-pattern start-column duration-column "
                                                         "open-interval-template"
                                                       : "timestamp-column");
}

static bool read_columns(struct schema *schema, struct error *error)
{
    if (schema->is_interval ? !read_time_column(schema, "start-column", "start", error) ||
                                  !read_time_column(schema, "duration-column", "duration", error)
                            : !read_time_column(schema, "timestamp-column", "timestamp", error))
        return false;
    EACH_ELEMENT(child, schema->element)
    {
        if (element_is_among(child, "column primary-column")) {
            if (!read_column(schema, child, error))
                return false;
        } else if (!is_read_elsewhere(schema, child)) {
            package_file_warn_unsupported(schema->file, child);
        }
    }
    const struct element *template = child_named(schema->element, "open-interval-template");
    return !template || !schema->is_interval || read_open_template(schema, template, error);
}

static bool create_table(struct schema *schema, struct error *error)
{
    const char *names[MAX_COLUMNS];
    for (size_t i = 0; i < schema->columns.count; i++)
        names[i] = schema->columns.items[i].mnemonic;
    struct error why = {0};
    schema->table =
        writer_add_table(schema->file->writer, schema->id, names, schema->columns.count, &why);
    return schema->table || element_fail(child_named(schema->element, "id"), error,
                                         "%s; give the schema another <id>", why.message);
}

bool schema_read(struct schema *schema, const struct package_file *file,
                 const struct element *element, struct error *error)
{
    const char *id = child_text(element, "id"), *title = child_text(element, "title");
    *schema = (struct schema){
        .file = file,
        .element = element,
        .id = id,
        .title = *title ? title : id,
        .is_interval = strstr(element->name, "interval") != NULL,
        .is_for_signposts = strstr(element->name, "signpost") != NULL,
        .primary_column = NO_COLUMN,
    };
    if (!*id)
        return element_fail(element, error, "<%s> has no <id>", element->name);
    return read_patterns(schema, error) && read_columns(schema, error) &&
           create_table(schema, error);
}

void schema_free(struct schema *schema)
{
    ARRAY_EACH (struct schema_column, column, &schema->columns) {
        expression_clear(&column->expression);
        expression_clear(&column->while_open);
    }
    ARRAY_EACH (struct plot, plot, &schema->plots) {
        free(plot->name);
        ARRAY_CLEAR(&plot->slice);
        interner_clear(&plot->instances);
        ARRAY_CLEAR(&plot->lanes);
    }
    ARRAY_CLEAR(&schema->columns);
    ARRAY_CLEAR(&schema->plots);
    interner_clear(&schema->variables);
    pattern_clear(&schema->start);
    pattern_clear(&schema->end);
    open_spans_clear(&schema->open);
    free(schema);
}
