#include "gpu/out_of_core/out_of_core.cuh"

#include "gpu/graph/graph.cuh"
#include "gpu/out_of_core/build/build.cuh"

static uint64_t resident_bytes(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, struct job_args args)
{
    struct gpu_version version = {};
    version.lists = adjacency_of({NULL, NULL, image->arcs, image->vertices}, image->directed);
    struct gpu_graph stand_in = {graph_of_sizes(image), &version};
    args.graph = &stand_in.base;
    return cost(engine, &args);
}

const struct out_of_core_ops gpu_out_of_core_ops = {
    .resident_bytes = resident_bytes,
    .build_bytes = gpu_out_of_core_build_bytes,
    .build = gpu_out_of_core_build,
};
