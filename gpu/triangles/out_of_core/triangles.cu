/* Keeps the right blocks on the card for each slice, and fetches the next ones during it. */
#include "gpu/job.cuh"
#include "gpu/slice.cuh"
#include "gpu/triangles/out_of_core/count.cuh"
#include "gpu/triangles/out_of_core/schedule.cuh"

extern "C" {
#include "jobs/table.h"
#include "jobs/triangles/triangles.h"
}

#include <utility>

/* The edge block of a triple, and after it the source block unless they are the same. */
struct stream_slot {
    char *arena;
    uint64_t sources_at;
    uint64_t end_unit; /* Of that triple, or 0 for none. */
};

struct block_run {
    struct triangle_run base;
    const struct schedule *schedule;

    struct arrays arrays;
    const struct middle_block *middle; /* The one on the card, if any. */
    char *middle_arena;
    uint32_t *middle_index;
    struct stream_slot current, upcoming;
    struct visits visits; /* Of the current triple. */
};

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct graph *graph = args->graph;
    const struct index *index = indexes_peek(&graph->indexes, &blocks_index, JOB_triangles);
    const struct tuning *tuning = &((struct gpu_engine *)engine)->tuning;
    return index ? schedule_run_bytes((const struct schedule *)index)
                 : block_sizes_of(tuning, (const struct out_of_core_graph *)graph).job_bytes;
}

static void load_middle(struct gpu_stream *stream, struct block_run *run,
                        const struct middle_block *middle)
{
    const struct strips *strips = &run->schedule->strips;
    stream_fill(stream, run->middle_index, 0xff, strips->part_vertices * sizeof(uint32_t));
    for (uint64_t next = middle->first_strip, at = 0; next < middle->end_strip;) {
        struct tile tiles[TILES_AT_ONCE];
        uint32_t count = 0;
        for (; next < middle->end_strip && count < TILES_AT_ONCE; next++) {
            tiles[count] = middle_tile(&strips->all[next], middle->row_part, middle->column_part);
            count += tile_edges(tiles[count]) > 0;
        }
        at = tiles_upload(stream, tiles, count, run->middle_arena, at, run->middle_index);
    }
    run->middle = middle;
}

static void load_upcoming(struct gpu_stream *stream, struct block_run *run, struct triple triple)
{
    if (run->upcoming.end_unit == triple.end_unit)
        return;
    struct tile tiles[] = {strip_block(triple.strip, triple.middle->row_part),
                           strip_block(triple.strip, triple.middle->column_part)};
    bool are_same = triple.middle->row_part == triple.middle->column_part;
    tiles_upload(stream, tiles, are_same ? 1 : 2, run->upcoming.arena, 0, NULL);
    run->upcoming.sources_at = are_same ? 0 : tile_bytes(tiles[0]);
    run->upcoming.end_unit = triple.end_unit;
}

/* Does nothing more than describe the triple if the previous slice was of the same one. */
static struct loaded_triple load_triple(struct gpu_stream *stream, struct block_run *run,
                                        struct triple triple)
{
    double started = now_ms();
    bool is_new = run->current.end_unit != triple.end_unit;
    if (run->middle != triple.middle)
        load_middle(stream, run, triple.middle);
    if (is_new) {
        load_upcoming(stream, run, triple);
        std::swap(run->current, run->upcoming);
    }
    /* The copies that overlap kernels are not counted as transfers. */
    stream->base.control->transfer_ms += now_ms() - started;

    struct loaded_triple loaded = {
        arena_lists(run->current.arena, 0),
        arena_lists(run->current.arena, run->current.sources_at),
        arena_lists(run->middle_arena, 0),
        run->middle_index,
        triple.strip->rows,
        tile_edges(strip_block(triple.strip, triple.middle->row_part)),
        run->schedule->strips.part_vertices,
        triple.middle->column_part < triple.middle->row_part,
    };
    if (is_new)
        visits_make(stream, loaded, &run->visits);
    return loaded;
}

/* Between calls nothing is queued, so the upcoming slot and the middle block are free to change. */
static bool count(struct stream *base, struct triangle_run *run_base, uint64_t *next, uint64_t end,
                  struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct block_run *run = (struct block_run *)run_base;
    struct triple triple = triple_of_unit(run->schedule, *next);
    struct loaded_triple loaded = load_triple(stream, run, triple);
    visits_count(stream, loaded, run->visits, *next - triple.first_unit,
                 smaller(end, triple.end_unit) - triple.first_unit);
    if (triple.end_unit < end)
        load_upcoming(stream, run, triple_of_unit(run->schedule, triple.end_unit));

    struct slice_result result = slice_wait(stream);
    *next += result.tasks_done;
    run->base.triangles += result.found;
    if (stream->failed) {
        run->middle = NULL;
        run->current.end_unit = run->upcoming.end_unit = 0;
    }
    return stream_end(stream);
}

static void begin(struct gpu_stream *stream, struct block_run *run, const struct job_args *args)
{
    const struct schedule *schedule = schedule_get(stream, (struct out_of_core_graph *)args->graph);
    if (!schedule)
        return;
    run->schedule = schedule;
    run->base.count = count;
    run->base.query = *(const struct triangle_query *)args->query;
    run->base.query.strategy = STRATEGY_BITMAP;
    run->base.query.orientation = ORIENT_DEGREE;
    run->base.units = schedule->units;
    run->base.base.fingerprint = schedule->fingerprint;
    run->middle_arena = arrays_add<char>(stream, &run->arrays, schedule->middle_bytes);
    run->middle_index = arrays_add<uint32_t>(stream, &run->arrays, schedule->strips.part_vertices);
    run->current.arena = arrays_add<char>(stream, &run->arrays, schedule->stream_bytes);
    run->upcoming.arena = arrays_add<char>(stream, &run->arrays, schedule->stream_bytes);
    run->visits = visits_add(stream, &run->arrays, schedule->most_visits);
    triangles_opened(&run->base);
}

static void release(struct gpu_stream *stream, struct block_run *run)
{
    arrays_free(stream, &run->arrays);
}

/* Only for PER_GRAPH. A unit is a triple of blocks, or a part of one. */
extern "C" const struct job_impl gpu_triangles_out_of_core = {
    bytes,
    NULL,
    gpu_open<block_run, begin, release>,
    triangles_step,
    NULL,
    gpu_close<block_run, release>,
    triangles_take,
    triangles_split,
};
