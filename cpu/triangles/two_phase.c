#include "cpu/triangles/two_phase.h"

#include "cpu/sort/counting_sort.h"

#include <string.h>

struct binning {
    const struct csr *csr;
    uint32_t search_ratio;
    struct bins *bins;
};

uint64_t two_phase_bytes(const struct cpu_tuning *tuning, uint64_t edges)
{
    return array_bytes(edges, sizeof(struct binned_edge)) +
           counting_sort_bytes(tuning, edges, BIN_COUNT);
}

static void scatter_by_method(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                              bool placing)
{
    const struct binning *binning = context;
    struct dag_edge edge;
    for (struct edge_walk walk = walk_edges(binning->csr, begin, end); walk_next(&walk, &edge);) {
        enum method method = best_method(binning->search_ratio, &edge);
        if (method == METHOD_NONE)
            continue;
        uint64_t slot = cursors[method]++;
        if (placing)
            binning->bins->edges[slot] = (struct binned_edge){edge.source, edge.before.length};
    }
}

bool two_phase_sort(struct call *call, struct arrays *kept, const struct csr *csr,
                    uint32_t search_ratio, struct bins *bins)
{
    struct arrays scratch = {0};
    struct binning binning = {csr, search_ratio, bins};
    struct counting_sort by_method = {scatter_by_method, &binning, csr->arcs, .item_steps = 1,
                                      .buckets = BIN_COUNT};
    if (counting_sort_count(call, &scratch, &by_method)) {
        memcpy(bins->starts, by_method.starts, sizeof bins->starts);
        bins->edges = arrays_add(call, kept, bins->starts[BIN_COUNT], sizeof *bins->edges);
        counting_sort_place(call, &by_method);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}

static uint32_t target_of(const struct csr *csr, struct binned_edge edge)
{
    return csr->targets[csr->offsets[edge.source] + edge.position];
}

void two_phase_count(struct counter *counter, const struct bins *bins, uint64_t begin, uint64_t end)
{
    const struct csr *csr = counter->csr;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        uint64_t stop = smaller(end, bins->starts[bin + 1]);
        for (uint64_t i = larger(begin, bins->starts[bin]); i < stop; i++) {
            const struct binned_edge *at = &bins->edges[i];
            if (i + 2 * PREFETCH_EDGES < bins->starts[BIN_COUNT]) {
                __builtin_prefetch(csr->offsets + target_of(csr, at[2 * PREFETCH_EDGES]));
                __builtin_prefetch(list_of(csr, target_of(csr, at[PREFETCH_EDGES])).ids);
            }
            struct dag_edge edge = edge_at(csr, at->source, at->position);
            count_by_method(counter, &edge, (enum method)bin);
        }
    }
}
