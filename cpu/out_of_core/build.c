/* The edges are gone through twice, to count each list and to fill it. Those of a kron graph are
 * drawn anew each time, so they are never held. */
#include "cpu/out_of_core/build.h"

#include "cpu/graph/rgg.h"
#include "cpu/out_of_core/twin.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/list.h"
#include "runtime/counted.h"

enum {
    /* Longer lists are sorted one at a time, so that a hub needs its spare room only once. */
    TEAM_LIST_IDS = 1 << 16,
    /* Their lists lie all over memory. Fetched together, they wait for it at the same time. */
    EDGES_AT_ONCE = 32,
};

struct building {
    const struct edge_list *edges; /* Without blocks for a kron graph. */
    int kron_scale;
    const struct edge *block; /* The one being gone through. */
    bool is_placing;
    struct graph_image *image;
    uint32_t *spares; /* [threads][TEAM_LIST_IDS] */
};

/* Counting leaves each list's end in its offset, and placing takes that back to its start. */
static void add_arc(const struct building *building, uint32_t source, uint32_t target)
{
    uint64_t *offset = &building->image->offsets[source];
    if (building->is_placing)
        building->image->neighbours[__atomic_sub_fetch(offset, 1, __ATOMIC_RELAXED)] = target;
    else
        __atomic_fetch_add(offset, 1, __ATOMIC_RELAXED);
}

static void add_edges(void *context, struct team_range range)
{
    const struct building *building = context;
    for (uint64_t first = range.begin; first < range.end; first += EDGES_AT_ONCE) {
        struct edge edges[EDGES_AT_ONCE];
        uint64_t count = smaller(EDGES_AT_ONCE, range.end - first);
        for (uint64_t i = 0; i < count; i++) {
            edges[i] = building->block ? building->block[first + i]
                                       : kron_edge(first + i, building->kron_scale);
            __builtin_prefetch(&building->image->offsets[edges[i].source]);
            __builtin_prefetch(&building->image->offsets[edges[i].target]);
        }
        for (uint64_t i = 0; i < count; i++) {
            if (edges[i].source == edges[i].target)
                continue;
            add_arc(building, edges[i].source, edges[i].target);
            if (!building->image->directed)
                add_arc(building, edges[i].target, edges[i].source);
        }
    }
}

static bool add_all_edges(struct call *call, struct building *building)
{
    const struct edge_list *edges = building->edges;
    if (building->kron_scale)
        return team_for_items(call, edges->count, building->kron_scale, add_edges, building);
    for (size_t i = 0; i < edges->block_count; i++) {
        building->block = edges->blocks[i].edges;
        team_for(call, edges->blocks[i].count, add_edges, building);
    }
    return !call->failed;
}

/* Returns the longest list's length. With its repeats, that need not fit 32 bits. */
static uint64_t turn_lengths_into_ends(struct graph_image *image)
{
    uint64_t end = 0, longest = 0;
    for (uint64_t vertex = 0; vertex <= image->vertices; vertex++) {
        longest = larger(longest, image->offsets[vertex]);
        end = image->offsets[vertex] += end;
    }
    return longest;
}

static void sort_short_lists(void *context, struct team_range vertices)
{
    const struct building *building = context;
    const struct graph_image *image = building->image;
    uint32_t *spare = building->spares + (uint64_t)vertices.thread * TEAM_LIST_IDS;
    for (uint64_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint64_t start = image->offsets[vertex], length = image->offsets[vertex + 1] - start;
        if (length <= TEAM_LIST_IDS)
            list_sort(image->neighbours + start, length, image->vertices - 1, spare);
    }
}

/* Also sorts the long lists. */
static bool close_up_repeats(struct call *call, struct graph_image *image, uint32_t *spare)
{
    uint64_t kept = 0;
    for (uint32_t vertex = 0; vertex < image->vertices && call_continues(call); vertex++) {
        uint64_t start = image->offsets[vertex], end = image->offsets[vertex + 1];
        if (end - start > TEAM_LIST_IDS)
            list_sort(image->neighbours + start, end - start, image->vertices - 1, spare);
        image->offsets[vertex] = kept;
        for (uint64_t arc = start; arc < end; arc++)
            if (arc == start || image->neighbours[arc] != image->neighbours[kept - 1])
                image->neighbours[kept++] = image->neighbours[arc];
    }
    image->arcs = image->offsets[image->vertices] = kept;
    return !call->failed;
}

static bool fill_image(struct call *call, struct arrays *scratch, struct building *building,
                       struct out_of_core_build *build)
{
    struct graph_image *image = building->image;
    if (!add_all_edges(call, building))
        return false;
    uint64_t longest = turn_lengths_into_ends(image), placed = image->offsets[image->vertices];
    building->is_placing = true;
    building->spares =
        arrays_add(call, scratch, larger((uint64_t)call->tuning->threads * TEAM_LIST_IDS, longest),
                   sizeof *building->spares);
    if (!add_all_edges(call, building) ||
        !team_for_lists(call, image->offsets, image->vertices, sort_short_lists, building) ||
        !close_up_repeats(call, image, building->spares))
        return false;
    counted_shrink(image, graph_image_bytes(image->vertices, image->arcs));
    uint64_t arcs_per_edge = image->directed ? 1 : 2;
    build->loops_dropped = building->edges->count - placed / arcs_per_edge;
    build->repeats_merged = (placed - image->arcs) / arcs_per_edge;
    return true;
}

struct graph_image *cpu_out_of_core_build(struct stream *stream, struct out_of_core_build *build,
                                          struct error *err)
{
    struct cpu_engine twin = twin_of(stream->engine, build->host_memory);
    struct stream twin_stream = stream_on(&twin, stream);
    struct call call = call_on(&twin_stream, err);
    const struct generator *generator = build->generator;
    control_report(call.control, generator ? "generating" : "building", 0, 0);
    /* The scratch is no part of what the job was promised, so it must not seem to use that up. */
    control_hold(call.control, -(INT64_MAX / 2));

    struct arrays scratch = {0};
    struct edge_block drawn = {0};
    struct edge_list generated = {0};
    struct building building = {.edges = generator ? &generated : build->edges};
    if (generator && generator->kind == GENERATOR_KRON) {
        building.kron_scale = generator->scale;
        generated = (struct edge_list){.count = generator_edge_bound(generator),
                                       .vertices = 1U << generator->scale};
    } else if (generator && rgg_draw(&call, &scratch, generator, &drawn)) {
        generated = (struct edge_list){&drawn, 1, drawn.count, .vertices = 1U << generator->scale};
    }
    struct graph_image bound = image_bound_of_edges(building.edges);
    if (call_continues(&call))
        building.image =
            graph_image_new(build->host_memory, bound.vertices, bound.arcs, bound.directed, err);
    if (building.image && !fill_image(&call, &scratch, &building, build)) {
        graph_image_free(building.image);
        building.image = NULL;
    }
    arrays_free(&call, &scratch);
    control_hold(call.control, INT64_MAX / 2);
    return building.image;
}
