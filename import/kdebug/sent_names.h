/* The functions that the recorder found at sampled addresses. They are known by an image's UUID and
 * an offset, so a name can reach no other build's frames. */
#ifndef IMPORT_KDEBUG_SENT_NAMES_H
#define IMPORT_KDEBUG_SENT_NAMES_H

#include "import/kdebug/images.h"
#include "import/kdebug/recorder_events.h"

/* A zeroed one is empty. The keys are of a build and an offset. */
struct sent_names {
    struct interner uuids, symbols;
    struct map function_at, function_of_instruction;
    ARRAY(uint32_t) symbol_of_function;
};

/* A function's number is above these. */
enum {
    IN_NO_FUNCTION = 1, /* that the recorder has told of */
    IN_NO_IMAGE,        /* but beyond the end of this one */
};

/* Takes an EVENT_FUNCTION or an EVENT_INSTRUCTION. False if that was asked about before. */
bool sent_names_add(struct sent_names *names, const struct recorder_message *message);

uint32_t sent_names_find(struct sent_names *names, struct loaded_image *image, uint64_t address);

/* Of what was found, or no text. Valid until the next addition. */
struct text sent_names_symbol(const struct sent_names *names, uint32_t function);

void sent_names_clear(struct sent_names *names);

#endif
