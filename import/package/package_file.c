#include "import/package/package_file.h"

#include "core/base/spelt.h"
#include "import/common/io/source.h"

#include <expat.h>

#define MAX_PACKAGE_BYTES (4 << 20)
#define MAX_DEPTH 32

struct parse {
    XML_Parser parser;
    struct package_file *file;
    struct element *open;
    int depth;
    const char *refusal;
};

static void refuse(struct parse *parse, const char *why)
{
    parse->refusal = why;
    XML_StopParser(parse->parser, XML_FALSE);
}

static void begin_element(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct parse *parse = context;
    struct element *parent = parse->open, *element = xcalloc(1, sizeof *element);
    *element = (struct element){
        .name = xstrdup(name), .line = XML_GetCurrentLineNumber(parse->parser), .parent = parent};
    if (!parent)
        parse->file->root = element;
    else if (parent->last_child)
        parent->last_child = parent->last_child->next_sibling = element;
    else
        parent->last_child = parent->first_child = element;
    parse->open = element;
    if (++parse->depth > MAX_DEPTH)
        refuse(parse, "elements nest deeper than the limit of " SPELT(MAX_DEPTH));
}

static void end_element(void *context, const char *name)
{
    (void)name;
    struct parse *parse = context;
    struct buffer *text = &parse->open->text;
    const struct text trimmed = text_trim(buffer_text(text));
    if (trimmed.length)
        memmove(text->data, trimmed.data, trimmed.length);
    buffer_truncate(text, trimmed.length);
    parse->open = parse->open->parent;
    parse->depth--;
}

static void add_text(void *context, const char *text, int length)
{
    struct parse *parse = context;
    buffer_add(&parse->open->text, (struct text){text, (size_t)length});
}

/* Only a DTD can define entities, which could swell without bound. */
static void begin_doctype(void *context, const char *name, const char *system_id,
                          const char *public_id, int has_definitions)
{
    (void)name, (void)system_id, (void)public_id;
    if (has_definitions)
        refuse(context, "a package cannot have a DTD");
}

static bool parse_xml(struct package_file *file, struct text xml, struct error *error)
{
    struct parse parse = {XML_ParserCreate(NULL), file};
    if (!parse.parser)
        return FAIL(error, "out of memory");
    XML_SetUserData(parse.parser, &parse);
    XML_SetElementHandler(parse.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(parse.parser, add_text);
    XML_SetStartDoctypeDeclHandler(parse.parser, begin_doctype);
    const bool is_parsed =
        XML_Parse(parse.parser, xml.data, (int)xml.length, true) == XML_STATUS_OK;
    if (!is_parsed)
        error_set(error, "line %lu: %s; a package is the XML of an .instrpkg file",
                  (unsigned long)XML_GetCurrentLineNumber(parse.parser),
                  parse.refusal ? parse.refusal : XML_ErrorString(XML_GetErrorCode(parse.parser)));
    XML_ParserFree(parse.parser);
    return is_parsed;
}

bool package_file_read(struct package_file *file, const char *path, struct writer *writer,
                       struct error *error)
{
    *file = (struct package_file){.path = path, .writer = writer};
    struct buffer xml = {0};
    struct source *source = source_open(path, error);
    const bool is_read = source && source_read_all(source, &xml, MAX_PACKAGE_BYTES, error) &&
                         parse_xml(file, buffer_text(&xml), error);
    source_close(source);
    buffer_clear(&xml);
    return is_read;
}

static void free_elements(struct element *element)
{
    for (struct element *next; element; element = next) {
        next = element->next_sibling;
        free_elements(element->first_child);
        buffer_clear(&element->text);
        free(element->name);
        free(element);
    }
}

void package_file_clear(struct package_file *file)
{
    free_elements(file->root);
    file->root = NULL;
}

bool element_is(const struct element *element, const char *name)
{
    return strcmp(element->name, name) == 0;
}

bool element_is_among(const struct element *element, const char *names)
{
    while (*names) {
        const struct text name = {names, strcspn(names, " ")};
        if (text_is(name, element->name))
            return true;
        names += name.length + (names[name.length] == ' ');
    }
    return false;
}

const struct element *child_named(const struct element *parent, const char *name)
{
    const struct element *child = parent ? parent->first_child : NULL;
    while (child && !element_is(child, name))
        child = child->next_sibling;
    return child;
}

const char *element_text(const struct element *element)
{
    return element ? buffer_string(&element->text) : "";
}

const char *child_text(const struct element *parent, const char *name)
{
    return element_text(child_named(parent, name));
}

bool element_fail(const struct element *element, struct error *error, const char *format, ...)
{
    struct buffer why = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&why, format, arguments);
    va_end(arguments);
    error_set(error, "line %lu: %s", element->line, buffer_string(&why));
    buffer_clear(&why);
    return false;
}

void package_file_warn(const struct package_file *file, const struct element *element,
                       const char *format, ...)
{
    struct buffer why = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&why, format, arguments);
    va_end(arguments);
    const struct text file_name = text_basename(text_of(file->path));
    char *name =
        string_printf("package:%.*s:%lu:%s", TEXT_ARGS(file_name), element->line, element->name);
    writer_warn(file->writer, name, "%.*s: line %lu: %s", TEXT_ARGS(file_name), element->line,
                buffer_string(&why));
    free(name);
    buffer_clear(&why);
}

void package_file_warn_unsupported(const struct package_file *file, const struct element *element)
{
    package_file_warn(file, element, "<%s> is not supported, and was left out", element->name);
}

void package_file_check_children(const struct package_file *file, const struct element *parent,
                                 const char *names)
{
    EACH_ELEMENT(child, parent)
    if (!element_is_among(child, names))
        package_file_warn_unsupported(file, child);
}
