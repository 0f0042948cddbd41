/* Reads an instrument: its graphs become lanes, and its lists and aggregations SQL views. A mistake
 * here spoils only the lane or view that it is in, and so is a warning. */
#include "import/package/schema.h"

#define MAX_PLOTS 64 /* of a schema */
#define MAX_VIEWS_WITH_ONE_TITLE 16
#define MAX_SLICE_VALUES 256

struct instrument {
    const struct package_file *file;
    const struct element *element;
    const struct schemas *schemas;
};

struct view_columns {
    struct view_column *items;
    size_t count, capacity;
};

/* A view names a table, and the table names a schema. */
static struct schema *schema_of_view(const struct instrument *instrument,
                                     const struct element *view)
{
    const char *table_id = child_text(view, "table-ref");
    EACH_ELEMENT(table, instrument->element)
    {
        if (!element_is(table, "create-table") || strcmp(child_text(table, "id"), table_id) != 0)
            continue;
        const char *schema_id = child_text(table, "schema-ref");
        for (size_t i = 0; i < instrument->schemas->count; i++)
            if (strcmp(instrument->schemas->items[i]->id, schema_id) == 0)
                return instrument->schemas->items[i];
        package_file_warn(
            instrument->file, view,
            "this <%s> was left out: %s is not a ktrace or os-signpost schema of a package",
            view->name, schema_id);
        return NULL;
    }
    package_file_warn(instrument->file, view,
                      "this <%s> was left out: no <create-table> has the id `%s`", view->name,
                      table_id);
    return NULL;
}

/* The column whose mnemonic is the element's text. NO_COLUMN also where there is no element. */
static size_t column_in(const struct instrument *instrument, const struct schema *schema,
                        const struct element *element)
{
    const size_t column = element ? schema_find_column(schema, element_text(element)) : NO_COLUMN;
    if (element && column == NO_COLUMN)
        package_file_warn(instrument->file, element, "the schema %s has no column `%s`", schema->id,
                          element_text(element));
    return column;
}

static struct value slice_value(const struct schema_column *column, const struct element *equals)
{
    const struct element *typed = equals->first_child ? equals->first_child : equals;
    const struct text text = text_of(element_text(typed));
    const struct operand number = operand_parse(text);
    if (column->type == COLUMN_TEXT || !operand_is_number(&number))
        return text_value(text);
    return number.type == OPERAND_REAL ? real_value(number.real) : int_value(number.integer);
}

/* Fails where a slice cannot be applied, since the rows would then be the wrong ones. */
static bool read_slices(const struct instrument *instrument, const struct schema *schema,
                        const struct element *view, struct slice *slice)
{
    EACH_ELEMENT(element, view)
    {
        if (!element_is(element, "slice"))
            continue;
        const size_t position = schema_find_column(schema, child_text(element, "column"));
        if (position == NO_COLUMN || !child_named(element, "equals")) {
            package_file_warn(
                instrument->file, element,
                "this <%s> was left out: a <slice> needs a <column> of %s, and <equals>",
                view->name, schema->id);
            return false;
        }
        const struct schema_column *column = &schema->columns.items[position];
        EACH_ELEMENT(equals, element)
        if (element_is(equals, "equals"))
            ARRAY_PUSH(slice, (struct view_filter){column->mnemonic, slice_value(column, equals)});
    }
    if (slice->count > MAX_SLICE_VALUES)
        package_file_warn(instrument->file, view,
                          "this <%s> was left out: its slices have over %d values", view->name,
                          MAX_SLICE_VALUES);
    return slice->count <= MAX_SLICE_VALUES;
}

static bool has_plot_named(const struct schema *schema, const char *name)
{
    ARRAY_EACH (const struct plot, plot, &schema->plots)
        if (strcmp(plot->name, name) == 0)
            return true;
    return false;
}

