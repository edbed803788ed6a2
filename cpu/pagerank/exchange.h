/* One rank's part of a sweep, and how the ranks bring their parts together.
 *
 * A rank has a range of the units, which hold about equally many arcs. Every sum keeps its own
 * place and order, so the scores are those of a single engine to the last bit. */
#pragma once

#include "cpu/pagerank/sweep.h"

struct sweep_part {
    uint64_t first_piece, end_piece, first_unit, end_unit;
};

struct sweep_part sweep_part_of(const struct pull_csr *pull, struct partition partition);

struct exchange {
    uint32_t ranks;
    uint64_t *starts; /* [ranks + 1] Scratch. */
};

/* Both run on every rank together. The first comes before each sweep_turn(). An iteration reads no
 * other rank's scores, so the second is needed only after the last. */
bool exchange_contributions(struct call *call, struct peers *peers, struct exchange exchange,
                            const struct sweep *sweep);
bool exchange_scores(struct call *call, struct peers *peers, struct exchange exchange,
                     const struct sweep *sweep);
