#include "gpu/triangles/out_of_core/schedule.cuh"

#include "gpu/fingerprint.cuh"
#include "gpu/memory/index.cuh"
#include "gpu/triangles/out_of_core/count.cuh"

extern "C" {
#include "jobs/table.h"
#include "runtime/counted.h"
}

#include <algorithm>

static void add_to_fingerprint(struct schedule *schedule, std::initializer_list<uint64_t> values)
{
    schedule->fingerprint = fingerprint_add_all(schedule->fingerprint, values);
}

static uint64_t *units_of_part(const struct schedule *schedule, uint32_t part)
{
    return schedule->units_before + part * (schedule->strips.count + 1);
}

static void measure_strip(struct schedule *schedule, uint64_t index, uint64_t unit_visits)
{
    const struct strip *strip = &schedule->strips.all[index];
    uint64_t largest = 0;
    for (uint32_t part = 0; part < schedule->strips.parts; part++) {
        struct tile block = strip_block(strip, part);
        uint64_t edges = tile_edges(block), bytes = tile_bytes(block);
        uint64_t *before = units_of_part(schedule, part) + index;
        before[1] = before[0] + divide_up(edges, unit_visits);
        schedule->most_visits = larger(schedule->most_visits, edges);
        schedule->stream_bytes = larger(schedule->stream_bytes, largest + bytes);
        largest = larger(largest, bytes);
        add_to_fingerprint(schedule, {edges, bytes, strip->part_rows[part + 1]});
    }
}

uint64_t schedule_run_bytes(const struct schedule *schedule)
{
    return visits_bytes(schedule->most_visits) + 2 * schedule->stream_bytes +
           schedule->middle_bytes + schedule->strips.part_vertices * sizeof(uint32_t) +
           ARRAYS_SLACK_BYTES;
}

static bool add_middle(struct schedule *schedule, struct middle_block middle, uint64_t bytes,
                       struct budget *budget, struct error *err)
{
    uint64_t units = units_of_part(schedule, middle.row_part)[schedule->strips.count];
    if (units == 0 || bytes == 0)
        return true;
    if (!COUNTED_GROW(budget, schedule->middles, schedule->middle_count + 1, err))
        return false;
    middle.first_unit = schedule->units;
    schedule->middles[schedule->middle_count++] = middle;
    schedule->units += units;
    schedule->middle_bytes = larger(schedule->middle_bytes, bytes);
    add_to_fingerprint(schedule, {middle.row_part, middle.column_part, middle.end_strip});
    return true;
}

/* Each takes as many strips' tiles as fit in `room`, and at least one. */
static bool add_middles(struct schedule *schedule, uint32_t row_part, uint32_t column_part,
                        uint64_t room, struct budget *budget, struct error *err)
{
    struct middle_block middle = {row_part, column_part, 0, 0, 0};
    uint64_t bytes = 0;
    for (; middle.end_strip < schedule->strips.count; middle.end_strip++) {
        struct tile tile =
            middle_tile(&schedule->strips.all[middle.end_strip], row_part, column_part);
        uint64_t more = tile_edges(tile) ? tile_bytes(tile) : 0;
        if (bytes + more > room) {
            if (!add_middle(schedule, middle, bytes, budget, err))
                return false;
            middle.first_strip = middle.end_strip;
            bytes = 0;
        }
        bytes += more;
    }
    return add_middle(schedule, middle, bytes, budget, err);
}

static bool arrange(struct gpu_stream *stream, const struct out_of_core_graph *graph,
                    struct block_sizes sizes, struct schedule *schedule)
{
    uint32_t parts = schedule->strips.parts;
    schedule->units_before = (uint64_t *)counted_alloc(
        graph->host_memory, parts * (schedule->strips.count + 1) * sizeof(uint64_t), stream->err);
    if (!schedule->units_before)
        return false;
    add_to_fingerprint(schedule,
                       {fingerprint_start("gpu out-of-core triangles"), graph->base.vertices,
                        graph->base.edges, stream->tuning->unit_visits});
    for (uint64_t i = 0; i < schedule->strips.count; i++)
        measure_strip(schedule, i, stream->tuning->unit_visits);

    uint64_t room =
        smaller(sizes.job_bytes - schedule_run_bytes(schedule), stream->tuning->middle_bytes);
    for (uint32_t pair = 0; pair < parts * parts; pair++)
        if (!control_check(stream->base.control, stream->err) ||
            !add_middles(schedule, pair / parts, pair % parts, room, graph->host_memory,
                         stream->err))
            return false;
    return true;
}

static void schedule_free(struct engine *, struct index *index)
{
    struct schedule *schedule = (struct schedule *)index;
    strips_free(&schedule->strips);
    counted_free(schedule->middles);
    counted_free(schedule->units_before);
    counted_free(schedule);
}

static struct index *schedule_build(struct gpu_stream *stream,
                                    const struct out_of_core_graph *graph)
{
    struct schedule *schedule =
        (struct schedule *)counted_alloc(graph->host_memory, sizeof *schedule, stream->err);
    if (!schedule)
        return NULL;
    schedule->base.free = schedule_free;
    struct block_sizes sizes = block_sizes_of(stream->tuning, graph);
    strips_build(stream, graph, sizes, &schedule->strips);
    if (stream_wait(stream) && arrange(stream, graph, sizes, schedule))
        return &schedule->base;
    schedule_free(NULL, &schedule->base);
    return NULL;
}

const struct schedule *schedule_get(struct gpu_stream *stream, struct out_of_core_graph *graph)
{
    return (const struct schedule *)stream_index(stream, &graph->base, &blocks_index, JOB_triangles,
                                                 [&] { return schedule_build(stream, graph); });
}

struct triple triple_of_unit(const struct schedule *schedule, uint64_t unit)
{
    auto has_begun = [&](const struct middle_block &block) { return block.first_unit <= unit; };
    const struct middle_block *middle =
        std::partition_point(schedule->middles, schedule->middles + schedule->middle_count,
                             has_begun) -
        1;
    const uint64_t *before = units_of_part(schedule, middle->row_part);
    const uint64_t *own =
        std::upper_bound(before, before + schedule->strips.count, unit - middle->first_unit) - 1;
    return {middle, schedule->strips.all + (own - before), middle->first_unit + own[0],
            middle->first_unit + own[1]};
}
