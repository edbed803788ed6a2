/* Adds up the totals of a distributed count on rank 0. */
#pragma once

#include "cpu/triangles/counter.h"

/* The scratch of the next function, for totals by vertex. Those by edge need none. */
uint64_t merge_bytes(uint32_t vertices);
/* On every rank together, once the totals are complete. */
bool merge_totals(struct call *call, struct peers *peers, const struct csr *csr,
                  struct totals totals);
