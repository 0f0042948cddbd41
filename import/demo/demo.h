/* A synthetic recording that shows every kind of lane. It is the same on every run. */
#ifndef IMPORT_DEMO_DEMO_H
#define IMPORT_DEMO_DEMO_H

#include "core/write/writer.h"

void demo_write(struct writer *writer);

#endif
