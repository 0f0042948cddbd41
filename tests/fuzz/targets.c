#include "tests/fuzz/targets.h"

#include <stdio.h>

const struct fuzz_target fuzz_targets[] = {
    {"demangle", fuzz_demangle},
    {"dwarf", fuzz_dwarf},
    {"elf", fuzz_object},
    {"expression", fuzz_expression},
    {"json-value", fuzz_json_value},
    {"macho", fuzz_object},
    {"plist", fuzz_plist},
    {"cache", fuzz_shared_cache},
    {"symbols", fuzz_symbol_archive},
    {"typedstream", fuzz_typedstream},
    {"database", fuzz_database},
    {"typed", fuzz_typed},
    /* These differ in their seeds. */
    {"archive", fuzz_import},
    {"bundle", fuzz_import},
    {"json", fuzz_import},
    {"kdebug", fuzz_import},
    {"metrickit", fuzz_import},
    {"package", fuzz_import},
    {"samply", fuzz_import},
    {"spindump", fuzz_import},
    {"text", fuzz_import},
    {"xctrace", fuzz_import},
    {0},
};

void fuzz_fail(const char *promise, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, promise);
    abort();
}
