/* One rank's turn at a job that is split, on its own engine. It is the same on every rank. */
#pragma once

#include "cluster/stealing.h"
#include "runtime/cluster_view.h"

/* Takes the piece in `assignment` if there is one, runs one slice, and then splits if `assignment`
 * asks for it. Requires a piece, there or in the run. `rows` is as for step(). Adds to `work`. */
bool take_turn_at_piece(struct stream *stream, struct run *run, const struct assignment *assignment,
                        struct chunk *rows, struct report *report, struct rank_work *work,
                        struct error *err);
