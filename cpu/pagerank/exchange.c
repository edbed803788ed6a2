#include "cpu/pagerank/exchange.h"

#include "jobs/pagerank/pagerank.h"

static uint64_t first_unit_of(const struct pull_csr *pull, uint32_t rank, uint32_t ranks)
{
    return (uint64_t)pull->units * rank / ranks;
}

/* The first that starts at or after the unit's first arc. */
static uint64_t first_piece_from(const struct pull_csr *pull, uint64_t unit)
{
    uint64_t arc = pull->sources.offsets[pull->unit_starts[unit]];
    return smaller(divide_up(arc, PIECE_ARCS), sweep_pieces(&pull->sources));
}

struct sweep_part sweep_part_of(const struct pull_csr *pull, struct partition partition)
{
    uint32_t ranks = larger(partition.ranks, 1);
    uint64_t first = first_unit_of(pull, partition.rank, ranks);
    uint64_t end = first_unit_of(pull, partition.rank + 1, ranks);
    return (struct sweep_part){first_piece_from(pull, first), first_piece_from(pull, end), first,
                               end};
}

/* `items` has one for each unit or, given where the units start, for each vertex. */
static bool gather(struct call *call, struct peers *peers, struct exchange exchange,
                   const struct pull_csr *pull, const uint32_t *unit_starts, void *items,
                   size_t size)
{
    for (uint32_t rank = 0; rank <= exchange.ranks; rank++) {
        uint64_t unit = first_unit_of(pull, rank, exchange.ranks);
        exchange.starts[rank] = size * (unit_starts ? unit_starts[unit] : unit);
    }
    call->failed =
        !call_continues(call) || !peers->gather(peers, items, exchange.starts, call->err);
    return !call->failed;
}

bool exchange_contributions(struct call *call, struct peers *peers, struct exchange exchange,
                            const struct sweep *sweep)
{
    const struct pull_csr *pull = sweep->pull;
    return gather(call, peers, exchange, pull, pull->unit_starts, sweep->next_contributions,
                  score_bytes(sweep->precise)) &&
           gather(call, peers, exchange, pull, NULL, sweep->unit_sums, sizeof *sweep->unit_sums);
}

bool exchange_scores(struct call *call, struct peers *peers, struct exchange exchange,
                     const struct sweep *sweep)
{
    const struct pull_csr *pull = sweep->pull;
    return gather(call, peers, exchange, pull, pull->unit_starts, sweep->scores,
                  score_bytes(sweep->precise));
}
