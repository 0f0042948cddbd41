#include "import/json/formats.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer chrome_importer = {"chrome", probe, NULL};
