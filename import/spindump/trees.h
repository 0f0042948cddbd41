/* Makes samples of a process's trees, and in a timeline, states. */
#ifndef IMPORT_SPINDUMP_TREES_H
#define IMPORT_SPINDUMP_TREES_H

#include "import/common/sampled_states.h"
#include "import/spindump/process.h"
#include "import/stacks/clockless.h"

/* Start with the first two members set, and for a timeline, the third. */
struct spin_trees {
    struct clockless *reader;
    int64_t sample_weight;
    struct sampled_states timeline;

    struct spin_process *process;
    const struct spin_block *block;
    ARRAY(struct open_call) path;
};

void spin_trees_write(struct spin_trees *trees, struct spin_process *process);
void spin_trees_finish(struct spin_trees *trees);

#endif
