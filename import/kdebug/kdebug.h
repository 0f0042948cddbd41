#ifndef IMPORT_KDEBUG_KDEBUG_H
#define IMPORT_KDEBUG_KDEBUG_H

#include "import/importer.h"

extern const struct importer kdebug_importer;

#endif
