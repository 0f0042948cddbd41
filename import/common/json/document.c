#include "import/common/json/document.h"

#include "import/common/json/extent.h"

static size_t line_at(struct text text, const char *place)
{
    size_t line = 1;
    for (const char *c = text.data; c < place; c++)
        line += *c == '\n';
    return line;
}

bool json_document_read(struct json_document *document, struct source *source, struct error *error)
{
    if (!source_read_all(source, &document->text, MAX_WHOLE_FILE_BYTES, error))
        return false;
    const struct text text = buffer_text(&document->text);
    struct json_parser *parser = &document->parser;
    json_parser_reset(parser, text.length);
    for (struct text rest = json_after_preamble(text); rest.length;) {
        const size_t length = json_parse_another(parser, rest, UINT32_MAX);
        if (!length)
            return FAIL(error, "the JSON that begins at line %zu is damaged or cut short",
                        line_at(text, rest.data));
        rest = text_trim(text_skip(rest, length));
    }
    document->values =
        (struct json){.nodes = parser->nodes.items, (uint32_t)parser->nodes.count, JSON_ARRAY};
    return true;
}

void json_document_clear(struct json_document *document)
{
    buffer_clear(&document->text);
    json_parser_clear(&document->parser);
}
