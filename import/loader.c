#include "import/capture/invoker.h"
#include "import/capture/kernel.h"
#include "import/capture/recorder.h"
#include "import/capture/replay.h"
#include "import/demangle/demangle.h"
#include "import/import.h"
#include "import/macho/symbolicate.h"

static const struct capturer capturer = {
    .kernel = HOST_KERNEL,
    .record = record_capture,
    .give_up_root = give_up_root,
    .replay = replay_capture,
};

const struct loader import_loader = {
    .import = import_all,
    .demangle = demangle,
    .symbolicate = symbolicate,
    .capturer = &capturer,
};
