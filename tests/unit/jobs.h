/* Each job's calls with its own types, over the one interface of runtime/job.h. */
#pragma once

#include "jobs/match/match.h"
#include "jobs/pagerank/pagerank.h"
#include "jobs/rank_list/rank_list.h"
#include "jobs/rank_tree/rank_tree.h"
#include "jobs/sort/sort.h"
#include "jobs/table.h"
#include "jobs/triangles/triangles.h"

#include <stdlib.h>
#include <string.h>

static inline struct job_args args_of(enum job_id job, const struct graph *graph, const void *query)
{
    return (struct job_args){job, (struct graph *)graph, (void *)query,
                             .needs_resident_graph =
                                 job == JOB_triangles &&
                                 ((const struct triangle_query *)query)->per != PER_GRAPH};
}

/* The *_in_blocks calls are for an out-of-core graph on an engine that is not wrapped for those. */
#define SLICED_JOB(name, query_type, run_type)                                                     \
    static inline uint64_t name##_bytes(struct engine *engine, struct graph *graph,                \
                                        const struct query_type *query)                            \
    {                                                                                              \
        struct job_args args = args_of(JOB_##name, graph, query);                                  \
        return job_bytes(engine, &args);                                                           \
    }                                                                                              \
    static inline struct run_type *name##_prepare(struct stream *stream, struct graph *graph,      \
                                                  const struct query_type *query,                  \
                                                  struct error *err)                               \
    {                                                                                              \
        struct job_args args = args_of(JOB_##name, graph, query);                                  \
        return (struct run_type *)job_open(stream, &args, err);                                    \
    }                                                                                              \
    static inline uint64_t name##_bytes_in_blocks(struct engine *engine, struct graph *graph,      \
                                                  const struct query_type *query)                  \
    {                                                                                              \
        return job_bytes(                                                                          \
            engine, &(struct job_args){JOB_##name, graph, (void *)query, .is_out_of_core = true}); \
    }                                                                                              \
    static inline struct run_type *name##_prepare_in_blocks(                                       \
        struct stream *stream, struct graph *graph, const struct query_type *query,                \
        struct error *err)                                                                         \
    {                                                                                              \
        struct job_args args = {JOB_##name, graph, (void *)query, .is_out_of_core = true};         \
        return (struct run_type *)job_open(stream, &args, err);                                    \
    }                                                                                              \
    static inline void name##_free(struct stream *stream, struct run_type *run)                    \
    {                                                                                              \
        run_close(stream, &run->base);                                                             \
    }

SLICED_JOB(triangles, triangle_query, triangle_run)
SLICED_JOB(match, match_query, match_run)
SLICED_JOB(pagerank, pagerank_query, pagerank_run)

static inline uint64_t bytes_of_job(struct engine *engine, enum job_id job,
                                    const struct graph *graph, const void *query)
{
    struct job_args args = args_of(job, graph, query);
    return job_bytes(engine, &args);
}

/* For a job that is one call. */
static inline bool compute_job(struct stream *stream, enum job_id job, const struct graph *graph,
                               void *query, struct error *err)
{
    struct job_args args = args_of(job, graph, query);
    struct run *run = job_open(stream, &args, err);
    run_close(stream, run);
    return run;
}

/* One slice of the units from `*next` to `end`, which advances `*next`. */
static inline bool triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                                 uint64_t end, struct error *err)
{
    run->first = run->next = *next;
    run->end = end;
    bool ok = run->base.impl->step(stream, &run->base, NULL, err);
    *next = run->next;
    return ok;
}

struct triangle_rows {
    uint64_t first, count;
    uint32_t *vertices;
    uint64_t *vertex_triangles;
    double *clustering;
    uint32_t *sources, *targets, *edge_triangles;
};

static inline bool triangles_rows(struct stream *stream, struct triangle_run *run,
                                  struct triangle_rows *rows, struct error *err)
{
    struct chunk of_vertices = {
        rows->first, rows->count,
        .columns = {{rows->vertices}, {rows->vertex_triangles}, {rows->clustering}}};
    struct chunk of_edges = {rows->first, rows->count,
                             .columns = {{rows->sources}, {rows->targets}, {rows->edge_triangles}}};
    return !rows->count ||
           run->base.impl->rows(stream, &run->base,
                                run->query.per == PER_VERTEX ? &of_vertices : &of_edges, err);
}

static inline bool triangles_merge(struct stream *stream, struct triangle_run *run,
                                   struct error *err)
{
    return run->base.impl->merge(stream, &run->base, err);
}

static inline bool pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err)
{
    return run->base.impl->step(stream, &run->base, NULL, err);
}

struct pagerank_rows {
    uint64_t first, count;
    uint32_t *vertices;
    double *scores;
};

static inline bool pagerank_rows(struct stream *stream, struct pagerank_run *run,
                                 struct pagerank_rows *rows, struct error *err)
{
    struct chunk chunk = {rows->first, rows->count, .columns = {{rows->vertices}, {rows->scores}}};
    return !rows->count || run->base.impl->rows(stream, &run->base, &chunk, err);
}

/* Row by row, as the oracles have them. */
struct match_rows {
    uint32_t *vertices; /* [capacity * width] */
    uint64_t count, capacity;
    int width;
};

static inline bool match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                             struct error *err)
{
    if (!rows)
        return run->base.impl->step(stream, &run->base, NULL, err);
    struct budget unlimited = {.limit = UINT64_MAX};
    struct chunk chunk = {.count = rows->count};
    bool ok = chunk_open(&chunk, NULL, (size_t)rows->width, rows->capacity, &unlimited, err) &&
              run->base.impl->step(stream, &run->base, &chunk, err);
    for (; ok && rows->count < chunk.count; rows->count++)
        for (int i = 0; i < rows->width; i++)
            rows->vertices[rows->count * (uint64_t)rows->width + (uint64_t)i] =
                ((uint32_t *)chunk.columns[i].values)[rows->count];
    chunk_close(&chunk);
    return ok;
}

static inline bool match_take(struct stream *stream, struct match_run *run,
                              const struct job_piece *piece, struct error *err)
{
    return run->base.impl->take(stream, &run->base, piece, err);
}

static inline bool match_split(struct stream *stream, struct match_run *run,
                               struct job_piece *piece, struct error *err)
{
    return run->base.impl->split(stream, &run->base, piece, err);
}
