/* One walker starts with everything. A slice is a series of rounds, and between two rounds, while
 * no walker runs, the idle ones take work from the others. So nothing is locked, no thread waits
 * for work, and a search with a single root spreads as well as any other. */
#include "cpu/match/search/search.h"

#include "cpu/graph/fingerprint.h"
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
};

static uint32_t window_capacity(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                const struct match_query *query)
{
    uint64_t buffers = (uint64_t)tuning->threads * (search_set_count(&query->plan->search) + 1);
    uint64_t affordable =
        larger(query->spare_bytes / sizeof(uint32_t) / buffers, FEWEST_WINDOW_IDS);
    return smaller(affordable, smaller(tuning->window_ids, graph->base.vertices));
}

uint64_t search_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *query)
{
    struct index_cost indexes = search_view_cost(tuning, graph, query);
    uint64_t space = finder_space(&query->plan->search, window_capacity(tuning, graph, query));
    return index_cost_peak(indexes, array_bytes(1, sizeof(struct search)) +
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

struct search *search_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *query)
{
    struct search_view view;
    search_view_get(call, graph, query, &view);
    uint32_t workers = call->tuning->threads;
    uint32_t capacity = window_capacity(call->tuning, graph, query);
    uint64_t space_each = finder_space(&query->plan->search, capacity);
    struct search *search = arrays_add(call, arrays, 1, sizeof *search);
    struct walker *walkers = arrays_add(call, arrays, workers, sizeof *walkers);
    uint32_t *space = arrays_add(call, arrays, workers * space_each, sizeof *space);
    uint32_t *listed = arrays_add(call, arrays, query->listed_count, 2 * sizeof *listed);
    if (call->failed)
        return NULL;

    *search = (struct search){.walkers = walkers,
                              .workers = {walk, search, workers, .regroups = true},
                              .burst_steps = call->tuning->grain,
                              .whole = 1};
    renumber_lists(query, &view, listed);
    program_write(&search->program, &query->plan->search, &view, listed);
    for (uint32_t i = 0; i < workers; i++) {
        walkers[i] = (struct walker){0};
        finder_init(&walkers[i].finder, &search->program, call->engine->sets, capacity,
                    space + i * space_each);
    }
    if (!query->is_distributed)
        walker_start(&walkers[0]);
    return search;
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
    double deadline_ms = now_ms() + call->tuning->slice_ms;
    search->rows = rows;
    do {
        if (!cpu_workers_is_alone(&search->workers))
            feed_idle_walkers(search);
        cpu_workers_round(call, &search->workers, deadline_ms);
        run->base.finished = is_finished(search);
    } while (!call->failed && !run->base.finished && !is_full(rows) && now_ms() < deadline_ms);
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
    return search->whole > 0 ? fmax(0, 1 - remaining_of(search) / search->whole) : 0;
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
