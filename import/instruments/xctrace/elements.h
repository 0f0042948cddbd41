/* Reads the elements inside a row, each to one item, and registers their ids at every depth.
 *
 * Threads, processes, frames and stacks go to the writer as they are met, so that their items are
 * only ids. An element with a fault inside stays undefined, and so do those that refer to it. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_ELEMENTS_H
#define IMPORT_INSTRUMENTS_XCTRACE_ELEMENTS_H

#include "core/write/writer.h"
#include "import/instruments/xctrace/tags.h"
#include "import/instruments/xctrace/xml.h"

#define RECENT_PATHS 256

#define MAX_ROW_DEPTH 32
#define MAX_ROW_ELEMENTS (1 << 20) /* the children of all open elements together */

enum fault {
    FAULT_NONE,
    FAULT_UNKNOWN_ID,
    FAULT_MALFORMED,
    FAULT_TOO_LARGE,
};

struct elements {
    struct xml *xml;
    struct writer *writer;
    struct items items;

    enum fault fault; /* the first in the row */
    uint64_t fault_count;
    uint64_t unknown_id;

    ARRAY(struct known_tag) tags; /* by the number of their name */
    ARRAY(struct item) children;  /* of all open elements, the outermost's first */
    struct buffer labels;         /* likewise their `fmt` or `name` */
    struct buffer piece, joined;

    struct interner owner_labels; /* the `fmt` of threads and processes, for messages */
    struct map label_of_owner;

    ARRAY(struct binary) binaries;
    struct map frame_of_address;
    ARRAY(frame_id) frames;
    ARRAY(struct path_step) recent_paths[RECENT_PATHS]; /* of threads, outermost frame first */
};

void elements_init(struct elements *elements, struct xml *xml, struct writer *writer,
                   struct error *error);
void elements_clear(struct elements *elements);

/* With the scanner at <row>, reads to its end and leaves its cells in `children`. A row that lacks
 * its end stops before whatever follows. For one that lacks its beginning, hold its first tag. */
enum fault elements_read_row(struct elements *elements);

/* ---- For elements.c and the two files that it hands compound elements to ---- */

/* An element whose end has been read. */
struct row_element {
    struct tag tag;
    struct text label; /* its `fmt`, or a frame's `name` */
    struct text text;
    uint64_t number; /* a frame's `addr`, or a source's `line` */
    bool is_first;   /* among its siblings */
    bool is_marked_inlined;
    const struct item *children;
    size_t child_count;
};

/* The first child of that role and type, or an undefined item. */
struct item element_child(const struct row_element *element, enum item_role role,
                          enum cell_type type);

/* Valid until the next call. */
static inline struct text text_of_item(struct elements *elements, struct item item)
{
    items_get(&elements->items, item, &elements->piece);
    return buffer_text(&elements->piece);
}

/* These give an undefined item for an element that makes no sense. */
struct item value_item(struct elements *elements, const struct row_element *element);
struct item frame_item(struct elements *elements, const struct row_element *element);
struct item source_item(struct elements *elements, const struct row_element *element);
struct item addresses_item(struct elements *elements, const struct row_element *element);
struct item stack_item(struct elements *elements, const struct row_element *element);

/* Of the scanner's current tag, since a binary is all attributes. */
uint64_t binary_add(struct elements *elements);

#endif
