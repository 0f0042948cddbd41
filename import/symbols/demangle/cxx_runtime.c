/* __cxa_demangle() takes no limits and cannot be interrupted, and 300 bytes of back references can
 * keep it printing for years. So it is called directly only for names that plainly stay small. The
 * few others go to a child process with a budget of CPU time, which also bounds their memory.
 *
 * No library can take the place of this and of the Rust demanglers. libiberty prints through a
 * callback, but can search a pack expansion for seconds, doubling with every 7 bytes, before it
 * first calls that; Homebrew's binutils leaves it out; and its Rust part links statically with a
 * file that is under the plain LGPL. LLVM's has only a C++ interface, which takes no limits either.
 * rustc-demangle's C versions read no C++, and are source to build or to copy in. */
#include "import/symbols/demangle/cxx_runtime.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "import/common/scanner.h"
#include "import/symbols/demangle/schemes.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The runtime recurses once for each byte at worst, so the length bounds the stack. */
#define MAX_DIRECT_BYTES 1024
#define MAX_DIRECT_EXPANSION (INT64_C(1) << 21)
#define CHILD_CPU_US 50000

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): <cxxabi.h> is C++ */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* The number of the `S_`, `S0_` ... or `T_`, `T0_` ... whose letter was just read, or -1. */
static int64_t reference_number(struct scanner in, const char *digits)
{
    const struct text spelt = scan_span(&in, digits);
    int64_t number = 0;
    for (size_t i = 0; i < spelt.length && number < MAX_DIRECT_BYTES; i++)
        number = number * (int64_t)strlen(digits) + (strchr(digits, spelt.data[i]) - digits);
    number += spelt.length > 0;
    return scan_accept(&in, "_") && number < MAX_DIRECT_BYTES ? number : -1;
}

/* How long the name could be with its references written out, judged without parsing it: whatever
 * looks like a reference counts as one. A substitution is complete before it or any later one is
 * first used, so it is no longer than all that came before that use. The same goes for template
 * parameters, within one encoding (`Z`). A pack expansion repeats once for each pack element. */
static int64_t expansion_bound(struct text name)
{
    int64_t substitution_sizes[MAX_DIRECT_BYTES];
    int64_t known_count = 0, parameter_size = 0, total = 0;
    for (struct scanner in = {name}; in.rest.length && total <= MAX_DIRECT_EXPANSION; total++) {
        const char c = scan_next(&in);
        const int64_t number = c == 'S'   ? reference_number(in, DIGITS UPPER_CASE)
                               : c == 'T' ? reference_number(in, DIGITS)
                                          : -1;
        if (c == 'Z' || (c == 'S' && number >= known_count))
            parameter_size = 0;
        if (c == 'S' && number >= 0) {
            while (known_count <= number)
                substitution_sizes[known_count++] = total;
            total += substitution_sizes[number];
        } else if (number >= 0) {
            parameter_size = parameter_size ? parameter_size : total;
            total += parameter_size;
        } else if ((c == 'D' || c == 's') && scan_peek(&in) == 'p' &&
                   memchr(name.data, 'J', name.length)) {
            total *= (int64_t)name.length;
        }
    }
    return total;
}

static bool call_directly(const char *name, struct buffer *out)
{
    int status;
    char *readable = __cxa_demangle(name, NULL, NULL, &status);
    if (readable)
        buffer_add_string(out, readable);
    free(readable);
    return status == 0;
}

/* Writes the answer with its NUL, by which the parent knows that it is whole. */
static _Noreturn void answer_as_child(const char *name, int descriptor)
{
    sigset_t timer_signal;
    sigemptyset(&timer_signal);
    sigaddset(&timer_signal, SIGVTALRM);
    sigprocmask(SIG_UNBLOCK, &timer_signal, NULL);
    signal(SIGVTALRM, SIG_DFL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = CHILD_CPU_US}, NULL);

    int status;
    const struct text readable = text_of(__cxa_demangle(name, NULL, NULL, &status));
    _exit(!readable.data || readable.length > MAX_DEMANGLED_BYTES ||
          write(descriptor, readable.data, readable.length + 1) < 0);
}

static bool call_in_child(const char *name, struct buffer *out)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    const pid_t child = fork();
    if (child == 0)
        answer_as_child(name, ends[1]);
    close(ends[1]);
    char *answer = buffer_reserve(out, MAX_DEMANGLED_BYTES + 1);
    size_t length = 0;
    for (ssize_t count;
         (count = read(ends[0], answer + length, MAX_DEMANGLED_BYTES + 1 - length));) {
        if (count < 0 && errno != EINTR)
            break;
        length += (size_t)MAX(count, 0);
    }
    close(ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    const bool is_whole = length && answer[length - 1] == '\0';
    buffer_advance(out, is_whole ? length - 1 : 0);
    return is_whole;
}

bool cxx_runtime_demangle(const char *name, struct buffer *out)
{
    const struct text text = text_of(name);
    return text.length <= MAX_DIRECT_BYTES && expansion_bound(text) <= MAX_DIRECT_EXPANSION
               ? call_directly(name, out)
               : call_in_child(name, out);
}
