/* Gives a search its memory and its plan, the first or the second. */
#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/match/search/role_lists.cuh"
#include "gpu/match/search/search.cuh"
#include "gpu/sort/primitives.cuh"

#include <math.h>
#include <string.h>

enum {
    LEAST_CAPACITY = 256,
    /* Enough to keep the card busy while it looks for the few rows of a `limit`. */
    CAPACITY_FOR_FEW_ROWS = 1 << 18,
    SOURCE_BYTES = sizeof(uint64_t) + sizeof(uint32_t),
};

static uint64_t weighed_depths_of(const struct match_search *plan)
{
    uint64_t depths = 0;
    for (int group = 0; group < plan->group_count; group++)
        depths |= mask_of(plan->groups[group].depth);
    return depths;
}

/* For each unit of capacity. */
static uint64_t node_bytes(int visited, int tail_sets, int weighed_depths)
{
    return visited * (sizeof(uint64_t) + SOURCE_BYTES) + sizeof(uint64_t) +
           tail_sets * (SOURCE_BYTES + sizeof(uint32_t)) + weighed_depths * sizeof(uint128_t);
}

static uint64_t node_bytes(const struct match_search *plan)
{
    return node_bytes(plan->visited, plan->tail.set_count, mask_size(weighed_depths_of(plan)));
}

/* A second plan's trie takes the place of the first's, but its least capacity may need more. */
static struct filter_policy policy_of(const struct tuning *tuning, const struct graph *graph,
                                      const struct match_query *query)
{
    int levels = query->plan->search.levels;
    uint64_t least_trie = (LEAST_CAPACITY + 1) * node_bytes(levels, MAX_TAIL_SETS, levels);
    return filter_policy_of(graph, query,
                            least_trie + sizeof(struct group_table) + ARRAYS_SLACK_BYTES,
                            tuning->patience_us);
}

static uint32_t capacity_for(const struct tuning *tuning, const struct graph *graph,
                             const struct match_query *query)
{
    const struct match_search *plan = &query->plan->search;
    uint64_t capacity = smaller(tuning->level_nodes / larger(plan->visited, 2),
                                policy_of(tuning, graph, query).spare_bytes / node_bytes(plan));
    if (plan->tail.set_count == 0)
        capacity = smaller(capacity, larger<uint64_t>(query->wanted_rows, CAPACITY_FOR_FEW_ROWS));
    uint64_t possible = 1;
    for (int level = 0; level < plan->visited && possible < capacity; level++)
        possible *= plan->steps[level].pin != NO_PIN ? 1
                    : plan->steps[level].list.count  ? plan->steps[level].list.count
                                                     : graph->vertices;
    return (uint32_t)larger<uint64_t>(smaller(capacity, possible), LEAST_CAPACITY);
}

static uint64_t lists_bytes(uint64_t listed)
{
    uint64_t each = sizeof(uint32_t) + 2 * sizeof(uint64_t);
    return listed ? listed * each + primitive_scratch_bytes(listed) + ARRAYS_SLACK_BYTES : 0;
}

uint64_t search_bytes(const struct tuning *tuning, const struct graph *graph,
                      const struct match_query *query)
{
    uint64_t room = (uint64_t)capacity_for(tuning, graph, query) + 1;
    return room * node_bytes(&query->plan->search) + primitive_scratch_bytes(MAX_TAIL_SETS * room) +
           ARRAYS_SLACK_BYTES + lists_bytes(query->listed_count) +
           policy_of(tuning, graph, query).bytes;
}

static __global__ void make_list_keys(const uint32_t *listed, struct pin_list list,
                                      const uint32_t *number_of, int bits, uint64_t *keys)
{
    uint64_t i = list.first + thread_index();
    if (thread_index() < list.count)
        keys[i] = arc_key(list.first, number_of[listed[i]], bits);
}

/* Each list stays in its place, and rises in the search's numbering. */
static const uint32_t *upload_lists(struct gpu_stream *stream, struct search *search,
                                    const struct match_query *query)
{
    uint32_t count = query->listed_count;
    uint32_t *listed = arrays_add<uint32_t>(stream, &search->graph_arrays, count);
    stream_upload(stream, listed, query->listed, count * sizeof *listed);
    if (!search->graph.number_of)
        return listed;
    int bits = vertex_bits(search->graph.adjacency.vertices);
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, count);
    struct pin_list list = {};
    while (list.first + list.count < count) {
        list.first += list.count;
        list.count = search_list_length(search->plan, list.first);
        launch_each(stream, make_list_keys, list.count, listed, list, search->graph.number_of, bits,
                    keys.current);
    }
    sort_keys(stream, &keys, count, bits + bits_for(list.first));
    unpack_keys(stream, keys.current, count, bits, NULL, listed);
    arrays_free(stream, &scratch);
    return listed;
}

