/* For sources whose events name a thread before anything names its process. */
#ifndef CORE_WRITE_ADOPT_H
#define CORE_WRITE_ADOPT_H

#include "core/write/writer.h"

/* Moves a thread that was made with NO_PID into a process, with all its events so far. Keep using
 * its id: writer_thread() does not find it by the new pid. */
void writer_adopt_thread(struct writer *writer, owner_id thread, int64_t pid);

#endif
