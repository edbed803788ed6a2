/* Peers add 32-bit items and drop the carries, so a vertex's count travels as digits that leave
 * room for them. */
#include "cpu/triangles/merge.h"

enum {
    DIGIT_BITS = 16, /* The other half of an item holds the carries of 65,536 ranks. */
    DIGITS = 3,      /* A vertex has fewer triangles than the graph has edges. */
    /* Under a megabyte of digits, beside which the latency of a call is small. */
    BATCH_VERTICES = 1 << 16,
};

static uint64_t batch_digits(uint32_t vertices)
{
    return DIGITS * smaller(vertices, BATCH_VERTICES);
}

uint64_t merge_bytes(uint32_t vertices)
{
    return array_bytes(batch_digits(vertices), sizeof(uint32_t));
}

static bool merge_batch(struct peers *peers, uint64_t *totals, uint64_t count, uint32_t *digits,
                        struct error *err)
{
    for (uint64_t i = 0; i < count; i++)
        for (int place = 0; place < DIGITS; place++)
            digits[i * DIGITS + place] = totals[i] >> place * DIGIT_BITS & ((1 << DIGIT_BITS) - 1);
    if (!peers->add_up(peers, digits, count * DIGITS, err))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        totals[i] = 0;
        for (int place = 0; place < DIGITS; place++)
            totals[i] += (uint64_t)digits[i * DIGITS + place] << place * DIGIT_BITS;
    }
    return true;
}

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
        call->failed =
            !merge_batch(peers, totals.per_vertex + first,
                         smaller(csr->vertices - first, BATCH_VERTICES), digits, call->err);
    arrays_free(call, &scratch);
    return !call->failed;
}
