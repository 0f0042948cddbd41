#include "import/package/package.h"

bool packages_begin(struct import *import, struct error *error)
{
    return !import->request->packages.count || FAIL(error, "packages cannot be run");
}

struct decoder_observer packages_observer(struct packages *packages)
{
    (void)packages;
    return (struct decoder_observer){0};
}

bool packages_finish(struct import *import, struct error *error)
{
    (void)import, (void)error;
    return true;
}

void packages_free(struct packages *packages)
{
    (void)packages;
}
