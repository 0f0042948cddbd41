#ifndef IMPORT_JSON_FORMATS_H
#define IMPORT_JSON_FORMATS_H

#include "import/importer.h"

extern const struct importer chrome_importer;
extern const struct importer log_show_importer;

#endif
