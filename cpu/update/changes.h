/* What a batch really changes in one adjacency: each arc that is in only the old or only the new
 * version, once, in order. */
#pragma once

#include "cpu/graph/adjacency.h"
#include "cpu/runtime/index.h"

struct changes {
    struct span sources; /* The vertices whose lists change. */
    uint64_t *starts;    /* [sources.length + 1] */
    uint32_t *targets;
    bool *is_insert;

    /* Arcs, counted as in struct update_job. */
    uint64_t deleted, inserted;
};

static inline uint64_t changes_count(const struct changes *changes)
{
    return changes->starts[changes->sources.length];
}

static inline struct span changed_targets_at(const struct changes *changes, uint32_t index)
{
    uint64_t start = changes->starts[index];
    return (struct span){changes->targets + start, changes->starts[index + 1] - start};
}

static inline struct span changed_targets_of(const struct changes *changes, uint32_t source)
{
    uint32_t index = span_count_below(changes->sources, source);
    bool is_changed = index < changes->sources.length && changes->sources.ids[index] == source;
    return is_changed ? changed_targets_at(changes, index) : (struct span){changes->targets, 0};
}

/* Of finding the changes among so many arcs, which is twice the edges where direction is ignored.
 */
struct index_cost changes_cost(const struct cpu_tuning *tuning, uint64_t arcs, uint32_t vertices);

/* Both add the result's arrays to `kept`, on failure too. */
bool changes_of_batch(struct call *call, struct arrays *kept, const struct adjacency *lists,
                      bool directed, const struct update_job *job, struct changes *changes);
/* What `of_directed`, the changes to `directed`, come to in its undirected index. */
bool changes_without_direction(struct call *call, struct arrays *kept,
                               const struct adjacency *directed, const struct changes *of_directed,
                               const struct adjacency *undirected, struct changes *changes);
