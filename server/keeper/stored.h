/* What the loop knows of a graph in the state directory. It belongs to the version that has the
 * name, and passes from each version to the next that an update makes. */
#pragma once

#include "runtime/error.h"
#include "server/store/entry.h"
#include "server/store/format/footprint.h"

struct stored {
    struct entry entry;  /* As last committed. */
    struct error damage; /* ERR_NONE, or why it could not be read when that was last tried. */
    struct fold *fold;   /* Under way, or NULL. */
    struct budget *host_memory; /* Its owner's, in which recalls and folds count. */
    uint64_t cost_at_failed_fold;
    bool fold_lacked_memory; /* The last that was tried. */
    /* Known while the graph is in memory: that of its files, and what the fold will leave of it. */
    struct footprint footprint, footprint_after_fold;
    uint64_t noted_version; /* The last whose total of triangles was sent to be stored. */
};
