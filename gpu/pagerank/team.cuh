/* PageRank on several ranks. Each works out a run of rows, and then takes the others' scores. */
#pragma once

#include "gpu/pagerank/iterate.cuh"

/* A zeroed value is an engine on its own. */
struct row_team {
    struct partition partition;
    uint64_t *row_starts, *sum_starts; /* [ranks + 1], on the host; the latter in bytes. */
    struct block_sums *sums;           /* [ranks], on the host. */
};

static inline bool is_distributed(const struct row_team *team)
{
    return team->partition.ranks > 0;
}

/* Divides the rows, and returns this rank's. Whatever happens, team_free() must follow. */
struct own_rows team_join(struct gpu_stream *stream, struct row_team *team,
                          struct partition partition, const struct pull_csr *pull);
uint64_t team_bytes(struct partition partition);
uint64_t team_fingerprint(struct gpu_stream *stream, const struct row_team *team,
                          const struct iteration *iteration);
/* After an iteration of this rank's rows. Returns the whole's state, the same on every rank. */
struct iteration_state team_exchange(struct gpu_stream *stream, const struct row_team *team,
                                     const struct iteration *iteration);
void team_free(struct row_team *team);
