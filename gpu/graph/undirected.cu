#include "gpu/graph/undirected.cuh"

#include "gpu/memory/index.cuh"

static __global__ void list_arcs(struct numbered_arcs arcs, const uint32_t *place_of,
                                 struct edge *edges)
{
    uint64_t arc = thread_index();
    if (arc >= arcs.graph.arcs)
        return;
    struct edge ends = arc_at(arcs, arc);
    edges[arc] = place_of ? edge{place_of[ends.source], place_of[ends.target]} : ends;
}

/* An undirected graph's arcs already go both ways. */
static struct raw_edges arcs_as_edges(const struct adjacency &graph, const struct edge *edges)
{
    return {edges, graph.arcs, graph.vertices, !graph.directed};
}

struct csr undirected_build(struct gpu_stream *stream, const struct adjacency &graph,
                            const uint32_t *place_of, struct arrays *kept)
{
    struct arrays scratch = {};
    struct edge *edges = arrays_add<struct edge>(stream, &scratch, graph.arcs);
    launch_each(stream, list_arcs, graph.arcs, number_arcs(stream, graph, &scratch), place_of,
                edges);
    struct csr lists = csr_from_edges(stream, arcs_as_edges(graph, edges), kept);
    arrays_free(stream, &scratch);
    return lists;
}

uint64_t undirected_build_bytes(const struct tuning *tuning, const struct graph *graph)
{
    return numbering_bytes(lists_of(graph)) +
           csr_from_edges_bytes(tuning, arcs_as_edges(lists_of(graph), NULL));
}

static const struct index_type undirected_index_type = {"undirected"};

static void free_index(struct engine *engine, struct index *index)
{
    version_free((struct gpu_engine *)engine, (struct gpu_version *)index);
}

/* With a NULL `version`, it builds the index if the graph has none. */
bool undirected_adopt(struct gpu_stream *stream, struct graph *graph, struct gpu_version *version)
{
    stream_index(stream, graph, &undirected_index_type, 0, [&] {
        struct gpu_version *taken = version;
        version = NULL;
        if (!taken) {
            struct arrays base = {};
            struct csr csr = undirected_build(stream, lists_of(graph), NULL, &base);
            taken = version_found(stream, adjacency_of(csr, false), &base);
        }
        if (taken)
            taken->as_index = {version_bytes(taken), free_index};
        return (struct index *)taken;
    });
    version_free(stream->engine, version);
    return !stream->failed;
}

struct gpu_version *undirected_peek(const struct graph *graph)
{
    if (!graph->directed)
        return ((const struct gpu_graph *)graph)->version;
    return (struct gpu_version *)indexes_peek(&graph->indexes, &undirected_index_type, 0);
}

struct gpu_version *undirected_get(struct gpu_stream *stream, struct graph *graph)
{
    return !graph->directed || undirected_adopt(stream, graph, NULL) ? undirected_peek(graph)
                                                                     : NULL;
}

uint64_t undirected_get_bytes(const struct tuning *tuning, const struct graph *graph)
{
    return !graph->directed || undirected_peek(graph) ? 0 : undirected_build_bytes(tuning, graph);
}