static void add_trie(struct gpu_stream *stream, struct search *search)
{
    const struct match_search *plan = search->plan;
    uint64_t capacity = search->capacity;
    struct arrays *arrays = &search->arrays;
    search->samples =
        search->query->plan->listing && search->query->wanted_rows <= stream->tuning->small_level;
    search->weighed_depths = weighed_depths_of(plan);
    if (plan->group_count) {
        search->groups = group_table_upload(stream, plan, arrays);
        search->weights =
            arrays_add<uint128_t>(stream, arrays, mask_size(search->weighed_depths) * capacity);
    }
    search->nodes = arrays_add<uint64_t>(stream, arrays, plan->visited * capacity);
    search->starts = arrays_add<uint64_t>(stream, arrays, plan->visited * (capacity + 1));
    search->origins = arrays_add<uint32_t>(stream, arrays, plan->visited * capacity);
    search->trials = arrays_add<uint64_t>(stream, arrays, capacity);

    struct tail_work *tail = &search->tail;
    tail->set_count = (uint32_t)plan->tail.set_count;
    tail->chosen[0] = plan->tail.chosen[0];
    tail->chosen[1] = plan->tail.chosen[1];
    tail->sources.starts = arrays_add<uint64_t>(stream, arrays, tail->set_count * capacity + 1);
    tail->sources.origins = arrays_add<uint32_t>(stream, arrays, tail->set_count * capacity);
    tail->sizes = arrays_add<uint32_t>(stream, arrays, tail->set_count * capacity);
    tail->totals = arrays_add<struct tail_totals>(stream, arrays, 1);
}

/* By the longest lists that a group's sets are usually drawn from. */
static uint32_t group_lanes_for(const struct tuning *tuning, const struct match_search *plan,
                                const struct role_report *report)
{
    uint64_t length = 0;
    for (int set = plan->visited; set < plan->visited + plan->grouped_sets; set++) {
        const struct match_step *step = &plan->steps[set];
        uint64_t shortest = UINT32_MAX;
        for (uint64_t levels = step->joined; levels;) {
            int owner = plan->vertex_at[mask_take(&levels)];
            const struct role_tally *tally = &report->tallies[owner];
            uint64_t entries = tally->squared_degrees;
            for (uint64_t roles = step->role_lists ? step->roles & plan->pattern.joined[owner] : 0;
                 roles;)
                entries = smaller(entries, tally->fanout[mask_take(&roles)]);
            shortest = smaller(shortest, entries / larger<uint64_t>(tally->degrees, 1));
        }
        length = larger(length, shortest);
    }
    uint32_t lanes = 1;
    while (lanes < WARP_THREADS && lanes * tuning->group_lane_items < length)
        lanes *= 2;
    return lanes;
}

/* If it adopts a second plan, that gets the memory of the first, and the trie is freed. */
static bool plan_again(struct gpu_stream *stream, struct search *search)
{
    const struct match_search *first = search->plan;
    struct role_report report;
    const uint64_t *roles =
        filter_candidates(stream, &search->graph, &first->pattern, &search->graph_arrays, &report);
    struct replan_request request = {first, &report, search->graph.adjacency.vertices,
                                     search->query->labels, !stream->tuning->patience_us};
    search->patience_ms = INFINITY;
    if (stream->failed || !replan_search(&search->second_plan, &request, stream->base.control))
        return false;
    arrays_free(stream, &search->arrays);
    search->plan = &search->second_plan;
    search->graph.roles = roles;
    struct role_list_kinds kinds;
    role_lists_choose(&kinds, &search->second_plan, &report, request.vertices,
                      search->role_list_bytes, request.must_replan);
    search->graph.role_lists =
        role_lists_build(stream, &search->graph, &kinds, &search->graph_arrays);
    search->group_lanes = group_lanes_for(stream->tuning, search->plan, &report);
    uint64_t fitting = search->capacity * node_bytes(first) / node_bytes(search->plan);
    search->capacity = (uint32_t)smaller<uint64_t>(
        search->capacity, larger<uint64_t>(fitting, LEAST_CAPACITY + 1) - 1);
    return true;
}

void search_begin(struct gpu_stream *stream, struct search *search, const struct graph *graph,
                  const struct match_query *query, const struct search_graph *indexes)
{
    const struct tuning *tuning = stream->tuning;
    const double edges_for_as_long_again = 1 << 20;
    search->query = query;
    search->plan = &query->plan->search;
    search->capacity = capacity_for(tuning, graph, query);
    search->graph = *indexes;
    if (query->listed_count)
        search->graph.listed = upload_lists(stream, search, query);
    struct filter_policy policy = policy_of(tuning, graph, query);
    search->role_list_bytes = policy.list_bytes;
    search->patience_ms =
        filter_patience_ms(policy, graph, tuning->patience_us, edges_for_as_long_again);
    if (policy.time == FILTER_FIRST)
        plan_again(stream, search);
    add_trie(stream, search);
}

void search_free(struct gpu_stream *stream, struct search *search)
{
    arrays_free(stream, &search->arrays);
    arrays_free(stream, &search->graph_arrays);
}

void search_reconsider(struct gpu_stream *stream, struct search *search, struct match_run *run)
{
    if (!plan_again(stream, search))
        return;
    add_trie(stream, search);
    memset(search->levels, 0, sizeof search->levels);
    search->depth = 0;
    search->phase = BETWEEN_BRANCHES;
    search->branches = {};
    run->subgraphs = {};
    search->first_progress = run->base.progress;
    struct job_piece whole = {0, 1};
    search_take(search, &whole);
}
