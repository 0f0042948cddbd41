/* Given --wrap=NAME, the linker sends calls of NAME to __wrap_NAME, which may call __real_NAME. */
#ifndef TESTS_FUZZ_WRAP_H
#define TESTS_FUZZ_WRAP_H

#define WRAP(type, name, ...)                      \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name(__VA_ARGS__)

#endif
