#include "tui/screen/signals.h"

#include "core/base/alloc.h"

#include <signal.h>

static volatile sig_atomic_t ending_signal;
static volatile sig_atomic_t wants_suspend;

static void note_ending(int number)
{
    if (!ending_signal || ending_signal == SIGINT)
        ending_signal = number;
}

static void note_suspend(int number)
{
    (void)number;
    wants_suspend = 1;
}

static void catch_signal(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction inherited;
    sigemptyset(&action.sa_mask);
    /* What nohup or the shell has set to be ignored stays so. */
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void signals_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    /* No SA_RESTART, so that a read from a silent pipe gives up. */
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        catch_signal(numbers[i], note_ending, 0);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
}

void signals_catch_stray(void)
{
    static const int numbers[] = {SIGALRM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGPROF, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        catch_signal(numbers[i], note_ending, 0);
}

bool signals_ending(void)
{
    return ending_signal != 0;
}

bool signals_take_interrupt(void)
{
    if (ending_signal != SIGINT)
        return false;
    ending_signal = 0;
    return true;
}

void signals_reraise(void)
{
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
}

void signals_catch_suspend(void)
{
    catch_signal(SIGTSTP, note_suspend, SA_RESTART);
}

bool signals_take_suspend(void)
{
    const bool was_wanted = wants_suspend;
    wants_suspend = 0;
    return was_wanted;
}

void signals_suspend(void)
{
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    signals_catch_suspend();
}
