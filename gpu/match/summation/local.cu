#include "gpu/match/summation/local.cuh"

#include "gpu/copies.cuh"
#include "gpu/sort/primitives.cuh"

static __device__ uint32_t degree_if_known(const struct ordered_csr &csr, uint32_t vertex)
{
    return csr.offsets ? degree_of(csr, vertex) : 0;
}

static __global__ void sum_edges(struct dag dag, struct ordered_csr csr, const uint32_t *triangles,
                                 int sum, struct wide_sum *total)
{
    uint128_t terms = 0;
    for (uint64_t edge = thread_index(); edge < dag.edges; edge += gridDim.x * blockDim.x)
        terms += summation_edge_term(sum, degree_if_known(csr, dag.sources[edge]),
                                     degree_if_known(csr, dag.targets[edge]),
                                     triangles ? triangles[edge] : 0);
    wide_add(total, terms);
}

/* Either array may be NULL. `sides` gets two for each triangle at the vertex. */
static __global__ void gather_at_vertices(struct dag dag, struct ordered_csr csr,
                                          const uint32_t *triangles, uint64_t *sides,
                                          uint64_t *onward)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t ends[] = {dag.sources[edge], dag.targets[edge]};
    for (int i = 0; i < 2; i++) {
        if (sides && triangles[edge])
            atomic_add(&sides[ends[i]], triangles[edge]);
        if (onward)
            atomic_add(&onward[ends[i]], degree_of(csr, ends[1 - i]) - 1);
    }
}

static __global__ void sum_vertices(struct ordered_csr csr, const uint64_t *sides,
                                    const uint64_t *onward, int sum, struct wide_sum *total)
{
    uint128_t terms = 0;
    for (uint64_t v = thread_index(); v < csr.vertices; v += gridDim.x * blockDim.x)
        terms += summation_vertex_term(sum, degree_of(csr, (uint32_t)v), sides ? sides[v] / 2 : 0,
                                       onward ? onward[v] : 0);
    wide_add(total, terms);
}

void local_sums(struct gpu_stream *stream, struct pass *pass)
{
    const struct dag &dag = pass->dag;
    uint32_t wanted = pass->query.sums & ~(1U << SUM_EDGE_TRIANGLES);
    struct wide_sum *total = arrays_add_zeroed<struct wide_sum>(stream, &pass->arrays, 1);
    uint64_t *sides = NULL, *onward = NULL;
    if (wanted & NEEDS_VERTEX_TRIANGLES)
        sides = arrays_add_zeroed<uint64_t>(stream, &pass->arrays, dag.vertices);
    if (wanted & NEEDS_ONWARD)
        onward = arrays_add_zeroed<uint64_t>(stream, &pass->arrays, dag.vertices);
    if (sides || onward)
        launch_each(stream, gather_at_vertices, dag.edges, dag, pass->csr, pass->edge_triangles,
                    sides, onward);
    for (int sum = 0; sum < FIRST_KERNEL_SUM; sum++) {
        if (!(wanted >> sum & 1))
            continue;
        if (sum < FIRST_VERTEX_SUM)
            launch_strided(stream, sum_edges, dag.edges, dag, pass->csr, pass->edge_triangles, sum,
                           total);
        else
            launch_strided(stream, sum_vertices, dag.vertices, pass->csr, sides, onward, sum,
                           total);
        wide_collect(stream, total, &pass->sums[sum]);
    }
}

/* Counts how often each value occurs: the triangles at an edge, or else the degree of a vertex.
 * Small values are so common that they are counted in shared memory first. */
static __global__ void tally_values(struct ordered_csr csr, const uint32_t *triangles,
                                    uint64_t items, uint64_t *tally)
{
    __shared__ uint32_t common[BLOCK_THREADS];
    common[threadIdx.x] = 0;
    __syncthreads();
    for (uint64_t i = thread_index(); i < items; i += gridDim.x * blockDim.x) {
        uint32_t value = triangles ? triangles[i] : degree_of(csr, (uint32_t)i);
        if (value < BLOCK_THREADS)
            atomicAdd(&common[value], 1U);
        else
            atomic_add(&tally[value], 1);
    }
    __syncthreads();
    if (common[threadIdx.x])
        atomic_add(&tally[threadIdx.x], common[threadIdx.x]);
}

static __global__ void list_values(const uint64_t *tally, uint32_t values, uint64_t *listed)
{
    uint64_t value = thread_index();
    if (value < values)
        listed[value] = tally[value] ? value : ABSENT;
}

static __global__ void gather_times(const uint64_t *tally, const uint64_t *values, uint64_t count,
                                    uint64_t *times)
{
    uint64_t i = thread_index();
    if (i < count)
        times[i] = tally[values[i]];
}

/* Few values occur, so the host does the long arithmetic. Each is below the number of vertices. */
void local_choices(struct gpu_stream *stream, struct pass *pass)
{
    uint32_t range = pass->dag.vertices;
    bool of_edges = pass->sum == SUM_BOOKS;
    uint64_t items = of_edges ? pass->dag.edges : range;
    uint64_t *tally = arrays_add_zeroed<uint64_t>(stream, &pass->arrays, range);
    uint64_t *values = arrays_add<uint64_t>(stream, &pass->arrays, range);
    uint64_t *spare = arrays_add<uint64_t>(stream, &pass->arrays, range);
    launch_strided(stream, tally_values, items, pass->csr, of_edges ? pass->edge_triangles : NULL,
                   items, tally);
    launch_each(stream, list_values, range, tally, range, spare);
    uint64_t count = drop_absent(stream, spare, range, values);
    launch_each(stream, gather_times, count, tally, values, count, spare);

    enum { PIECE = 1024 };
    for (uint64_t first = 0; first < count && !stream->failed; first += PIECE) {
        uint64_t value[PIECE], times[PIECE], length = smaller<uint64_t>(count - first, PIECE);
        stream_download(stream, value, values + first, length * sizeof *value);
        stream_download(stream, times, spare + first, length * sizeof *times);
        for (uint64_t i = 0; i < length && !stream->failed; i++)
            count_add_choices(&pass->sums[pass->sum], times[i], (uint32_t)value[i],
                              pass->query.size);
    }
}

uint64_t local_bytes(const struct graph *graph)
{
    return 3 * (uint64_t)graph->vertices * sizeof(uint64_t) +
           primitive_scratch_bytes(graph->vertices);
}
