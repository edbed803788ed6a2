#include "gpu/out_of_core/out_of_core.cuh"

#include "gpu/graph/graph.cuh"
#include "gpu/out_of_core/build/build.cuh"
#include "gpu/pagerank/out_of_core/pagerank.cuh"
#include "gpu/triangles/out_of_core/triangles.cuh"

static uint64_t resident_bytes(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, const void *job)
{
    struct gpu_version version = {};
    version.lists = adjacency_of({NULL, NULL, image->arcs, image->vertices}, image->directed);
    struct gpu_graph stand_in = {graph_of_sizes(image), &version};
    return cost(engine, &stand_in.base, job);
}

const struct out_of_core_ops gpu_out_of_core_ops = {
    .resident_bytes = resident_bytes,
    .build_bytes = gpu_out_of_core_build_bytes,
    .build = gpu_out_of_core_build,
    .triangles_bytes = gpu_out_of_core_triangles_bytes,
    .triangles_prepare = gpu_out_of_core_triangles_prepare,
    .triangles_run = gpu_out_of_core_triangles_run,
    .triangles_free = gpu_out_of_core_triangles_free,
    .pagerank_bytes = gpu_out_of_core_pagerank_bytes,
    .pagerank_prepare = gpu_out_of_core_pagerank_prepare,
    .pagerank_run = gpu_out_of_core_pagerank_run,
    .pagerank_rows = gpu_out_of_core_pagerank_rows,
    .pagerank_free = gpu_out_of_core_pagerank_free,
};
