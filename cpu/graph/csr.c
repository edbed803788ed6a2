#include "cpu/graph/csr.h"

#include "cpu/sort/offsets.h"

uint64_t csr_bytes(uint32_t vertices, uint64_t arcs)
{
    return array_bytes((uint64_t)vertices + 1, sizeof(uint64_t)) +
           array_bytes(arcs, sizeof(uint32_t));
}

bool csr_add_offsets(struct call *call, struct arrays *arrays, struct csr *csr, uint32_t vertices)
{
    *csr = (struct csr){.vertices = vertices};
    csr->offsets = arrays_add(call, arrays, (uint64_t)vertices + 1, sizeof(uint64_t));
    return !call->failed;
}

bool csr_add_targets(struct call *call, struct arrays *arrays, struct csr *csr)
{
    if (!offsets_from_lengths(call, csr->offsets, csr->vertices, &csr->longest))
        return false;
    csr->arcs = csr->offsets[csr->vertices];
    csr->targets = arrays_add(call, arrays, csr->arcs, sizeof(uint32_t));
    return !call->failed;
}
