#include "gpu/match/search/search.cuh"

#include "gpu/copies.cuh"
#include "gpu/match/search/expand.cuh"
#include "gpu/match/search/small.cuh"

#include <math.h>
#include <string.h>

static struct frontier frontier_of(const struct search *search)
{
    return frontier_at(search, search->depth);
}

/* Whether the branch leaves out some of the level's candidates. */
static bool is_narrowed(const struct search *search, int level)
{
    if (level < search->branch_level)
        return search->plan->steps[level].pin == NO_PIN;
    return level == search->branch_level && !portion_is_whole(search->branches.at[level]);
}

/* Above its own level, a branch has only the vertices of its path. */
static struct match_step step_at(const struct search *search, int level)
{
    struct match_step step = search->plan->steps[level];
    if (level < search->branch_level)
        step.pin = search->branches.path[level];
    return step;
}

/* NULL if the level is not limited to a portion. */
static const struct portion *only_at(const struct search *search, int level)
{
    return level == search->branch_level && is_narrowed(search, level) ? &search->branches.at[level]
                                                                       : NULL;
}

static struct condition condition_of(const struct search *search, struct match_step step)
{
    if (step.reuse < 0 || is_narrowed(search, step.reuse))
        return without_reuse(step);
    const struct search_level *reused = &search->levels[step.reuse];
    return {step, search->plan->steps[step.reuse].joined, reused->count, reused->chunk_first > 0,
            reused->tried < reused->candidates};
}

/* The present frontier is finished with. Makes room for the next chunk of it. */
static void go_up(struct search *search)
{
    search->is_split_waiting = false;
    search->weighing = {};
    do {
        search->levels[search->depth] = {};
        if (search->depth == 0) {
            if (search->phase == IN_BRANCH)
                search->branches.at[search->branch_level] = {};
            search->phase = BETWEEN_BRANCHES;
            return;
        }
        search->depth--;
    } while (search->levels[search->depth].tried == search->levels[search->depth].candidates);
    struct search_level *level = &search->levels[search->depth];
    level->count = 0;
    level->chunk_first = level->tried;
}

static uint128_t *weights_at(const struct search *search, int depth)
{
    return search->weights +
           (uint64_t)mask_size(search->weighed_depths & mask_below(depth)) * search->capacity;
}

/* Those of the deepest frontier up to `depth` that has any. */
static struct weights weights_up_to(const struct search *search, int depth)
{
    int weighed = (int)bit_width(search->weighed_depths & mask_below(depth + 1)) - 1;
    return {weighed > 0 ? weights_at(search, weighed) : NULL, weighed};
}

static bool is_weighing(const struct search *search)
{
    return search->weighing.next < search->weighing.end;
}

static void go_down(struct search *search)
{
    if (mask_has(search->weighed_depths, ++search->depth))
        search->weighing = weighing_tasks(frontier_of(search), search->group_lanes);
}

static void survey_level(struct gpu_stream *stream, struct search *search)
{
    int depth = search->depth;
    struct condition condition = condition_of(search, step_at(search, depth));
    bool has_weights = mask_has(search->weighed_depths, depth) && !is_weighing(search);
    search->levels[depth].candidates =
        expand_survey(stream, &search->graph, frontier_of(search), &condition,
                      has_weights ? weights_at(search, depth) : NULL, sources_at(search, depth));
    search->levels[depth].is_surveyed = true;
}

/* A step may end here, and a split then needs the level's candidates. So it is surveyed even if
 * that must be done again with the weights. */
static void weigh_frontier(struct gpu_stream *stream, struct search *search)
{
    const struct match_search *plan = search->plan;
    int depth = search->depth, first = 0, end = plan->group_count;
    while (plan->groups[first].depth < depth)
        first++;
    while (plan->groups[end - 1].depth > depth)
        end--;
    struct weighing weighing = {
        search->groups,     first, end, weights_up_to(search, depth - 1), weights_at(search, depth),
        search->group_lanes};
    weigh_slice(stream, &search->graph, frontier_of(search), &weighing, &search->weighing);
    if (depth < plan->visited && !(is_weighing(search) && search->levels[depth].is_surveyed))
        survey_level(stream, search);
}

