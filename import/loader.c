#include "import/capture/replay.h"
#include "import/demangle/demangle.h"
#include "import/import.h"
#include "import/macho/symbolicate.h"

static const struct capturer capturer = {
    .replay = replay_capture,
};

const struct loader import_loader = {
    .import = import_all,
    .demangle = demangle,
    .symbolicate = symbolicate,
    .capturer = &capturer,
};
