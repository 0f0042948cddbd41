/* One process of a report. Its images are listed last, so its trees are held until then. */
#ifndef IMPORT_SPINDUMP_PROCESS_H
#define IMPORT_SPINDUMP_PROCESS_H

#include "core/base/hash.h"
#include "core/write/writer.h"
#include "import/spindump/syntax.h"

/* The image of rows that are no code, such as <truncated backtrace>, so that none passes for the
 * program's own. */
#define SPINDUMP_IMAGE SYSTEM_FOLDER "[report]"

/* A thread, or the part of one that served a queue. */
struct spin_block {
    owner_id owner;
    frame_id root;    /* stands for what no owner can, or is 0 */
    enum state state; /* of all its samples, or STATE_NONE if each leaf says */
    string_id fields;
    int64_t count;
    size_t first_call;
};

struct spin_call {
    enum spin_row_kind kind;
    bool is_in_kernel;
    bool may_lack_callees; /* the report was cut after it */
    uint32_t indent;
    uint32_t label;  /* its number in `labels` */
    string_id state; /* the report's words */
    uint64_t address;
    int64_t count, last_step;
    int64_t line_number;
};

/* Start with `writer` set. */
struct spin_process {
    struct writer *writer;
    ARRAY(struct spin_block) blocks;
    ARRAY(struct spin_call) calls;

    struct buffer name;
    bool has_uuid; /* of its program, which old reports leave out of the list */
    uint8_t uuid[UUID_BYTES];

    struct interner labels;
    struct map frame_of_label;
    struct map image_at; /* by its start, a position in `images` from 1 */
    struct interner paths;
    ARRAY(struct listed_image) images;
};

void spin_process_add_call(struct spin_process *process, const struct spin_row *row, size_t indent,
                           int64_t line_number);
void spin_process_add_image(struct spin_process *process, const struct spin_image *image);

frame_id spin_process_frame(struct spin_process *process, const struct spin_call *call,
                            enum pc_kind pc_kind);

/* It may then be used again. */
void spin_process_clear(struct spin_process *process);

#endif
