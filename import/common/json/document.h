/* JSON that is read whole, for formats whose parts refer to each other in any order. */
#ifndef IMPORT_COMMON_JSON_DOCUMENT_H
#define IMPORT_COMMON_JSON_DOCUMENT_H

#include "import/common/io/source.h"
#include "import/common/json/values.h"

/* A zeroed one is empty. */
struct json_document {
    struct buffer text;
    struct json_parser parser;
    struct json values; /* an array of those that follow one another, after any preamble */
};

/* Fails if the text is damaged, cut, or longer than MAX_WHOLE_FILE_BYTES. Clear it either way. */
bool json_document_read(struct json_document *document, struct source *source, struct error *error);
void json_document_clear(struct json_document *document);

#endif
