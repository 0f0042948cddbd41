/* A synthetic recording that shows every kind of lane. It is the same on every run. */
#ifndef IMPORT_DEMO_DEMO_H
#define IMPORT_DEMO_DEMO_H

#include "core/load/load.h"

/* With a feed that is watched, it is written at its own pace. */
void demo_write(struct writer *writer, const struct feed *feed);

#endif
