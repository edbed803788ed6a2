#include "cpu/match/search/walker.h"

#include "query/tail.h"

#include <string.h>

enum {
    STEPS_PER_MOVE = 4, /* For a turn of the walk that reads no list. */
    /* Rows are claimed this many at a time, since all walkers contend for the count. */
    ROW_BATCH = 64,
};

/* A piece is one frame, the path to it and its weight. A limit of 0 stands for that of the first
 * level. */
enum {
    DETAIL_LEVEL,
    DETAIL_NEXT,
    DETAIL_LIMIT,
    DETAIL_WEIGHT,
    DETAIL_PATH = DETAIL_WEIGHT + sizeof(uint128_t) / sizeof(uint32_t)
};

bool walker_is_idle(const struct walker *walker)
{
    return walker->depth == 0 && !walker->tail.under_way;
}

static inline void fetch_candidates(struct walker *walker, int level)
{
    struct frame *frame = &walker->frames[level];
    struct window window = finder_window(&walker->finder, level, frame->next, frame->limit);
    frame->pending = window.ids;
    frame->next = window.end;
}

/* Only a first window that reaches the limit shows all of the level's candidates. */
static inline void open_frame(struct walker *walker, int level)
{
    struct frame *frame = &walker->frames[level];
    uint32_t needed = walker->finder.program->search->steps[level].min_candidates;
    *frame = (struct frame){.limit = finder_limit(&walker->finder, level)};
    if (!needed || !frame->limit)
        return;
    fetch_candidates(walker, level);
    if (frame->next == frame->limit && frame->pending.length < needed)
        frame->pending.length = 0;
}

static inline void add_ways(struct walker *walker, uint128_t ways)
{
    if (walker->finder.program->search->group_count)
        ways = capped_product(ways, walker->weights[walker->depth]);
    walker->found = capped_sum(walker->found, ways);
}

/* Every level so far has its vertex, and `next` is the first group that has not been measured. */
static inline void go_on(struct walker *walker, const struct match_group *next)
{
    const struct match_search *search = walker->finder.program->search;
    if (next < search->groups + search->group_count && next->depth == walker->depth) {
        walker->tail = (struct tail_measure){.under_way = true, .group = next};
        walker->group = (struct group_measure){0};
    } else if (walker->depth < search->visited) {
        open_frame(walker, walker->depth++);
    } else if (search->tail.set_count) {
        walker->tail = (struct tail_measure){.under_way = true};
    } else {
        add_ways(walker, 1);
    }
}

static inline void descend(struct walker *walker)
{
    const struct program *program = walker->finder.program;
    int depth = walker->depth;
    walker->weights[depth] = depth ? walker->weights[depth - 1] : 1;
    go_on(walker, program->search->groups + program->first_group[depth]);
}

static void measure_group(struct walker *walker)
{
    const struct match_group *group = walker->tail.group;
    if (!group_measure_window(&walker->finder, group, &walker->group))
        return;
    uint128_t *weight = &walker->weights[walker->depth];
    *weight = capped_product(*weight, group_ways(group, walker->group.sizes));
    walker->finder.steps += (uint64_t)STEPS_PER_MOVE << group->sets;
    walker->tail.under_way = false;
    if (*weight)
        go_on(walker, group + 1);
}

void walker_start(struct walker *walker)
{
    walker->depth = 0;
    descend(walker);
}

static inline bool is_barred(const struct finder *finder, int level, uint32_t vertex)
{
    bool barred = false;
    for (uint64_t levels = finder->program->sets[level].distinct; levels; levels &= levels - 1)
        barred |= finder->vertex_at[__builtin_ctzll(levels)] == vertex;
    for (uint64_t levels = finder->program->sets[level].above; levels; levels &= levels - 1)
        barred |= finder->vertex_at[__builtin_ctzll(levels)] > vertex;
    return barred;
}

/* Counts the set's candidates from `*next` on, for one window, and advances `*next`. */
static inline uint32_t count_window(struct finder *finder, int set, uint32_t *next, uint32_t limit)
{
    const struct set_recipe *recipe = &finder->program->sets[set];
    bool everything = recipe->kind == SET_EVERYTHING;
    struct window window =
        everything ? (struct window){.end = limit} : finder_window(finder, set, *next, limit);
    uint32_t count = everything ? limit : window.ids.length;
    for (uint64_t levels = recipe->distinct; levels && count; levels &= levels - 1) {
        uint32_t taken = finder->vertex_at[__builtin_ctzll(levels)];
        count -= taken < window.end && (everything || span_contains(window.ids, taken));
        finder->steps += STEPS_PER_MOVE;
    }
    *next = window.end;
    return count;
}

