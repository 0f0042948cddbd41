#include "import/package/document.h"

#include "core/base/spelt.h"
#include "import/io/source.h"

#include <expat.h>

#define MAX_PACKAGE_BYTES (4 << 20)
#define MAX_DEPTH 32

struct parse {
    XML_Parser parser;
    struct document *document;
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
        parse->document->root = element;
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

static bool parse_xml(struct document *document, struct text xml, struct error *error)
{
    struct parse parse = {XML_ParserCreate(NULL), document};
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

bool document_read(struct document *document, const char *path, struct writer *writer,
                   struct error *error)
{
    *document = (struct document){.path = path, .writer = writer};
    struct buffer xml = {0};
    struct source *source = source_open(path, error);
    const bool is_read = source && source_read_all(source, &xml, MAX_PACKAGE_BYTES, error) &&
                         parse_xml(document, buffer_text(&xml), error);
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

void document_clear(struct document *document)
{
    free_elements(document->root);
    document->root = NULL;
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

void document_warn(const struct document *document, const struct element *element,
                   const char *format, ...)
{
    struct buffer why = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&why, format, arguments);
    va_end(arguments);
    const struct text file = text_basename(text_of(document->path));
    char *name =
        string_printf("package:%.*s:%lu:%s", TEXT_ARGS(file), element->line, element->name);
    writer_warn(document->writer, name, "%.*s: line %lu: %s", TEXT_ARGS(file), element->line,
                buffer_string(&why));
    free(name);
    buffer_clear(&why);
}

void document_warn_unsupported(const struct document *document, const struct element *element)
{
    document_warn(document, element, "<%s> is not supported, and was left out", element->name);
}

void document_check_children(const struct document *document, const struct element *parent,
                             const char *names)
{
    EACH_ELEMENT(child, parent)
    if (!element_is_among(child, names))
        document_warn_unsupported(document, child);
}