/* The first that draws rows as intervals goes by the schema's own id. */
static void add_plot(struct schema *schema, struct plot *plot)
{
    plot->name = plot->is_counter || has_plot_named(schema, schema->id)
                     ? string_printf("%s/%s", schema->id, plot->title)
                     : xstrdup(schema->id);
    for (int number = 2; has_plot_named(schema, plot->name); number++) {
        free(plot->name);
        plot->name = string_printf("%s/%s %d", schema->id, plot->title, number);
    }
    ARRAY_PUSH(&schema->plots, *plot);
}

static void read_plot(const struct instrument *instrument, struct schema *schema, const char *title,
                      const struct element *element)
{
    struct plot plot = {
        .title = *title ? title : schema->title,
        .label_format = child_text(element, "label-format"),
        .value = column_in(instrument, schema, child_named(element, "value-from")),
        .colour = column_in(instrument, schema, child_named(element, "color-from")),
        .label = column_in(instrument, schema, child_named(element, "label-from")),
        .instance = column_in(instrument, schema, child_named(element, "instance-by")),
    };
    /* Lanes pack what overlaps on their own, which is what `qualified-by` is for. */
    package_file_check_children(instrument->file, element,
                                "value-from color-from label-from instance-by label-format slice "
                                "qualified-by priority-from disable-implicit-qualifier");
    if (plot.value != NO_COLUMN) {
        const enum column_type type = schema->columns.items[plot.value].type;
        plot.is_counter = type == COLUMN_INTEGER || type == COLUMN_REAL;
    }
    if (schema->plots.count == MAX_PLOTS)
        package_file_warn(instrument->file, element, "a schema can have at most %d plots",
                          MAX_PLOTS);
    if (schema->plots.count < MAX_PLOTS && read_slices(instrument, schema, element, &plot.slice))
        add_plot(schema, &plot);
    else
        ARRAY_CLEAR(&plot.slice);
}

static void read_lane(const struct instrument *instrument, const struct element *lane)
{
    struct schema *schema = schema_of_view(instrument, lane);
    if (!schema)
        return;
    package_file_check_children(instrument->file, lane,
                                "title table-ref base-color plot plot-template");
    EACH_ELEMENT(element, lane)
    if (element_is_among(element, "plot plot-template"))
        read_plot(instrument, schema, child_text(lane, "title"), element);
}

void instrument_add_default_plot(struct schema *schema)
{
    if (!has_plot_named(schema, schema->id))
        add_plot(schema,
                 &(struct plot){schema->title, "", NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN});
}

static void add_plain_column(const struct instrument *instrument, const struct schema *schema,
                             const struct element *element, enum summary summary,
                             struct view_columns *columns)
{
    const size_t position = column_in(instrument, schema, element);
    if (position == NO_COLUMN)
        return;
    const char *mnemonic = schema->columns.items[position].mnemonic;
    ARRAY_PUSH(columns, (struct view_column){mnemonic, mnemonic, summary});
}

static void read_levels(const struct instrument *instrument, const struct schema *schema,
                        const struct element *hierarchy, struct view_columns *columns)
{
    EACH_ELEMENT(level, hierarchy)
    {
        package_file_check_children(instrument->file, level, "column");
        add_plain_column(instrument, schema, child_named(level, "column"), SUMMARY_GROUP, columns);
    }
}

/* `titles` owns those that are made up here. */
static void read_summary(const struct instrument *instrument, const struct schema *schema,
                         const struct element *element, struct view_columns *columns,
                         struct evaluation *titles)
{
    static const struct {
        const char *name;
        enum summary summary;
    } summaries[] = {
        {"count", SUMMARY_COUNT}, {"sum", SUMMARY_SUM},         {"min", SUMMARY_MIN},
        {"max", SUMMARY_MAX},     {"average", SUMMARY_AVERAGE}, {"choose-any", SUMMARY_MIN},
    };
    package_file_check_children(instrument->file, element,
                                "title count sum min max average choose-any");
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        const struct element *of = child_named(element, summaries[i].name);
        const bool is_count = summaries[i].summary == SUMMARY_COUNT;
        if (!of || (!is_count && column_in(instrument, schema, of) == NO_COLUMN))
            continue;
        struct buffer title = {0};
        buffer_add_string(&title, child_text(element, "title"));
        if (!title.length)
            buffer_printf(&title, "%s%s%s", of->name, is_count ? "" : "-",
                          is_count ? "" : element_text(of));
        ARRAY_PUSH(columns, (struct view_column){evaluation_keep(titles, &title).data,
                                                 element_text(of), summaries[i].summary});
    }
}