static void grow_level(struct gpu_stream *stream, struct search *search)
{
    uint64_t depth = (uint64_t)search->depth, capacity = search->capacity;
    struct search_level *level = &search->levels[depth];
    struct frontier frontier = frontier_of(search);
    struct condition condition = condition_of(search, step_at(search, search->depth));
    struct sources sources = sources_at(search, search->depth);
    const struct portion *only = only_at(search, search->depth);
    if (!level->is_surveyed)
        survey_level(stream, search);

    uint64_t end = smaller(level->tried + capacity - level->count, level->candidates);
    level->count += (uint32_t)expand_chunk(
        stream, &search->graph, frontier, &condition, sources, level->tried, end, level->candidates,
        only, search->trials, search->nodes + depth * capacity + level->count);
    level->tried = end;
    /* Descending from a chunk that is less than half full would leave every level below emptier
     * still. */
    bool is_last = end == level->candidates;
    if (is_last || search->is_split_waiting ? level->count > 0 : level->count >= capacity / 2)
        go_down(search);
    else if (is_last)
        go_up(search);
}

static void count_tail(struct gpu_stream *stream, struct search *search, struct match_run *run)
{
    struct search_level *level = &search->levels[search->depth];
    struct tail_work *tail = &search->tail;
    if (level->is_surveyed) {
        tail_stream(stream, &search->graph, frontier_of(search), tail, &run->subgraphs);
    } else {
        for (uint32_t set = 0; set < tail->set_count; set++)
            tail->sets[set] = condition_of(search, search->plan->tail.sets[set]);
        tail->weights = weights_up_to(search, search->depth);
        tail_survey(stream, &search->graph, frontier_of(search), tail, &run->subgraphs);
    }
    *level = {0, true, tail->tasks.next, tail->tasks.next, tail->tasks.end};
    if (tail->tasks.next == tail->tasks.end)
        go_up(search);
}

static struct columns columns_of(const struct search *search)
{
    struct columns columns = {};
    for (int level = 0; level < search->plan->levels; level++)
        columns.of_level[level] = (uint8_t)search->plan->vertex_at[level];
    return columns;
}

static __global__ void write_rows(struct frontier frontier, uint32_t first, uint32_t count,
                                  const uint32_t *vertex_at,
                                  const __grid_constant__ struct columns columns, uint32_t *rows)
{
    uint64_t row = thread_index();
    uint32_t path[MAX_PATTERN_VERTICES];
    if (row < count)
        write_row(frontier, first + (uint32_t)row, vertex_at, columns, count, rows + row, path);
}

static void note_listed(struct search *search, uint64_t count)
{
    struct search_level *level = &search->levels[search->depth];
    search->patience_ms = INFINITY;
    level->chunk_first = level->tried += count;
    level->candidates = frontier_of(search).count;
    if (level->tried == level->candidates)
        go_up(search);
}

static void list_rows(struct gpu_stream *stream, struct search *search, struct chunk *rows)
{
    struct search_level *level = &search->levels[search->depth];
    struct frontier frontier = frontier_of(search);
    uint64_t row_bytes = search->plan->levels * sizeof(uint32_t);
    uint64_t room = rows ? rows->capacity - rows->count : UINT64_MAX;
    uint64_t count = smaller(smaller(frontier.count - level->tried, room),
                             search->capacity * sizeof *search->trials / row_bytes);
    launch_each(stream, write_rows, count, frontier, (uint32_t)level->tried, (uint32_t)count,
                search->graph.vertex_at, columns_of(search), (uint32_t *)search->trials);
    if (rows)
        append_vertex_columns(stream, rows, (const uint32_t *)search->trials, frontier.depth,
                              count);
    else
        tally_add_rows(stream, search->tally, (const uint32_t *)search->trials, count);
    note_listed(search, count);
}

/* A small descent weighs nothing. */
static uint32_t most_small_nodes(const struct gpu_stream *stream, const struct search *search)
{
    return search->weighed_depths
               ? 0
               : (uint32_t)smaller<uint64_t>(stream->tuning->small_level, search->capacity);
}

