/* The tools whose recordings are read: how each differs, and how to have it record more. */
#ifndef IMPORT_COMMON_ORIGINS_H
#define IMPORT_COMMON_ORIGINS_H

#include "core/model/model.h"

extern const struct origin instruments_origin, kdebug_origin, perf_origin, log_origin,
    spindump_origin, metrickit_origin, samply_origin;

#endif
