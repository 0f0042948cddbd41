#include "import/text/formats.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer sample_importer = {"sample", probe, NULL};
