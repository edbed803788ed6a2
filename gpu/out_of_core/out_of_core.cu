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

static struct edge_source source_of(const struct out_of_core_build *build)
{
    return build->edges ? source_of_list(build->edges) : source_of_generator(build->generator);
}

static uint64_t build_bytes(struct engine *engine, const struct out_of_core_build *build)
{
    return image_build_bytes(&((struct gpu_engine *)engine)->tuning, source_of(build),
                             build->working_bytes);
}

static struct graph_image *build_image(struct stream *stream, struct out_of_core_build *build,
                                       struct error *err)
{
    return image_build(stream_begin(stream, err), source_of(build), build);
}

const struct out_of_core_ops gpu_out_of_core_ops = {resident_bytes, build_bytes, build_image};
