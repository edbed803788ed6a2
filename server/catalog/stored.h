/* What the loop knows of a graph in the state directory. It belongs to the version that has the
 * name, and passes from each version to the next that an update makes. */
#pragma once

#include "runtime/error.h"
#include "server/store/entry.h"
#include "server/store/format/footprint.h"

struct stored {
    struct entry entry;  /* As last committed. */
    struct error damage; /* ERR_NONE, or why it could not be read when that was last tried. */
    struct compaction *compaction; /* Under way, or NULL. */
    uint64_t cost_at_failed_compaction;
    bool compaction_lacked_memory; /* In its last attempt. */
    /* The memory that a restore would need now, and after the compaction under way. Known only
     * while the graph is in memory. */
    struct footprint footprint, footprint_after_compaction;
    uint64_t noted_version; /* The last whose total of triangles was sent to be stored. */
};

/* Sets stored->damage, and logs it if it has changed. */
void stored_note_damage(struct stored *stored, const struct error *damage);
