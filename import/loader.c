#include "import/demangle/demangle.h"
#include "import/import.h"
#include "import/macho/symbolicate.h"

const struct loader import_loader = {
    .import = import_all,
    .demangle = demangle,
    .symbolicate = symbolicate,
};