static struct small_descent small_descent_of(const struct gpu_stream *stream,
                                             const struct search *search, const struct chunk *rows)
{
    struct small_descent descent = {};
    descent.levels = smaller<int>(search->plan->visited - search->depth, MOST_SMALL_LEVELS);
    descent.narrowed_level = -1;
    for (int i = 0, level = search->depth; i < descent.levels; i++, level++) {
        descent.conditions[i] = without_reuse(step_at(search, level));
        if (const struct portion *only = only_at(search, level)) {
            descent.narrowed_level = level;
            descent.only = *only;
        }
    }
    descent.most_nodes = most_small_nodes(stream, search);
    descent.samples = search->samples;
    descent.nodes = search->nodes;
    descent.starts = search->starts;
    descent.origins = search->origins;
    if (rows && search->depth + descent.levels == search->plan->visited) {
        uint64_t fitting = sizeof small_report::cells / sizeof(uint32_t) / search->plan->levels;
        descent.most_rows = (uint32_t)smaller(rows->capacity - rows->count, fitting);
        descent.columns = columns_of(search);
    }
    return descent;
}

/* Starts a level under a small frontier, and goes on down from there. */
static void grow_small_levels(struct gpu_stream *stream, struct search *search, struct chunk *rows)
{
    struct small_descent descent = small_descent_of(stream, search, rows);
    const struct small_report *report =
        small_descend(stream, &search->graph, frontier_of(search), &descent);
    search->samples = false;
    for (int i = 0; report && i < descent.levels; i++, search->depth++) {
        struct small_report::small_level grown = report->levels[i];
        search->levels[search->depth] = {grown.count, true, 0, grown.tried, grown.candidates};
        if (grown.count)
            continue;
        if (grown.tried == grown.candidates)
            go_up(search);
        else
            grow_level(stream, search);
        return;
    }
    if (!report || !descent.most_rows)
        return;
    uint64_t count = report->rows;
    for (int column = 0; column < search->plan->levels; column++)
        memcpy((uint32_t *)rows->columns[column].values + rows->count,
               report->cells + column * count, count * sizeof(uint32_t));
    rows->count += count;
    note_listed(search, count);
}

/* Takes every candidate of a level to be as much work as any other. */
static double progress_of(const struct search *search)
{
    double done = search->first_progress, fraction = 1 - done;
    for (const struct search_level *level = search->levels;
         level <= search->levels + search->depth - is_weighing(search) && level->candidates;
         level++) {
        done += fraction * (double)level->chunk_first / (double)level->candidates;
        fraction *= (double)(level->tried - level->chunk_first) / (double)level->candidates;
    }
    /* Weighing is all that is left to do at the last level, and next to nothing above it. */
    double share = search->depth == search->plan->visited ? 1 : 1e-6;
    return is_weighing(search) ? done + fraction * share * fraction_done(search->weighing) : done;
}

/* The deepest above `level`, or -1. */
static int branch_above(const struct search *search, int level)
{
    while (--level >= 0 && !portion_count(search->branches.at[level]))
        continue;
    return level;
}

void search_step(struct gpu_stream *stream, struct search *search, struct match_run *run,
                 struct chunk *rows)
{
    if (search->patience_ms <= 0)
        search_reconsider(stream, search, run);
    double started_ms = now_ms(), slice_ms = (double)stream->tuning->slice_us / 1000;
    int levels = search->plan->visited + 1;
    if (search->phase == BETWEEN_BRANCHES &&
        (search->branch_level = branch_above(search, levels)) >= 0)
        search->phase = IN_BRANCH;
    /* A whole descent tries at most level_nodes candidates, which is little enough for a slice. */
    for (int depth = -1;
         search->phase != BETWEEN_BRANCHES && search->depth > depth && !stream->failed;) {
        depth = search->depth;
        if (is_weighing(search)) {
            weigh_frontier(stream, search);
            if (is_weighing(search) || now_ms() - started_ms > slice_ms)
                break;
        }
        if (depth == search->plan->visited && (rows || search->tally))
            list_rows(stream, search, rows);
        else if (depth == search->plan->visited)
            count_tail(stream, search, run);
        else if (search->levels[depth].is_surveyed ||
                 frontier_of(search).count > most_small_nodes(stream, search))
            grow_level(stream, search);
        else
            grow_small_levels(stream, search, rows);
    }
    search->patience_ms -= now_ms() - started_ms;
    run->base.finished = search->phase == BETWEEN_BRANCHES && branch_above(search, levels) < 0;
    if (run->base.finished)
        run->base.progress = 1;
    else if (search->phase == IN_BRANCH && branch_above(search, search->branch_level) < 0)
        run->base.progress = larger(run->base.progress, smaller(progress_of(search), 1.0));
}
