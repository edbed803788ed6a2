/* A piece of a count is a range of its units. */
#include "jobs/triangles/triangles.h"

#include "jobs/distribution.h"

#include <string.h>

/* In a piece's detail, once it has been split. */
struct unit_range {
    uint64_t first, end;
};

static void update_progress(struct triangle_run *run)
{
    run->base.finished = run->next == run->end;
    run->base.progress =
        run->base.finished ? 1 : (double)(run->next - run->first) / (double)(run->end - run->first);
}

struct run *triangles_opened(struct triangle_run *run)
{
    if (!run)
        return NULL;
    run->end = run->query.is_distributed ? 0 : run->units;
    update_progress(run);
    return &run->base;
}

bool triangles_step(struct stream *stream, struct run *base, struct chunk *rows, struct error *err)
{
    (void)rows;
    struct triangle_run *run = (struct triangle_run *)base;
    bool ok = run->count(stream, run, &run->next, run->end, err);
    update_progress(run);
    return ok;
}

static uint64_t first_unit_of(const struct triangle_run *run, uint32_t part, uint32_t parts)
{
    return (uint64_t)((unsigned __int128)run->units * part / parts);
}

bool triangles_take(struct stream *stream, struct run *base, const struct job_piece *piece,
                    struct error *err)
{
    (void)stream, (void)err;
    struct triangle_run *run = (struct triangle_run *)base;
    struct unit_range range;
    memcpy(&range, piece->detail, sizeof range);
    run->first = run->next =
        range.end ? range.first : first_unit_of(run, piece->part, piece->parts);
    run->end = range.end ? range.end : first_unit_of(run, piece->part + 1, piece->parts);
    update_progress(run);
    return true;
}

bool triangles_split(struct stream *stream, struct run *base, struct job_piece *piece,
                     struct error *err)
{
    (void)stream, (void)err;
    struct triangle_run *run = (struct triangle_run *)base;
    struct unit_range given = {run->end - (run->end - run->next) / 2, run->end};
    *piece = (struct job_piece){.parts = given.first < given.end};
    memcpy(piece->detail, &given, sizeof given);
    run->end = given.first;
    update_progress(run);
    return true;
}

static void copy(void *to, const void *query, struct partition partition)
{
    (void)partition;
    struct triangle_query *distributed = memcpy(to, query, sizeof *distributed);
    distributed->is_distributed = true;
}

static void ship(void *query, const struct graph *graph, struct shipper *shipper)
{
    (void)graph;
    if (shipper->partition.rank) /* Only rank 0 makes rows. */
        ((struct triangle_query *)query)->places = (struct id_places){0};
}

static void add(struct run *total, const struct run *part)
{
    ((struct triangle_run *)total)->triangles += ((const struct triangle_run *)part)->triangles;
}

const struct job_distribution triangles_distribution = {sizeof(struct triangle_query), copy, ship,
                                                        sizeof(struct triangle_run), add};
