#include "gpu/match/triads/visits.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/triangles/light.cuh"

extern "C" {
#include "query/roles.h"
}

/* Only this fraction of the marked vertices have visits enough to be marked once for each tile. */
enum { TILED_DIVISOR = 8 };

struct packing {
    struct dag dag;
    const uint8_t *arcs;
    uint32_t head_limit;
    uint32_t *head_lengths; /* [vertices]: how many of each list are below head_limit. */
    uint64_t *starts;       /* [vertices + 1], in chunks. */
};

static __device__ uint32_t arcs_of(const struct packing &packing, uint64_t edge)
{
    return packing.arcs ? packing.arcs[edge] : (uint32_t)BOTH_ARCS;
}

static __device__ uint32_t chunks_for(uint32_t items, uint32_t head_length)
{
    uint32_t narrow = smaller(items, head_length);
    return (narrow + NARROW_ITEMS - 1) / NARROW_ITEMS +
           (items - narrow + WIDE_ITEMS - 1) / WIDE_ITEMS;
}

/* No visit reads a list's last heavy vertex, or what follows it. */
static __global__ void measure_lists(struct packing packing)
{
    uint64_t vertex = thread_index();
    if (vertex == packing.dag.vertices)
        packing.starts[vertex] = 0;
    if (vertex >= packing.dag.vertices)
        return;
    struct span list = successors(packing.dag, (uint32_t)vertex);
    uint32_t head_length = count_below(list.ids, list.length, packing.head_limit);
    uint32_t heavy = count_below(list.ids, list.length, packing.dag.heavy);
    packing.head_lengths[vertex] = head_length;
    packing.starts[vertex] = chunks_for(larger(heavy, 1U) - 1, head_length);
}

static __global__ void fill_chunks(struct packing packing, uint64_t count, uint4 *chunks)
{
    uint64_t chunk = thread_index();
    if (chunk >= count)
        return;
    const struct dag &dag = packing.dag;
    uint32_t source = row_of(packing.starts, dag.vertices, chunk);
    uint32_t place = (uint32_t)(chunk - packing.starts[source]);
    uint32_t head_length = packing.head_lengths[source];
    uint32_t narrow_chunks = chunks_for(head_length, head_length);
    bool is_wide = place >= narrow_chunks;
    uint64_t tail = dag.offsets[source] + head_length;
    uint64_t first = is_wide ? tail + (place - narrow_chunks) * WIDE_ITEMS
                             : dag.offsets[source] + place * NARROW_ITEMS;
    uint64_t end = is_wide ? smaller(first + WIDE_ITEMS, dag.offsets[source + 1]) : tail;
    uint32_t items[NARROW_ITEMS] = {}, arcs = is_wide ? WIDE_CHUNK : 0;
#pragma unroll
    for (uint32_t i = 0; i < NARROW_ITEMS; i++) {
        if (first + i < end) {
            items[i] = dag.targets[first + i];
            arcs |= arcs_of(packing, first + i) << arcs_shift(i);
        }
    }
    chunks[chunk] = is_wide ? make_uint4(items[0], items[1], items[2], arcs << 16)
                            : make_uint4(items[0] | items[1] << 16, items[2] | items[3] << 16,
                                         items[4] | items[5] << 16, items[6] | arcs << 16);
}

/* A middle vertex whose list is all head can match nothing in a wide chunk. */
static __device__ uint32_t chunks_to_visit(const struct packing &packing, uint64_t edge)
{
    uint32_t middle = packing.dag.targets[edge], items = before_edge(packing.dag, edge).length;
    uint32_t length = middle < packing.dag.heavy ? successors(packing.dag, middle).length : 0;
    if (!length)
        return 0;
    uint32_t head_length = packing.head_lengths[packing.dag.sources[edge]];
    return chunks_for(length > packing.head_lengths[middle] ? items : smaller(items, head_length),
                      head_length);
}

