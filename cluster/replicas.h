/* A rank's copies of the cluster's graphs, under the numbers that rank 0 gave them. Any thread. */
#pragma once

#include "graph/model.h"

#include <sys/queue.h>

struct replica {
    LIST_ENTRY(replica) link;
    uint64_t number;
    struct graph *graph;
    uint64_t indexes_serial; /* Not on rank 0. See cluster/leader/remote_indexes.h. */
};

struct replicas {
    pthread_mutex_t lock;
    LIST_HEAD(, replica) list;
};

/* Frees `graph` on failure. If that is NULL, fails and leaves `err` alone. */
bool replicas_add(struct replicas *replicas, struct engine *engine, uint64_t number,
                  struct graph *graph, struct error *err);
/* With its graph. Does nothing if there is no such number. */
void replicas_free(struct replicas *replicas, struct engine *engine, uint64_t number);
uint64_t replicas_number_of(struct replicas *replicas, const struct graph *graph);

/* The graph, for a job that uses the indexes of `serial`. Those of an earlier one are freed now. */
struct graph *replicas_use(struct replicas *replicas, struct engine *engine, uint64_t number,
                           uint64_t serial);
/* Does nothing if the graph has gone, or has newer indexes. */
void replicas_drop_indexes(struct replicas *replicas, struct engine *engine, uint64_t number,
                           uint64_t serial);
