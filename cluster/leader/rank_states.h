/* What rank 0 knows of the others' memory and health. Any thread. */
#pragma once

#include "cluster/leader/state.h"

void rank_states_update(struct leader *leader, uint32_t rank, const struct status *status);
/* Sets `err` to a rank's error, under that rank's name. Returns false. */
bool rank_states_blame(const struct leader *leader, uint32_t rank, const struct error *cause,
                       struct error *err);

struct cluster_view rank_states_view(const struct world *world,
                                     const struct rank_identity *identities);
/* Of struct engine_ops. */
struct engine_memory rank_states_memory(struct engine *engine);
bool rank_states_is_healthy(struct engine *engine);
