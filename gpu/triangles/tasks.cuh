/* Sorts the visits of a plan (plan.cuh) and cuts them into tasks.
 *
 * Each packed list is streamed once for every heavy vertex in it. For that to come from the L2
 * cache, the lists are cut into tiles, and all the hubs visit one tile before any goes on to the
 * next. Other middle vertices have too few visits to pay for marking their list once a tile. */
#pragma once

#include "gpu/sort/cub.cuh"
#include "gpu/triangles/pack.cuh"

/* One block's turn: some of the visits to one middle vertex. */
struct alignas(16) bitmap_task {
    uint64_t first_visit;
    uint64_t list_start; /* Of the middle vertex, in the dag's targets. */
    uint32_t visits;
    uint32_t middle;
    uint32_t list_length;
    uint16_t head_length; /* How many of the list are below head_limit. */
    uint16_t lanes_log2;  /* For each visit. */
};

/* Visits sort by a key: tile * hubs + middle for a hub, and after all those, by middle. */
struct visit_keys {
    uint64_t tile_chunks;
    uint32_t hubs;
    uint32_t untiled; /* Added to a middle vertex that is no hub. */
    uint32_t none;    /* For an edge that needs no visit: the last key. */
};

/* `most_hubs` is at least 1 and at most head_limit. */
struct visit_keys choose_keys(const struct tuning *tuning, const struct dag *dag, uint64_t chunks,
                              uint64_t most_hubs);

static inline __device__ uint32_t visit_key(struct visit_keys scheme, uint64_t first_chunk,
                                            uint32_t middle)
{
    uint32_t tile = (uint32_t)(first_chunk / scheme.tile_chunks);
    return middle + (middle < scheme.hubs ? tile * scheme.hubs : scheme.untiled);
}

struct sorted_visits {
    struct visit_keys scheme;
    const uint32_t *keys;
    const uint64_t *cost_before; /* [count + 1] */
    uint64_t count;
};

/* Sets the keys and the count in `sorted`, and moves so many visits from `scratch` to `kept`. */
void sort_visits(struct gpu_stream *stream, uint64_t edges, double_array<uint32_t> *keys,
                 double_array<uint64_t> *visits, struct sorted_visits *sorted,
                 struct arrays *scratch, struct arrays *kept);

uint64_t task_bound(const struct tuning *tuning, uint64_t vertices, uint64_t visits);

/* `costs` has each visit's, in chunks and with the overhead, and one more; it is overwritten.
 * `flags` is room for a byte a visit. Adds the `count` tasks to `kept`. */
const struct bitmap_task *cut_tasks(struct gpu_stream *stream, const struct dag *dag,
                                    uint32_t head_limit, struct sorted_visits sorted,
                                    uint64_t *costs, uint8_t *flags, uint64_t *count,
                                    struct arrays *kept);
