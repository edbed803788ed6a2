/* A batch from start to end. A directed graph's lists without direction, if it has or needs them,
 * go through the same steps after its own. */
#include "gpu/update/update.cuh"

#include "gpu/graph/undirected.cuh"
#include "gpu/update/apply.cuh"
#include "gpu/update/rewrite.cuh"
#include "gpu/update/triangles.cuh"

/* For one set of lists, without the new version. */
static uint64_t working_bytes(uint64_t arcs)
{
    return changes_bytes(arcs) + larger(layout_bytes(arcs), changed_triangles_bytes(arcs));
}

struct update_cost gpu_update_bytes(struct engine *base, struct graph *graph,
                                    const struct update_job *job)
{
    uint64_t edges = job->deletes.count + job->inserts.count;
    uint64_t most_edges = graph->edges + job->inserts.count;
    uint64_t least = working_bytes(2 * edges), folds = fold_bytes(job->vertices, 2 * most_edges);
    if (graph->directed) {
        /* Another job may build the second set before this one starts, so it always has room. */
        least += working_bytes(edges);
        folds += fold_bytes(job->vertices, most_edges);
        if (job->counts_triangles)
            least += undirected_get_bytes(&((struct gpu_engine *)base)->tuning, graph);
    }
    return {least, least + folds};
}

static void record_counts(struct update_job *job, const struct changes &changes, bool directed)
{
    uint64_t arcs_per_edge = directed ? 1 : 2;
    job->inserted = (changes.inserts + changes.renewals) / arcs_per_edge;
    job->deleted = (changes.deletes + changes.renewals) / arcs_per_edge;
}

struct graph *gpu_update(struct stream *base, struct graph *graph, struct update_job *job,
                         struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct allowance allowance = {control_held(base->control), job->allowed_bytes};
    struct gpu_version *old = ((struct gpu_graph *)graph)->version;
    struct gpu_version *old_undirected =
        job->counts_triangles ? undirected_get(stream, graph) : undirected_peek(graph);
    uint64_t held = control_held(base->control);
    bool has_second = graph->directed && old_undirected;
    job->triangles_lost = job->triangles_gained = 0;
    control_report(base->control, "updating", 0, 0);
    stream_hurry(stream, true);

    struct arrays scratch = {};
    struct changes changes = changes_of_batch(stream, old->lists, job, &scratch);
    record_counts(job, changes, graph->directed);
    uint64_t reserve = has_second ? working_bytes(2 * (uint64_t)changes.count) : 0;
    struct gpu_version *next =
        apply_changes(stream, old, changes, job->vertices, &allowance, reserve);
    struct gpu_version *second = NULL;
    if (next && has_second) {
        changes = changes_without_direction(stream, changes, next->lists, old_undirected->lists,
                                            &scratch);
        second = apply_changes(stream, old_undirected, changes, job->vertices, &allowance, 0);
    }
    if (struct gpu_version *undirected = graph->directed ? second : next;
        undirected && old_undirected && job->counts_triangles)
        count_changed_triangles(stream, old_undirected->lists, changes, undirected->lists, job);
    arrays_free(stream, &scratch);
    stream_hurry(stream, false);
    job->needed_bytes = allowance.needed;

    struct graph *updated = graph_of_version(stream, next);
    if (!updated) {
        version_free(stream->engine, second);
        forget_held_since(stream, held);
        return NULL;
    }
    updated->is_updated = true;
    if (!second || undirected_adopt(stream, updated, second))
        return updated;
    gpu_graph_free(base->engine, updated);
    return NULL;
}
