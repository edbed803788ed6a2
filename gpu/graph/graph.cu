#include "gpu/graph/graph.cuh"

#include <stdlib.h>

struct graph *graph_of_version(struct gpu_stream *stream, struct gpu_version *version)
{
    struct gpu_graph *graph = NULL;
    if (stream_end(stream) && version && !(graph = (struct gpu_graph *)calloc(1, sizeof *graph)))
        error_no_host_memory(stream->err);
    if (!graph) {
        version_free(stream->engine, version);
        return NULL;
    }
    const struct adjacency *lists = &version->lists;
    graph->version = version;
    graph->base.vertices = lists->vertices;
    graph->base.edges = lists->directed ? lists->arcs : lists->arcs / 2;
    graph->base.directed = lists->directed;
    graph->base.bytes = version_bytes(version);
    indexes_init(&graph->base.indexes);
    return &graph->base;
}

void gpu_graph_free(struct engine *engine, struct graph *graph)
{
    indexes_destroy(&graph->indexes, engine);
    version_free((struct gpu_engine *)engine, ((struct gpu_graph *)graph)->version);
    free(graph);
}
