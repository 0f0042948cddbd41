/* Turns a kdebug capture into states, calls, samples and signposts, as its bytes arrive.
 *
 * What is written does not depend on how the bytes were split, so a file and a live stream take
 * the same path:
 *
 *   bytes -> container -> sorter -> machine -> writer */
#ifndef IMPORT_KDEBUG_DECODER_H
#define IMPORT_KDEBUG_DECODER_H

#include "core/load/load.h"
#include "import/common/clocks.h"
#include "import/common/io/source.h"
#include "import/kdebug/record.h"

#define DEFAULT_SORT_WINDOW (1 << 19)

/* Sees every record in time order. A zeroed one sees nothing. */
struct decoder_observer {
    void (*see_record)(void *context, int64_t time_ns, const struct record *record,
                       owner_id thread);
    void (*see_string)(void *context, uint64_t id, struct text text); /* empty when cleared */
    void (*see_break)(void *context, int64_t time_ns); /* events were lost, or the capture ends */
    void *context;
};

struct decoder_options {
    struct timebase timebase; /* zeros to trust the capture */
    size_t sort_window;       /* records held back for sorting; 0 for the default */
    struct decoder_observer observer;
    struct path_list symbols, inputs; /* the second, for the symbols that lie beside them */
    bool is_watched;       /* someone waits to see each record, so none is held back for long */
    struct clocks *clocks; /* is told of each capture's; or NULL */
    bool has_parts;        /* there are other inputs, so records wait for decoder_finish() */
};

struct decoder;

struct decoder *decoder_new(struct writer *writer, const struct decoder_options *options);

/* Adds names that outrank the capture's and the built-in ones. Returns how many there were. */
size_t decoder_add_codes(struct decoder *decoder, struct text table);

/* Reads to the end. Unless it `has_parts`, that finishes it. */
bool decoder_read(struct decoder *decoder, struct source *source, struct error *error);

/* Once the clocks are settled, decodes the parts as one capture. */
bool decoder_finish(struct decoder *decoder, struct error *error);

/* From the earliest record to the latest that has been written. */
int64_t decoder_duration_ns(const struct decoder *decoder);

void decoder_free(struct decoder *decoder);

#endif
