/* The companion that names sampled addresses. It is sent the records that it wants, follows each
 * process's images through them, and answers with messages for the stream. An EVENT_HEARTBEAT is
 * sent back once all before it has been answered. */
#ifndef IMPORT_RECORD_NAMER_H
#define IMPORT_RECORD_NAMER_H

#include "import/record/loaded.h"
#include "import/record/tracing.h"

struct namer_options {
    const char *const *cache_folders;
    const struct kernel_threads *threads;
    struct loaded_code loaded; /* zeroed unless the target was running already */
};

bool namer_wants(uint32_t debugid);

/* For companion_start(). */
void namer_serve(int socket, const void *options);

#endif
