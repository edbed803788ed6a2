/* Ranks lists that come as an array of successors, or as a directed graph of chains. */
#include "gpu/copies.cuh"
#include "gpu/graph/graph.cuh"
#include "gpu/job.cuh"
#include "gpu/rank_list/ranking.cuh"

extern "C" {
#include "jobs/rank_list/rank_list.h"
}

template <class Rank> static void rank_array(struct gpu_stream *stream, struct list_job *job)
{
    struct arrays scratch = {};
    uint32_t *successors = arrays_add<uint32_t>(stream, &scratch, job->count);
    Rank *ranks = arrays_add<Rank>(stream, &scratch, job->count);
    Rank *weights = job->weight_type ? arrays_add<Rank>(stream, &scratch, job->count) : NULL;
    stream_upload(stream, successors, job->successors, job->count * sizeof *successors);
    stream_upload(stream, weights, job->weights, weights ? job->count * sizeof *weights : 0);
    struct list_report report =
        rank_lists<Rank>(stream, {successors, job->count, weights, NULL, ranks});
    job->lists = report.lists;
    fail_on_fault(stream, job->fault = report.fault);
    stream_download(stream, job->ranks, ranks, job->count * sizeof *ranks);
    arrays_free(stream, &scratch);
}

/* A head starts with its own number above its rank, and so hands it down its list. */
static __global__ void follow_arcs(struct adjacency graph, uint32_t *successors, uint64_t *starts,
                                   uint32_t *lowest_fork)
{
    uint64_t vertex = thread_index();
    if (vertex >= graph.vertices)
        return;
    struct span next = neighbours_of(graph, (uint32_t)vertex);
    successors[vertex] = next.length ? next.ids[0] : NO_NODE;
    starts[vertex] = vertex << 32;
    if (next.length > 1 && vertex < *lowest_fork)
        atomicMin(lowest_fork, (uint32_t)vertex);
}

static __global__ void split_halves(const uint64_t *both, uint32_t count, uint32_t *ranks,
                                    uint32_t *heads)
{
    uint64_t i = thread_index();
    if (i < count) {
        ranks[i] = (uint32_t)both[i];
        heads[i] = (uint32_t)(both[i] >> 32);
    }
}

static void rank_chains(struct gpu_stream *stream, const struct graph *graph, struct list_job *job)
{
    uint32_t count = job->count;
    struct arrays scratch = {};
    uint32_t *successors = arrays_add<uint32_t>(stream, &scratch, count);
    uint64_t *starts = arrays_add<uint64_t>(stream, &scratch, count);
    uint64_t *both = arrays_add<uint64_t>(stream, &scratch, count);
    uint32_t *lowest_fork = arrays_add<uint32_t>(stream, &scratch, 1);
    stream_fill(stream, lowest_fork, 0xff, sizeof *lowest_fork);
    launch_each(stream, follow_arcs, count, lists_of(graph), successors, starts, lowest_fork);
    struct list_report report = {0, {FAULT_TWO_SUCCESSORS, stream_read(stream, lowest_fork)}};
    if (report.fault.node == NO_NODE || stream->failed)
        report = rank_lists<uint64_t>(stream, {successors, count, NULL, starts, both});
    job->lists = report.lists;
    fail_on_fault(stream, job->fault = report.fault);

    uint32_t *ranks = successors, *heads = (uint32_t *)starts;
    launch_each(stream, split_halves, count, both, count, ranks, heads);
    stream_download(stream, job->ranks, ranks, count * sizeof *ranks);
    stream_download(stream, job->heads, heads, count * sizeof *heads);
    arrays_free(stream, &scratch);
}

static uint64_t bytes(struct engine *, const struct job_args *args)
{
    const struct list_job *job = (const struct list_job *)args->query;
    bool is_wide = args->graph || job->weight_type != WEIGHTS_NONE;
    uint64_t each = sizeof(uint32_t) + (is_wide ? 2 * sizeof(uint64_t) : sizeof(uint32_t));
    return job->count * each + ARRAYS_SLACK_BYTES +
           ranking_bytes(job->count, is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

static void compute(struct gpu_stream *stream, const struct job_args *args)
{
    struct list_job *job = (struct list_job *)args->query;
    control_report(stream->base.control, "ranking", 0, 0);
    if (args->graph)
        rank_chains(stream, args->graph, job);
    else if (job->weight_type == WEIGHTS_NONE)
        rank_array<uint32_t>(stream, job);
    else if (job->weight_type == WEIGHTS_INTEGER)
        rank_array<uint64_t>(stream, job);
    else
        rank_array<double>(stream, job);
}

extern "C" const struct job_impl gpu_rank_list = {bytes, gpu_compute<compute>};
