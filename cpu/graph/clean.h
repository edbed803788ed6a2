/* Turns loose edges into a CSR without loops or repeats. */
#pragma once

#include "cpu/graph/csr.h"

struct cleaned {
    struct csr csr; /* An undirected edge is in the lists of both its ends. */
    uint64_t edges, loops, repeats;
};

/* The peak, result included. Reads the sizes in `edges`, not the blocks. */
uint64_t clean_edges_bytes(const struct cpu_tuning *tuning, const struct edge_list *edges);

/* Adds the result's arrays to `kept`, on failure too. */
bool clean_edges(struct call *call, struct arrays *kept, const struct edge_list *edges,
                 struct cleaned *cleaned);
