/* Keeps the catalog and the state directory in step, without the loop ever waiting for the disk.
 * Loop thread only. */
#pragma once

#include "server/persistence/state.h"

/* Lists the stored graphs in the catalog. `persistence` must be zeroed but for `catalog`,
 * `is_being_updated` and its `context`. Call the next two even if it fails. */
bool persistence_open(struct persistence *persistence, struct accounts *accounts,
                      struct error *err);
/* After the last job has ended. Cancels restores and compactions, and runs the loop until they and
 * all commits have ended. */
void persistence_stop(struct persistence *persistence);
/* After the last cleanup task, since those remove files. */
void persistence_close(struct persistence *persistence);

/* All zeros without a state directory. */
struct store_stats persistence_stats(const struct persistence *persistence);

/* Stores the triangle total that a count has found for `version`, so that updates after a restart
 * can start from it. Nothing waits for that. */
void persistence_note_triangles(struct persistence *persistence, const struct version *version);
