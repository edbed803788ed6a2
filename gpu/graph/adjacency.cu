#include "gpu/graph/adjacency.cuh"

#include "gpu/sort/primitives.cuh"

uint64_t csr_bytes(uint32_t vertices, uint64_t arcs)
{
    return ((uint64_t)vertices + 1) * sizeof(uint64_t) + arcs * sizeof(uint32_t);
}

static __global__ void measure_lists(struct adjacency graph, uint64_t *lengths)
{
    uint64_t vertex = thread_index();
    if (vertex <= graph.vertices)
        lengths[vertex] = neighbours_if_any(graph, (uint32_t)vertex).length;
}

struct numbered_arcs number_arcs(struct gpu_stream *stream, const struct adjacency &graph,
                                 struct arrays *scratch)
{
    if (!graph.pages)
        return {graph, graph.base.offsets};
    uint64_t rows = (uint64_t)graph.vertices + 1;
    uint64_t *offsets = arrays_add<uint64_t>(stream, scratch, rows);
    launch_each(stream, measure_lists, rows, graph, offsets);
    exclusive_sum(stream, offsets, rows);
    return {graph, offsets};
}

uint64_t numbering_bytes(const struct adjacency &graph)
{
    return graph.pages ? csr_bytes(graph.vertices, 0) + primitive_scratch_bytes(graph.vertices) : 0;
}