/* Through the sort, a visit has its source in place of its first chunk. */
static __global__ void list_visits(struct packing packing, struct visit_keys scheme, uint32_t *keys,
                                   struct arc_visit *visits)
{
    uint64_t edge = thread_index();
    if (edge >= packing.dag.edges)
        return;
    uint32_t source = packing.dag.sources[edge], chunks = chunks_to_visit(packing, edge);
    keys[edge] =
        chunks ? visit_key(scheme, packing.starts[source], packing.dag.targets[edge]) : scheme.none;
    visits[edge] = {source, chunks, arcs_of(packing, edge)};
}

static __global__ void finish_visits(const uint64_t *starts, uint64_t count,
                                     struct arc_visit *visits, uint32_t *sources, uint64_t *costs)
{
    uint64_t i = thread_index();
    if (i == count)
        costs[i] = 0;
    if (i >= count)
        return;
    sources[i] = visits[i].first_chunk;
    visits[i].first_chunk = (uint32_t)starts[sources[i]];
    costs[i] = visits[i].chunks + VISIT_OVERHEAD_CHUNKS;
}

/* At worst every item is wide, and each list of two or more ends two chunks early. */
struct index_cost arc_visits_cost(const struct tuning *tuning, const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1, edges = graph->edges + 1;
    uint64_t chunks = edges / WIDE_ITEMS + 2 * smaller(rows, edges / 2);
    uint64_t tasks = task_bound(tuning, graph->vertices, edges);
    return {chunks * sizeof(uint4) + edges * (sizeof(struct arc_visit) + sizeof(uint32_t)) +
                tasks * sizeof(struct bitmap_task) + ARRAYS_SLACK_BYTES,
            (rows + edges) * (sizeof(uint32_t) + sizeof(uint64_t)) + edges * sizeof(uint32_t) +
                tasks * sizeof(uint64_t) + primitive_scratch_bytes(larger(rows, edges))};
}

static void plan_visits(struct gpu_stream *stream, const struct dag *dag, const uint8_t *arcs,
                        struct arc_visits *plan, struct arrays *kept)
{
    struct arrays scratch = {};
    uint64_t rows = (uint64_t)dag->vertices + 1;
    struct packing packing = {*dag, arcs, plan->head_limit,
                              arrays_add<uint32_t>(stream, &scratch, dag->vertices),
                              arrays_add<uint64_t>(stream, &scratch, rows)};
    launch_each(stream, measure_lists, rows, packing);
    uint64_t chunk_count = place_chunks(stream, packing.starts, dag->vertices);
    uint4 *chunks = arrays_add<uint4>(stream, kept, chunk_count);
    launch_each(stream, fill_chunks, chunk_count, packing, chunk_count, chunks);
    plan->chunks = chunks;

    struct sorted_visits sorted = {
        choose_keys(stream->tuning, dag, chunk_count, divide_up(plan->head_limit, TILED_DIVISOR))};
    double_array<uint64_t> visits = double_array_add<uint64_t>(stream, &scratch, dag->edges + 1);
    double_array<uint32_t> keys = double_array_add<uint32_t>(stream, &scratch, dag->edges);
    launch_each(stream, list_visits, dag->edges, packing, sorted.scheme, keys.current,
                (struct arc_visit *)visits.current);
    sort_visits(stream, dag->edges, &keys, &visits, &sorted, &scratch, kept);
    uint32_t *sources = arrays_add<uint32_t>(stream, kept, sorted.count);
    launch_each(stream, finish_visits, sorted.count + 1, packing.starts, sorted.count,
                (struct arc_visit *)visits.current, sources, visits.spare);
    plan->visits = (struct arc_visit *)visits.current;
    plan->sources = sources;
    plan->tasks = cut_tasks(stream, dag, plan->head_limit, sorted, visits.spare,
                            (uint8_t *)keys.spare, &plan->task_count, kept);
    arrays_free(stream, &scratch);
}

struct arc_visits arc_visits_build(struct gpu_stream *stream, const struct dag *dag,
                                   const uint8_t *arcs, struct arrays *kept)
{
    struct arc_visits plan = {};
    plan.head_limit = (uint32_t)smaller<uint64_t>(stream->tuning->head_limit, MARKED_VERTICES);
    if (dag->heavy)
        plan_visits(stream, dag, arcs, &plan, kept);
    plan.light_edges = light_edges_of(stream, dag, kept);
    return plan;
}