/* Instruments of one package often use a title twice, so the later ones are numbered. */
static bool add_under_free_name(struct writer *writer, struct custom_view view, const char *title)
{
    bool is_added = false;
    for (int number = 1; !is_added && number <= MAX_VIEWS_WITH_ONE_TITLE; number++) {
        char *name = string_printf("%s/%s%s", view.table, title,
                                   number > 1 ? label_printf(" %d", number).text : "");
        view.name = name;
        is_added = writer_add_view(writer, &view, &(struct error){0});
        free(name);
    }
    return is_added;
}

static void add_view(const struct instrument *instrument, const struct schema *schema,
                     const struct element *element, const struct view_columns *columns)
{
    const struct package_file *file = instrument->file;
    const char *title = child_text(element, "title");
    struct slice slice = {0};
    if (!columns->count || columns->count > MAX_COLUMNS) {
        package_file_warn(file, element, "this <%s> was left out: it needs from 1 to %d columns",
                          element->name, MAX_COLUMNS);
    } else if (read_slices(instrument, schema, element, &slice)) {
        const char *time = schema->columns.items[TIME_COLUMN].mnemonic;
        const struct custom_view view = {.table = schema->id,
                                         .columns = columns->items,
                                         .column_count = columns->count,
                                         .filters = slice.items,
                                         .filter_count = slice.count,
                                         .order = element_is(element, "list") ? time : NULL};
        if (!add_under_free_name(file->writer, view, *title ? title : element->name))
            package_file_warn(file, element, "this <%s> was left out: too many have its title",
                              element->name);
    }
    ARRAY_CLEAR(&slice);
}

static void read_view(const struct instrument *instrument, const struct element *view)
{
    const struct schema *schema = schema_of_view(instrument, view);
    if (!schema)
        return;
    const bool is_list = element_is(view, "list");
    struct view_columns columns = {0};
    struct evaluation titles = {0};
    EACH_ELEMENT(child, view)
    {
        if (element_is(child, "column") && is_list)
            add_plain_column(instrument, schema, child, SUMMARY_NONE, &columns);
        else if (element_is(child, "column"))
            read_summary(instrument, schema, child, &columns, &titles);
        else if (element_is(child, "hierarchy") && !is_list)
            read_levels(instrument, schema, child, &columns);
        else if (!element_is_among(child, "title table-ref slice visit-on-focus "
                                          "empty-content-suggestion graph-on-lane guide"))
            package_file_warn_unsupported(instrument->file, child);
    }
    add_view(instrument, schema, view, &columns);
    evaluation_clear(&titles);
    ARRAY_CLEAR(&columns);
}

void instrument_read(const struct package_file *file, const struct element *element,
                     const struct schemas *schemas)
{
    const struct instrument instrument = {file, element, schemas};
    package_file_check_children(file, element,
                                "id version title category purpose icon beta limitations "
                                "import-parameter create-table graph list aggregation");
    EACH_ELEMENT(child, element)
    {
        if (element_is_among(child, "list aggregation"))
            read_view(&instrument, child);
        if (!element_is(child, "graph"))
            continue;
        package_file_check_children(file, child, "title purpose lane");
        EACH_ELEMENT(lane, child)
        if (element_is(lane, "lane"))
            read_lane(&instrument, lane);
    }
}
