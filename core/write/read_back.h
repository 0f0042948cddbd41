/* Reads back the signposts that have been added, whichever input they came from. */
#ifndef CORE_WRITE_READ_BACK_H
#define CORE_WRITE_READ_BACK_H

#include "core/write/writer.h"

/* From writer_name(). A 0 matches any. */
struct signpost_filter {
    string_id subsystem, category, name;
};

/* The texts are borrowed. It may add anything but signposts, and returns false to stop. */
typedef bool signpost_visitor(void *context, const struct signpost *signpost, struct text message,
                              struct text end_message);

/* Returns false if the visitor did. */
bool writer_read_signposts(struct writer *writer, struct signpost_filter filter,
                           signpost_visitor *visit, void *context);

#endif
