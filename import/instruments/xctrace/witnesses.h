/* Tells exports of different recordings apart. An export does not say which it is of, so each
 * document is judged by the processes and times that it holds. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_WITNESSES_H
#define IMPORT_INSTRUMENTS_XCTRACE_WITNESSES_H

#include "core/base/hash.h"
#include "import/instruments/tables/cell.h"
#include "import/instruments/xctrace/toc.h"

/* Start with `writer` set. */
struct witnesses {
    struct writer *writer;
    ARRAY(struct witness) list;
};

/* Each of the following is about the document begun last. */
void witnesses_begin(struct witnesses *witnesses, const char *name);
void witnesses_see_toc(struct witnesses *witnesses, const struct toc *toc);
void witnesses_see_date(struct witnesses *witnesses, int64_t start_unix_ns); /* of `time-info` */

/* `sampled_schema` is a hash of its name, or 0 for a row that is no sample. */
void witnesses_see_row(struct witnesses *witnesses, uint64_t sampled_schema,
                       const struct cell *cells, size_t count);

/* Fails if two documents cannot be of one recording. */
bool witnesses_agree(const struct witnesses *witnesses, struct error *error);

void witnesses_clear(struct witnesses *witnesses);

#endif
