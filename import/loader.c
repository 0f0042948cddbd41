#include "import/import.h"
#include "import/input.h"
#include "import/kdebug/kdebug.h"
#include "import/record/invoker.h"
#include "import/record/kernel.h"
#include "import/record/options.h"
#include "import/record/recorder.h"
#include "import/record/replay.h"
#include "import/record/workload.h"
#include "import/symbols/demangle/demangle.h"
#include "import/symbols/nearby.h"
#include "import/symbols/symbolicate.h"

static bool check_options(const struct import_options *options, struct error *error)
{
    struct record_options recording;
    const bool are_sound = record_options_read(&recording, options, false, error) &&
                           kdebug_read_timebase(options, &(struct timebase){0}, error);
    ARRAY_CLEAR(&recording.other_events);
    return are_sound;
}

static bool replay_input(const struct replay_request *request, FILE *out, struct error *error)
{
    struct opened_input opened;
    const char *name = strcmp(request->path, "-") == 0 ? "stdin" : request->path;
    const bool is_open = input_open(&opened, request->path, NULL, error) &&
                         (opened.input.source || FAIL(error, "this is not a kdebug capture"));
    if (!is_open)
        error_prefix(error, name);
    const bool is_played =
        is_open && replay_capture(request, opened.input.source, name, out, error);
    input_close(&opened);
    return is_played;
}

const struct loader import_loader = {
    .check_options = check_options,
    .import = import_all,
    .demangle = demangle,
    .find_symbols = nearby_find_all,
    .symbolicate = symbolicate,
    .recorder = {HOST_KERNEL, record_capture, give_up_root, replay_input, workload_find_program,
                 workload_run},
};
