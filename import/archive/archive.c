#include "import/archive/archive.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer archive_importer = {.description = "run archives", .probe = probe};
