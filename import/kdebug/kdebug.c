#include "import/kdebug/kdebug.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer kdebug_importer = {.description = "kdebug captures", .probe = probe};
