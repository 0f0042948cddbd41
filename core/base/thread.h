/* Threads that leave signals to the main one, which handles them. */
#ifndef CORE_BASE_THREAD_H
#define CORE_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* What a thread gets for a fault of its own. If it has one blocked, no handler is run. */
#define CRASH_SIGNALS                                     \
    {                                                     \
        SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT \
    }

/* All but those. */
static inline void thread_block_signals(sigset_t *previous)
{
    static const int crashes[] = CRASH_SIGNALS;
    sigset_t others;
    sigfillset(&others);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigdelset(&others, crashes[i]);
    pthread_sigmask(SIG_BLOCK, &others, previous);
}

static inline bool thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t previous;
    thread_block_signals(&previous); /* a new thread inherits the mask */
    const bool has_started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return has_started;
}

#endif
