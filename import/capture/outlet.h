/* A bounded queue, and a thread that empties it into a descriptor, so that the thread that reads
 * the kernel never waits for a pipe or a disk. */
#ifndef IMPORT_CAPTURE_OUTLET_H
#define IMPORT_CAPTURE_OUTLET_H

#include "core/base/text.h"

struct outlet;

/* The descriptor is borrowed. */
struct outlet *outlet_new(int descriptor, size_t capacity_bytes, struct error *error);

/* Takes all of the bytes, or if they do not fit, none. */
bool outlet_offer(struct outlet *outlet, struct text bytes);

size_t outlet_queued_bytes(struct outlet *outlet);

/* The errno of the write that failed, after which there is no other; or 0. */
int outlet_failure(struct outlet *outlet);

/* Waits until all is written or a write fails. Once `should_stop` says so, it waits only while the
 * reader keeps taking something. */
void outlet_drain(struct outlet *outlet, bool (*should_stop)(void));

/* Abandons what is still queued. */
void outlet_free(struct outlet *outlet);

#endif
