#include "tui/cli/capture.h"

#include "core/capture.h"
#include "tui/signals.h"

#include <unistd.h>

#define SLOWEST_SPEED 1e-6
#define FASTEST_SPEED 1e9

static enum exit_status replay(struct invocation *invocation)
{
    struct replay_request request = {
        .path = invocation->operands.items[0],
        .speed = 1,
        .timebase = {invocation->request.timebase.numerator,
                     invocation->request.timebase.denominator},
        .should_stop = signals_ending,
    };
    const char *speed = option_value(&invocation->arguments, OPTION_SPEED);
    char *end = NULL;
    if (speed)
        request.speed = strtod(speed, &end);
    if (speed && (*end || !(request.speed >= SLOWEST_SPEED && request.speed <= FASTEST_SPEED)))
        return USAGE_ERROR(invocation, "--speed takes a factor such as 0.1 or 20, not '%s'", speed);
    if (isatty(fileno(invocation->out)))
        return USAGE_ERROR(invocation, "replay writes a capture, which is not for a terminal; try "
                                       "`lanescope replay FILE | lanescope -`");
    return invocation->loader->capturer->replay(&request, invocation->out, &invocation->error)
               ? EXIT_DONE
               : EXIT_FAILED;
}

const struct command record_command = {.name = "record", .synopsis = "", .summary = ""};

const struct command live_command = {.name = "live", .synopsis = "", .summary = ""};

const struct command replay_command = {
    .name = "replay",
    .synopsis = "[--speed FACTOR] FILE",
    .summary = "write a kdebug capture to stdout at its recorded pace",
    .options = OPTION_BIT(SPEED) | OPTION_BIT(TIMEBASE),
    .operands_before_files = 1,
    .takes_no_files = true,
    .run = replay,
};
