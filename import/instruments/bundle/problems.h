/* What Instruments itself noted as going wrong with a recording: TraceN.run/RunIssues.storedata. */
#ifndef IMPORT_INSTRUMENTS_BUNDLE_PROBLEMS_H
#define IMPORT_INSTRUMENTS_BUNDLE_PROBLEMS_H

#include "import/common/io/folder.h"

#include "core/write/writer.h"

/* Makes warnings of those of the run whose folder has this path. Sets `*failure` to the cause, if
 * the recording failed. */
void problems_report(struct folder *folder, struct text run_path, struct writer *writer,
                     struct error *failure);

#endif
