/* One walker starts with everything. A slice is a series of rounds, and between two rounds, while
 * no walker runs, the idle ones take work from the others. So nothing is locked, no thread waits
 * for work, and a search with a single root spreads as well as any other. */
#include "cpu/match/search/search.h"

#include "cpu/graph/fingerprint.h"
#include "cpu/match/search/filter.h"
#include "cpu/match/search/role_lists.h"
#include "cpu/match/search/walker.h"
#include "cpu/runtime/workers.h"
#include "cpu/sort/list.h"
#include "query/tail.h"

/* With no memory to spare. Smaller windows would spend their time being cut to size. */
enum { FEWEST_WINDOW_IDS = 64 };

struct search {
    struct program program;
    struct walker *walkers;
    struct workers workers;
    uint32_t burst_steps;
    double whole;       /* The part of the search that it was last given. */
    struct chunk *rows; /* Of the present slice. */

    const struct match_query *query;
    struct arrays *arrays;
    const uint32_t *listed;
    uint32_t *space; /* The finders'. */
    uint64_t space_each;
    uint32_t capacity;
    double patience_ms;    /* Left before it filters and starts again; infinite if it will not. */
    double first_progress; /* When it did. */
    uint64_t role_list_bytes; /* At most. */
    struct match_search second_plan;
};

/* The roles and the role lists are three arrays. */
static struct filter_policy policy_of(const struct cpu_tuning *tuning,
                                      const struct cpu_graph *graph,
                                      const struct match_query *query)
{
    return filter_policy_of(&graph->base, query, 3 * array_bytes(1, sizeof(uint64_t)),
                            tuning->patience_us);
}

/* A second plan has at most a set for each vertex, and one that a tail's classes share. */
static int most_sets(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                     const struct match_query *query)
{
    const struct match_search *plan = &query->plan->search;
    return policy_of(tuning, graph, query).time == FILTER_NEVER ? search_set_count(plan)
                                                                : plan->levels + 1;
}

static uint32_t window_capacity(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                const struct match_query *query)
{
    uint64_t buffers = (uint64_t)tuning->threads * (most_sets(tuning, graph, query) + 1);
    uint64_t spare = policy_of(tuning, graph, query).spare_bytes;
    uint64_t affordable = larger(spare / sizeof(uint32_t) / buffers, FEWEST_WINDOW_IDS);
    return smaller(affordable, smaller(tuning->window_ids, graph->base.vertices));
}

uint64_t search_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *query)
{
    struct index_cost indexes = search_view_cost(tuning, graph, query);
    uint64_t space =
        finder_space(most_sets(tuning, graph, query), window_capacity(tuning, graph, query));
    uint64_t filter = policy_of(tuning, graph, query).bytes;
    return index_cost_peak(indexes, array_bytes(1, sizeof(struct search)) + filter +
                                        array_bytes(query->listed_count, 2 * sizeof(uint32_t)) +
                                        array_bytes(tuning->threads, sizeof(struct walker)) +
                                        array_bytes(tuning->threads * space, sizeof(uint32_t)));
}

static bool is_full(const struct chunk *rows)
{
    return rows && __atomic_load_n(&rows->count, __ATOMIC_RELAXED) >= rows->capacity;
}

static bool walk(void *context, uint32_t worker)
{
    const struct search *search = context;
    return !is_full(search->rows) &&
           walker_advance(&search->walkers[worker], search->burst_steps, search->rows);
}

/* `listed` has room for twice as many, to sort in. */
static void renumber_lists(const struct match_query *query, const struct search_view *view,
                           uint32_t *listed)
{
    for (uint32_t i = 0; i < query->listed_count; i++)
        listed[i] = search_view_number(view, query->listed[i]);
    for (uint32_t first = 0, count; first < query->listed_count; first += count) {
        count = search_list_length(&query->plan->search, first);
        list_sort(listed + first, count, view->vertices - 1, listed + query->listed_count);
    }
}

/* Forgets whatever the walkers have done. */
static void follow_plan(const struct call *call, struct search *search,
                        const struct match_search *plan, struct search_view view)
{
    program_write(&search->program, plan, &view, search->listed);
    for (uint32_t i = 0; i < search->workers.workers; i++) {
        search->walkers[i] = (struct walker){0};
        finder_init(&search->walkers[i].finder, &search->program, call->engine->sets,
                    search->capacity, search->space + i * search->space_each);
    }
    if (!search->query->is_distributed)
        walker_start(&search->walkers[0]);
}

static void plan_again(struct call *call, struct search *search)
{
    const struct match_search *first = search->program.search;
    struct search_view view = search->program.view;
    struct role_report report;
    search->patience_ms = INFINITY;
    /* A version's own adjacency has only the directions that the first plan reads. */
    if (!view.adjacency[EITHER_WAY].vertices)
        return;
    view.roles =
        filter_candidates(call, search->arrays, &view, &first->pattern, search->listed, &report);
    struct replan_request request = {first, &report, view.vertices, search->query->labels,
                                     .must_replan = !call->tuning->patience_us};
    if (!view.roles || !replan_search(&search->second_plan, &request, call->control))
        return;
    struct role_list_kinds kinds;
    role_lists_choose(&kinds, &search->second_plan, &report, view.vertices, search->role_list_bytes,
                      request.must_replan);
    if (!role_lists_build(call, search->arrays, &view, &kinds))
        return;
    search->first_progress = search->query->is_distributed ? 0 : search_done(search);
    follow_plan(call, search, &search->second_plan, view);
}

