/* Replays the events of an .oa file, and writes each block with its lifetime and its stack. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_REPLAY_H
#define IMPORT_INSTRUMENTS_ARCHIVE_REPLAY_H

#include "import/instruments/archive/curve.h"
#include "import/instruments/archive/ledger.h"

enum replay_verdict {
    REPLAY_NOTHING,     /* there are no events to read */
    REPLAY_DOUBTFUL,    /* they are cut short, or disagree with the buckets */
    REPLAY_WRONG_SPLIT, /* each category agrees, but the sums of heap and VM do not */
    REPLAY_SOUND,
};

struct replay_result {
    enum replay_verdict verdict;
    struct curve curve; /* the caller clears it */
};

/* `shared` is an XRObjectAllocRunSharedData, whose buckets are in the ledger. Leaves the sums of
 * the events in the ledger's categories. Fails only if the import is to stop. */
bool replay_events(struct archived_run *run, struct ledger *ledger, struct ts_value shared,
                   struct replay_result *result, struct error *error);

#endif
