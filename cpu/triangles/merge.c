#include "cpu/triangles/merge.h"

#include "runtime/wide_sum.h"

/* Under a megabyte of digits, beside which the latency of a call is small. */
enum { BATCH_VERTICES = 1 << 16 };

static uint64_t batch_digits(uint32_t vertices)
{
    return WIDE_SUM_DIGITS * smaller(vertices, BATCH_VERTICES);
}

uint64_t merge_bytes(uint32_t vertices)
{
    return array_bytes(batch_digits(vertices), sizeof(uint32_t));
}

/* A vertex has fewer triangles than the graph has edges, so a wide sum holds them. */
bool merge_totals(struct call *call, struct peers *peers, const struct csr *csr,
                  struct totals totals)
{
    if (totals.per_edge)
        return call_continues(call) && peers->add_up(peers, totals.per_edge, csr->arcs, call->err);
    if (!totals.per_vertex)
        return call_continues(call);
    struct arrays scratch = {0};
    uint32_t *digits = arrays_add(call, &scratch, batch_digits(csr->vertices), sizeof *digits);
    for (uint64_t first = 0; first < csr->vertices && call_continues(call); first += BATCH_VERTICES)
        call->failed = !wide_sum(peers, totals.per_vertex + first,
                                 smaller(csr->vertices - first, BATCH_VERTICES), digits, call->err);
    arrays_free(call, &scratch);
    return !call->failed;
}
