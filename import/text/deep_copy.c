#include "import/text/formats.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer deep_copy_importer = {"deep_copy", probe, NULL};
