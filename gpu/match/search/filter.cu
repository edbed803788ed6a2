/* A thread for each vertex. In degree order, the lists of a warp are of about equal length. */
#include "gpu/match/search/filter.cuh"

#include "gpu/copies.cuh"

/* For each role. More would spend their time adding up their tallies. */
enum { MOST_TALLY_BLOCKS = 64 };

static __global__ void give_roles(const __grid_constant__ struct search_graph graph,
                                  const __grid_constant__ struct role_rules rules, uint64_t *roles,
                                  uint64_t *total)
{
    uint32_t vertex = (uint32_t)thread_index();
    uint64_t given = 0;
    if (thread_index() < graph.adjacency.vertices) {
        given = first_roles(&rules, map_vertex(graph.vertex_at, vertex),
                            graph.labels.of_vertex ? graph.labels.of_vertex[vertex] : NO_LABEL,
                            neighbours_of(graph.adjacency, vertex).length);
        for (uint64_t rest = given & rules.listed; rest;) {
            int role = mask_take(&rest);
            struct pin_list list = rules.pattern.lists[role];
            if (span_find({graph.listed + list.first, list.count}, vertex) == NOT_FOUND)
                given &= ~mask_of(role);
        }
        roles[vertex] = given;
    }
    warp_add(total, (uint64_t)mask_size(given));
}

/* Without the index of directions, every edge passes for both arcs. */
static __device__ struct role_supply supply_of(const struct search_graph &graph,
                                               const uint64_t *roles, struct span list)
{
    const uint8_t *directions = directions_of(graph, list);
    struct role_supply supply = {};
#pragma unroll 4
    for (uint32_t i = 0; i < list.length; i++) {
        uint64_t offered = roles[list.ids[i]];
        uint32_t arcs = directions ? directions[i] : ARC_OUT | ARC_IN;
        supply.joined |= offered;
        supply.out |= arcs & ARC_OUT ? offered : 0;
        supply.in |= arcs & ARC_IN ? offered : 0;
    }
    return supply;
}

static __global__ void check_roles(const __grid_constant__ struct search_graph graph,
                                   const __grid_constant__ struct role_rules rules,
                                   const uint64_t *before, uint64_t *after, uint64_t *total)
{
    uint64_t vertex = thread_index(), kept = 0;
    if (vertex < graph.adjacency.vertices) {
        struct span list = neighbours_of(graph.adjacency, (uint32_t)vertex);
        if ((kept = before[vertex]) && list.length <= LONGEST_CHECKED_LIST)
            kept = roles_kept(&rules, kept, supply_of(graph, before, list), before, list.ids,
                              list.length);
        after[vertex] = kept;
    }
    warp_add(total, (uint64_t)mask_size(kept));
}

static __device__ void warp_or(uint64_t *mask, uint64_t bits)
{
    bits = lanes_reduce(bits, WARP_THREADS, [](uint64_t a, uint64_t b) { return a | b; });
    if (warp_lane() == 0 && bits)
        atomicOr((unsigned long long *)mask, (unsigned long long)bits);
}

static __global__ void tally_roles(const __grid_constant__ struct search_graph graph,
                                   const __grid_constant__ struct role_rules rules,
                                   const uint64_t *roles, uint32_t blocks_each,
                                   struct role_tally *tallies)
{
    int role = (int)(blockIdx.x / blocks_each);
    uint64_t joined = rules.pattern.joined[role], threads = (uint64_t)blocks_each * BLOCK_THREADS;
    struct role_tally own = {}, *total = &tallies[role];
    for (uint64_t vertex = thread_index() % threads; vertex < graph.adjacency.vertices;
         vertex += threads)
        if (mask_has(roles[vertex], role)) {
            struct span list = neighbours_of(graph.adjacency, (uint32_t)vertex);
            role_tally_add(&own, joined, (uint32_t)vertex, roles, list.ids, list.length);
        }
    if (!__ballot_sync(WHOLE_WARP, own.candidates != 0))
        return;
    warp_add(&total->candidates, own.candidates);
    warp_add(&total->degrees, own.degrees);
    warp_add(&total->squared_degrees, own.squared_degrees);
    warp_or(&total->some_have, own.some_have);
    warp_or(&total->some_lack, own.some_lack);
    while (joined) {
        int other = mask_take(&joined);
        warp_add(&total->fanout[other], own.fanout[other]);
    }
}

const uint64_t *filter_candidates(struct gpu_stream *stream, const struct search_graph *graph,
                                  const struct pattern *pattern, struct arrays *kept,
                                  struct role_report *report)
{
    uint32_t vertices = graph->adjacency.vertices;
    struct role_rules rules;
    role_rules_write(&rules, pattern);
    struct arrays scratch = {};
    uint64_t *roles = arrays_add<uint64_t>(stream, &scratch, vertices);
    uint64_t *spare = arrays_add<uint64_t>(stream, &scratch, vertices);
    struct role_report *on_card = arrays_add_zeroed<struct role_report>(stream, &scratch, 1);
    if (stream->failed) {
        arrays_free(stream, &scratch);
        return NULL;
    }

    /* The counter is never zeroed, so each round's total is what it adds. */
    uint64_t *counter = &on_card->first_roles;
    launch_each(stream, give_roles, vertices, *graph, rules, roles, counter);
    uint64_t first = stream_read(stream, counter), sum = first, before = UINT64_MAX, after = first;
    for (int rounds = 0; is_worth_another_round(rounds, before, after) && !stream->failed;
         rounds++) {
        uint64_t *checked = spare;
        launch_each(stream, check_roles, vertices, *graph, rules, roles, checked, counter);
        spare = roles;
        roles = checked;
        before = after;
        after = stream_read(stream, counter) - sum;
        sum += after;
    }

    uint32_t blocks_each =
        (uint32_t)smaller<uint64_t>(divide_up(vertices, BLOCK_THREADS), MOST_TALLY_BLOCKS);
    launch(stream, tally_roles, (uint64_t)blocks_each * pattern->vertices, BLOCK_THREADS, *graph,
           rules, roles, blocks_each, on_card->tallies);
    stream_download(stream, report->tallies, on_card->tallies,
                    pattern->vertices * sizeof *report->tallies);
    report->first_roles = first;
    arrays_move(kept, &scratch, roles);
    arrays_free(stream, &scratch);
    return roles;
}
