#include "cpu/pagerank/sweep.h"

#include "cpu/sort/offsets.h"

/* The arcs are read in order, but among so many scattered reads of scores the processor fetches
 * them too late by itself. This far ahead is a few waits for memory. */
enum { PREFETCH_ARCS = 512 };

/* Inlined with constant flags, so that each precision and weighting gets loops of its own. */
#define SPECIALIZED __attribute__((always_inline)) static inline

SPECIALIZED double flow_along(const struct sweep *sweep, uint64_t arc, bool precise, bool weighted)
{
    double contribution =
        score_at(sweep->contributions, sweep->pull->sources.targets[arc], precise);
    return weighted ? contribution * sweep->probabilities[arc] : contribution;
}

/* Four at a time, so that each addition need not wait for the one before. */
SPECIALIZED double sum_arcs(const struct sweep *sweep, uint64_t arc, uint64_t end, bool precise,
                            bool weighted)
{
    const struct csr *sources = &sweep->pull->sources;
    const uint32_t *ahead = sources->targets + smaller(PREFETCH_ARCS, sources->arcs - end);
    double sum = 0;
    for (; arc + 4 <= end; arc += 4) {
        __builtin_prefetch(ahead + arc);
        sum += (flow_along(sweep, arc, precise, weighted) +
                flow_along(sweep, arc + 1, precise, weighted)) +
               (flow_along(sweep, arc + 2, precise, weighted) +
                flow_along(sweep, arc + 3, precise, weighted));
    }
    for (; arc < end; arc++)
        sum += flow_along(sweep, arc, precise, weighted);
    return sum;
}

static double sum_many_arcs(const struct sweep *sweep, uint64_t begin, uint64_t end)
{
    if (sweep->probabilities)
        return sweep->precise ? sum_arcs(sweep, begin, end, true, true)
                              : sum_arcs(sweep, begin, end, false, true);
    return sweep->precise ? sum_arcs(sweep, begin, end, true, false)
                          : sum_arcs(sweep, begin, end, false, false);
}

void sweep_sum_pieces(void *context, struct team_range pieces)
{
    const struct sweep *sweep = context;
    const struct csr *sources = &sweep->pull->sources;
    for (uint64_t piece = pieces.begin; piece < pieces.end; piece++) {
        uint64_t begin = piece * PIECE_ARCS, end = begin + PIECE_ARCS;
        if (sources->offsets[list_holding(sources->offsets, sources->vertices, begin) + 1] >= end)
            sweep->piece_sums[piece] = sum_many_arcs(sweep, begin, end);
    }
}

/* For a list no shorter than a piece. */
static double sum_long_list(const struct sweep *sweep, uint64_t begin, uint64_t end)
{
    uint64_t first = divide_up(begin, PIECE_ARCS), last = end / PIECE_ARCS;
    double sum = sum_many_arcs(sweep, begin, first * PIECE_ARCS);
    for (uint64_t piece = first; piece < last; piece++)
        sum += sweep->piece_sums[piece];
    return sum + sum_many_arcs(sweep, last * PIECE_ARCS, end);
}

/* Returns the score as it was stored. */
SPECIALIZED double publish(const struct sweep *sweep, uint32_t number, double score, bool precise,
                           struct unit_sums *sums)
{
    uint32_t divisor = sweep->divisors[number];
    double stored = precise ? score : (float)score;
    score_put(sweep->scores, number, stored, precise);
    score_put(sweep->next_contributions, number, divisor ? stored / divisor : 0, precise);
    if (divisor == 0)
        sums->lost += stored;
    return stored;
}

void sweep_start_units(void *context, struct team_range units)
{
    const struct sweep *sweep = context;
    const uint32_t *starts = sweep->pull->unit_starts;
    double uniform = 1.0 / sweep->pull->sources.vertices;
    for (uint64_t unit = units.begin; unit < units.end; unit++) {
        struct unit_sums sums = {0};
        for (uint32_t number = starts[unit]; number < starts[unit + 1]; number++)
            publish(sweep, number, sweep->start ? sweep->start[number] : uniform, sweep->precise,
                    &sums);
        sweep->unit_sums[unit] = sums;
    }
}

SPECIALIZED void update_unit(const struct sweep *original, uint64_t unit, bool precise,
                             bool weighted)
{
    const struct sweep sweep = *original; /* No store of a score can change a copy. */
    const uint64_t *offsets = sweep.pull->sources.offsets;
    const uint32_t *starts = sweep.pull->unit_starts;
    double uniform = 1.0 / sweep.pull->sources.vertices;
    struct unit_sums sums = {0};
    for (uint32_t number = starts[unit]; number < starts[unit + 1]; number++) {
        uint64_t begin = offsets[number], end = offsets[number + 1];
        double arriving = end - begin < PIECE_ARCS ? sum_arcs(&sweep, begin, end, precise, weighted)
                                                   : sum_long_list(original, begin, end);
        double dangling = sweep.dangling ? sweep.dangling[number] : uniform;
        double personal = sweep.personalization ? sweep.personalization[number] : uniform;
        double score =
            sweep.damping * (arriving + sweep.lost * dangling) + (1 - sweep.damping) * personal;
        double before = score_at(sweep.scores, number, precise);
        double after = publish(&sweep, number, score, precise, &sums);
        sums.change += fabs(after - before);
    }
    sweep.unit_sums[unit] = sums;
}

void sweep_update_units(void *context, struct team_range units)
{
    const struct sweep *sweep = context;
    for (uint64_t unit = units.begin; unit < units.end; unit++)
        if (sweep->precise && sweep->probabilities)
            update_unit(sweep, unit, true, true);
        else if (sweep->precise)
            update_unit(sweep, unit, true, false);
        else if (sweep->probabilities)
            update_unit(sweep, unit, false, true);
        else
            update_unit(sweep, unit, false, false);
}

double sweep_turn(struct sweep *sweep)
{
    void *spent = sweep->contributions;
    sweep->contributions = sweep->next_contributions;
    sweep->next_contributions = spent;
    double change = 0;
    sweep->lost = 0;
    for (uint32_t unit = 0; unit < sweep->pull->units; unit++) {
        change += sweep->unit_sums[unit].change;
        sweep->lost += sweep->unit_sums[unit].lost;
    }
    return change;
}