static inline void measure_tail(struct walker *walker)
{
    struct finder *finder = &walker->finder;
    const struct match_search *search = finder->program->search;
    const uint32_t *chosen = search->tail.chosen;
    struct tail_measure *tail = &walker->tail;
    int set = search->visited + tail->set;
    uint32_t limit = finder_limit(finder, set), *sizes = tail->sizes;
    if (tail->next < limit)
        sizes[tail->set] += count_window(finder, set, &tail->next, limit);
    if (tail->next < limit)
        return;

    tail->next = 0;
    if (tail->set < 2 && sizes[tail->set] < chosen[tail->set]) {
        tail->under_way = false;
    } else if (++tail->set == search->tail.set_count) {
        uint128_t ways = chosen[1] ? tail_ways(chosen, sizes[0], sizes[1], sizes[2])
                                   : capped_choices(sizes[0], chosen[0]);
        add_ways(walker, ways);
        finder->steps += chosen[0] * (chosen[1] ? chosen[0] + chosen[1] : 1) * STEPS_PER_MOVE;
        tail->under_way = false;
    }
}

/* Turns pending candidates of the last level into rows. False once there is no room for more. */
static bool write_rows(struct walker *walker, struct chunk *rows)
{
    struct finder *finder = &walker->finder;
    const struct match_search *search = finder->program->search;
    const struct search_view *view = &finder->program->view;
    int last = search->levels - 1;
    struct span *pending = &walker->frames[last].pending;
    uint32_t positions[ROW_BATCH], count = 0, examined = 0;
    for (; examined < pending->length && count < ROW_BATCH; examined++)
        if (frame_owns(&walker->frames[last], pending->ids[examined]) &&
            !is_barred(finder, last, pending->ids[examined]))
            positions[count++] = examined;

    uint64_t first = __atomic_fetch_add(&rows->count, count, __ATOMIC_RELAXED);
    uint32_t written = first < rows->capacity ? smaller(count, rows->capacity - first) : 0;
    for (int level = 0; level <= last && written; level++) {
        uint32_t *column = (uint32_t *)rows->columns[search->vertex_at[level]].values + first;
        for (uint32_t row = 0; row < written; row++)
            column[row] = search_view_graph_vertex(
                view, level < last ? finder->vertex_at[level] : pending->ids[positions[row]]);
    }
    *pending = span_skip(*pending, written < count ? positions[written] : examined);
    finder->steps += (uint64_t)examined * search->levels;
    return first + count < rows->capacity;
}

bool walker_advance(struct walker *walker, uint64_t steps, struct chunk *rows)
{
    struct finder *finder = &walker->finder;
    for (finder->steps = 0; finder->steps < steps; finder->steps += STEPS_PER_MOVE) {
        if (walker->tail.under_way) {
            if (walker->tail.group)
                measure_group(walker);
            else
                measure_tail(walker);
            continue;
        }
        if (walker->depth == 0)
            return false;
        int level = walker->depth - 1;
        struct frame *frame = &walker->frames[level];
        if (frame->pending.length == 0) {
            if (frame->next < frame->limit)
                fetch_candidates(walker, level);
            else
                walker->depth--;
        } else if (!frame_owns(frame, frame->pending.ids[0])) {
            frame_skip_others(frame);
        } else if (rows && walker->depth == finder->program->search->levels) {
            if (!write_rows(walker, rows))
                return false;
        } else {
            uint32_t vertex = frame->pending.ids[0];
            frame->pending = span_skip(frame->pending, 1);
            if (!is_barred(finder, level, vertex)) {
                finder_assign(finder, level, vertex);
                descend(walker);
            }
        }
    }
    return true;
}

/* Whether the level's vertex is assigned and being worked on. */
static bool is_busy_at(const struct walker *walker, int level)
{
    return level < walker->depth - 1 || walker->tail.under_way;
}

int walker_spare_level(const struct walker *walker)
{
    for (int level = 0; level < walker->depth; level++) {
        const struct frame *frame = &walker->frames[level];
        if (is_busy_at(walker, level) ? frame_first(frame) < frame->limit
                                      : frame->pending.length > 1)
            return level;
    }
    return -1;
}

