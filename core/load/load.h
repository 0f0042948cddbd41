/* From the files that the user named to an open trace, through the cache.
 *
 * A database is always written as a temporary file, so a failed or cancelled import leaves nothing
 * behind. Inputs are only read. */
#ifndef CORE_LOAD_LOAD_H
#define CORE_LOAD_LOAD_H

#include "core/base/output.h"
#include "core/load/frame_namer.h"
#include "core/load/image_paths.h"
#include "core/load/recorder.h"
#include "core/store/trace.h"
#include "core/write/writer.h"

#define LAST_RUN 0

/* How an input is read while it is being browsed. A zeroed feed just reads to the end. */
struct feed {
    /* Called before each read, and again and again while nothing has come. False ends the input. */
    bool (*goes_on)(void *context, bool has_bytes);
    void *context;
    bool follows; /* the end of a file is only where it has got to so far */
    void (*keep)(void *context, struct text bytes); /* is shown all that is read; or NULL */
};

/* All before `skips_cache` shapes the result, and so is in the cache's key. */
struct load_request {
    struct path_list inputs; /* "-" is stdin; with none, the demo is loaded */
    int run;
    struct path_list symbols;
    struct import_options options;
    bool skips_cache;
    struct progress progress;
    struct feed feed;  /* these two are for streams, which are never cached */
    const char *title; /* or NULL, for the first input's name */

    /* For the loader's `import`: writer_ask_to_reread() is heeded, and the second reading is told
     * false. So the first can count on its input being in order. */
    bool may_start_over;

    /* Is given a database that is being saved, once that is whole and before it gets its name. */
    struct {
        bool (*run)(void *context, const char *path, struct error *error); /* or NULL */
        void *context;
    } last_touch;
};

/* What import/ provides. The entry file hands it over, so that core/ and tui/ know no format. */
struct loader {
    /* Fails if a value is not one that its option takes. */
    bool (*check_options)(const struct import_options *options, struct error *error);
    bool (*import)(const struct load_request *request, struct writer *writer, struct error *error);
    demangler *demangle;

    /* Lists the files that are to be used unasked. It is run each time that a trace is opened. */
    void (*find_symbols)(const struct load_request *request, const struct image_paths *images,
                         struct found_paths *found);
    bool (*symbolicate)(const struct load_request *request, struct path_list found,
                        struct frame_namer *namer, struct error *error);
    struct recorder_calls recorder;
};

struct trace *load_trace(const struct loader *loader, const struct load_request *request,
                         struct error *error);

/* Saves the database, and opens it. */
struct trace *load_and_save(const struct loader *loader, const struct load_request *request,
                            struct output_request saving, struct error *error);

/* Saves an open trace as it is now. The request tells what must not be replaced. */
bool load_save_open(const struct load_request *request, struct trace *trace,
                    struct output_request saving, struct error *error);

/* Fails if writing to `path` would change something that the request reads. */
bool load_spares_inputs(const struct load_request *request, const char *path, struct error *error);

/* Symbols are read last, and a slip of the pen should not cost a long import. */
bool load_check_symbols(const struct load_request *request, struct error *error);

bool load_is_database(const char *path);

/* Opens a private copy of a saved database, which it migrates first. Fails if that holds another
 * run than the request's. */
struct trace *load_open_copy(const char *path, const struct load_request *request,
                             struct error *error);

/* What the screen calls the trace. The caller frees it. */
char *load_title(const struct load_request *request);

/* Whether another run could be loaded from the same inputs. */
bool load_can_repeat(const struct load_request *request);

#endif
