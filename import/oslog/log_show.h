#ifndef IMPORT_OSLOG_LOG_SHOW_H
#define IMPORT_OSLOG_LOG_SHOW_H

#include "import/common/importer.h"

extern const struct importer log_show_importer;

#endif
