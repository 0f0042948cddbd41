#include "import/json/formats.h"

static bool probe(const struct input *input)
{
    (void)input;
    return false;
}

const struct importer log_show_importer = {"log_show", probe, NULL};