/* Starts an idle walker on `frame` at the level `shared`, under the vertices of `path`. */
static void resume(struct walker *taker, const uint32_t *path, int shared, struct frame frame,
                   uint128_t weight)
{
    struct finder *finder = &taker->finder;
    for (int level = 0; level <= shared; level++) {
        /* The taker passes through these levels without fetching, yet later sets start from them.
         */
        if (finder->program->sets[level].is_base)
            finder_window(finder, level, 0, finder_limit(finder, level));
        if (level < shared)
            finder_assign(finder, level, path[level]);
        taker->frames[level] = (struct frame){0};
    }
    taker->frames[shared] = frame;
    taker->weights[shared] = weight;
    taker->depth = shared + 1;
    fetch_candidates(taker, shared);
}

void walker_give(struct walker *giver, struct walker *taker)
{
    int level = walker_spare_level(giver);
    struct frame *frame = &giver->frames[level];
    resume(taker, giver->finder.vertex_at, level, frame_cut(frame, frame->pending.length / 2),
           giver->weights[level]);
}

void walker_split(struct walker *giver, struct job_piece *piece)
{
    const struct finder *finder = &giver->finder;
    for (int level = 0; level < giver->depth; level++)
        frame_skip_others(&giver->frames[level]);
    int level = walker_spare_level(giver);
    *piece = (struct job_piece){0};
    if (level < 0)
        return;

    /* A vertex that has outlasted a whole piece may be a hub. Halving the rest of its level again
     * and again would put off the splitting of what lies under it. */
    bool is_stuck = is_busy_at(giver, level) && finder->stamps[level + 1] <= giver->split_at &&
                    giver->split_at < finder->clock;
    struct frame *frame = &giver->frames[level];
    struct frame given = is_stuck ? frame_cut(frame, 0) : frame_halve(frame);
    giver->split_at = finder->clock;
    *piece = (struct job_piece){
        given.part, larger(given.parts, 1),
        .detail = {
            [DETAIL_LEVEL] = level, [DETAIL_NEXT] = given.next, [DETAIL_LIMIT] = given.limit}};
    memcpy(piece->detail + DETAIL_WEIGHT, &giver->weights[level], sizeof *giver->weights);
    memcpy(piece->detail + DETAIL_PATH, finder->vertex_at, level * sizeof *finder->vertex_at);
}

void walker_take(struct walker *taker, const struct job_piece *piece)
{
    const uint32_t *detail = piece->detail;
    if (taker->finder.program->search->visited == 0) {
        if (piece->part == 0)
            walker_start(taker);
        return;
    }
    struct frame frame = {.next = detail[DETAIL_NEXT],
                          .limit = detail[DETAIL_LIMIT] ? detail[DETAIL_LIMIT]
                                                        : finder_limit(&taker->finder, 0),
                          .part = piece->part,
                          .parts = piece->parts > 1 ? piece->parts : 0};
    uint128_t weight = 1;
    if (detail[DETAIL_LEVEL])
        memcpy(&weight, detail + DETAIL_WEIGHT, sizeof weight);
    if (frame.next < frame.limit)
        resume(taker, detail + DETAIL_PATH, (int)detail[DETAIL_LEVEL], frame, weight);
}

/* The part of the graph that the vertices in [begin, end) and their lists make up. Without the
 * ordered CSR nothing sums their lengths, so all count alike. */
static double weight_of(const struct search_view *view, uint32_t begin, uint32_t end)
{
    if (!view->ordered)
        return (double)(end - begin) / view->vertices;
    const struct csr *lists = &view->ordered->csr[EITHER_WAY];
    return (double)(lists->offsets[end] - lists->offsets[begin] + end - begin) /
           (double)(lists->arcs + lists->vertices);
}

/* Each level divides its parent's part among all vertices by weight; a pin gets the whole. */
double walker_remaining(const struct walker *walker)
{
    const struct program *program = walker->finder.program;
    double remaining = 0, part = 1;
    for (int level = 0; level < walker->depth; level++) {
        const struct frame *frame = &walker->frames[level];
        bool pinned = program->sets[level].pin != NO_PIN;
        uint32_t first = frame_first(frame), vertex = walker->finder.vertex_at[level];
        if (first < frame->limit)
            remaining += pinned ? part
                                : part * weight_of(&program->view, first, frame->limit) /
                                      (double)larger(frame->parts, 1);
        if (!pinned && is_busy_at(walker, level))
            part *= weight_of(&program->view, vertex, vertex + 1);
    }
    return walker->tail.under_way ? remaining + part : remaining;
}
