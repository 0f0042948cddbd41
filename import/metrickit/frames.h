/* The nested frames of one of MetricKit's call stacks. */
#ifndef IMPORT_METRICKIT_FRAMES_H
#define IMPORT_METRICKIT_FRAMES_H

#include "core/write/writer.h"
#include "import/common/json/values.h"

/* Whether a root leads to one stack alone, which was sampled once. */
bool metrickit_is_snapshot(struct json root);

/* Each adds samples like `model`. A crash's root is its innermost frame, and leads to callers. */
void metrickit_add_crash(struct writer *writer, struct sample model, struct json root);
void metrickit_add_tree(struct writer *writer, struct sample model, struct json root);

#endif
