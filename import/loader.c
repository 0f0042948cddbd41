#include "import/demangle/demangle.h"
#include "import/import.h"

const struct loader import_loader = {.import = import_all, .demangle = demangle};