struct search *search_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *query)
{
    const struct cpu_tuning *tuning = call->tuning;
    struct search_view view;
    search_view_get(call, graph, query, &view);
    uint32_t workers = tuning->threads;
    uint32_t capacity = window_capacity(tuning, graph, query);
    uint64_t space_each = finder_space(most_sets(tuning, graph, query), capacity);
    struct search *search = arrays_add(call, arrays, 1, sizeof *search);
    struct walker *walkers = arrays_add(call, arrays, workers, sizeof *walkers);
    uint32_t *space = arrays_add(call, arrays, workers * space_each, sizeof *space);
    uint32_t *listed = arrays_add(call, arrays, query->listed_count, 2 * sizeof *listed);
    if (call->failed)
        return NULL;

    *search = (struct search){.walkers = walkers,
                              .workers = {walk, search, workers, .regroups = true},
                              .burst_steps = tuning->grain,
                              .whole = 1,
                              .query = query,
                              .arrays = arrays,
                              .listed = listed,
                              .space = space,
                              .space_each = space_each,
                              .capacity = capacity};
    renumber_lists(query, &view, listed);
    follow_plan(call, search, &query->plan->search, view);
    const double edges_for_as_long_again = 1 << 16;
    struct filter_policy policy = policy_of(tuning, graph, query);
    search->role_list_bytes = policy.list_bytes;
    search->patience_ms = filter_patience_ms(policy, &graph->base, tuning->patience_us,
                                             workers * edges_for_as_long_again);
    if (policy.time == FILTER_FIRST)
        plan_again(call, search);
    return call_continues(call) ? search : NULL;
}

uint64_t search_fingerprint(const struct search *search, const struct graph *graph)
{
    const uint64_t is_renumbered = search->program.view.ordered != NULL;
    return fingerprint_add_search(job_fingerprint("cpu search", graph, &is_renumbered, 1),
                                  search->program.search);
}

/* The walker with the shallowest work to spare, and the most of it; or NULL. */
static struct walker *best_giver(const struct search *search)
{
    struct walker *best = NULL;
    int best_level = 0;
    for (uint32_t i = 0; i < search->workers.workers; i++) {
        struct walker *walker = &search->walkers[i];
        int level = walker_spare_level(walker);
        if (level < 0 || (best && level > best_level))
            continue;
        if (!best || level < best_level ||
            walker->frames[level].pending.length > best->frames[level].pending.length) {
            best = walker;
            best_level = level;
        }
    }
    return best;
}

static void feed_idle_walkers(const struct search *search)
{
    for (uint32_t i = 0; i < search->workers.workers; i++) {
        struct walker *giver = walker_is_idle(&search->walkers[i]) ? best_giver(search) : NULL;
        if (giver)
            walker_give(giver, &search->walkers[i]);
    }
}

static bool is_finished(const struct search *search)
{
    for (uint32_t i = 0; i < search->workers.workers; i++)
        if (!walker_is_idle(&search->walkers[i]))
            return false;
    return true;
}

bool search_slice(struct call *call, struct search *search, struct chunk *rows,
                  struct match_run *run)
{
    if (search->patience_ms <= 0)
        plan_again(call, search);
    double started_ms = now_ms(), deadline_ms = started_ms + call->tuning->slice_ms;
    uint64_t rows_before = rows ? rows->count : 0;
    search->rows = rows;
    do {
        if (!cpu_workers_is_alone(&search->workers))
            feed_idle_walkers(search);
        cpu_workers_round(call, &search->workers, deadline_ms);
        run->base.finished = is_finished(search);
    } while (!call->failed && !run->base.finished && !is_full(rows) && now_ms() < deadline_ms);
    search->patience_ms = rows && rows->count > rows_before
                              ? INFINITY
                              : search->patience_ms - (now_ms() - started_ms);
    if (is_full(rows)) {
        rows->count = rows->capacity;
        search->workers.bursts_alone = 0; /* The next buffer may fill before a team could wake. */
    }

    uint128_t found = 0;
    for (uint32_t i = 0; i < search->workers.workers; i++)
        found = capped_sum(found, search->walkers[i].found);
    if (found == TOO_MANY)
        return error_set(call->err, ERR_TOO_LARGE,
                         "the pattern has 2^127 or more matches, which a search cannot count; "
                         "narrow it with labels or pins");
    run->subgraphs = count_of(found);
    return !call->failed;
}

static double remaining_of(const struct search *search)
{
    double remaining = 0;
    for (uint32_t i = 0; i < search->workers.workers; i++)
        remaining += walker_remaining(&search->walkers[i]);
    return remaining;
}

double search_done(const struct search *search)
{
    double left = search->whole > 0 ? fmin(remaining_of(search) / search->whole, 1) : 1;
    return 1 - (1 - search->first_progress) * left;
}

bool search_take(struct search *search, const struct job_piece *piece)
{
    walker_take(&search->walkers[0], piece);
    search->whole = remaining_of(search);
    search->workers.bursts_alone = 0;
    return !is_finished(search);
}

/* A walker that gives nothing has found that it has nothing, so it is not asked again. */
void search_split(struct search *search, struct job_piece *piece)
{
    *piece = (struct job_piece){0};
    for (struct walker *giver; piece->parts == 0 && (giver = best_giver(search));)
        walker_split(giver, piece);
}
