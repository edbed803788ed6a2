/* An index that has the followers free their indexes of a graph when rank 0
 * frees its own.
 *
 * A detached index is freed later, and by then a new job may have begun. So each of these has a
 * serial number, which every command about the graph carries. A follower frees the old indexes at
 * whichever comes first, the request or a new serial, and never frees those of a later one. */
#pragma once

#include "cluster/leader/state.h"

/* For a job that is about to use `graph` on every rank: sets `graph` and `indexes_serial`. */
bool remote_indexes_address(struct leader *leader, struct graph *graph, struct command *command,
                            struct error *err);
/* After that: a follower has `bytes` of indexes. That can be more than rank 0 has, as when a job is
 * stopped while it prepares and some ranks have finished an index that others have not. */
void remote_indexes_note(struct leader *leader, struct graph *graph, uint64_t bytes);
/* The graph is about to be freed everywhere, which will take its indexes along. */
void remote_indexes_forget(struct graph *graph);
