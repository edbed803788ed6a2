#include "cpu/match/search/walker.h"

#include "graph/match/tail.h"

enum {
    STEPS_PER_MOVE = 4,
    /* Rows are claimed this many at a time, since all walkers contend for the count. */
    ROW_BATCH = 64,
};

bool walker_is_idle(const struct walker *walker)
{
    return walker->depth == 0 && !walker->tail.under_way;
}

/* Every level so far has its vertex. */
static inline void descend(struct walker *walker)
{
    const struct match_search *search = walker->finder.program->search;
    int level = walker->depth;
    if (level < search->visited)
        walker->frames[walker->depth++] =
            (struct frame){.limit = finder_limit(&walker->finder, level)};
    else if (search->tail.set_count)
        walker->tail = (struct tail_measure){.under_way = true};
    else
        walker->found++;
}

void walker_start(struct walker *walker)
{
    descend(walker);
}

static inline void fetch_candidates(struct walker *walker, int level)
{
    struct frame *frame = &walker->frames[level];
    struct window window = finder_window(&walker->finder, level, frame->next, frame->limit);
    frame->pending = window.ids;
    frame->next = window.end;
}

static inline bool is_taken(const struct finder *finder, int level, uint32_t vertex)
{
    bool taken = false;
    for (uint64_t levels = finder->program->sets[level].distinct; levels; levels &= levels - 1)
        taken |= finder->vertex_at[__builtin_ctzll(levels)] == vertex;
    return taken;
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
        walker->found = capped_sum(walker->found, ways);
        finder->steps += chosen[0] * (chosen[1] ? chosen[0] + chosen[1] : 1) * STEPS_PER_MOVE;
        tail->under_way = false;
    }
}

/* Turns pending candidates of the last level into rows. False once there is no room for more. */
static bool write_rows(struct walker *walker, struct match_rows *rows)
{
    struct finder *finder = &walker->finder;
    const struct match_search *search = finder->program->search;
    const uint32_t *graph_vertices = finder->program->ranked->dag->graph_vertices;
    int last = search->levels - 1;
    struct span *pending = &walker->frames[last].pending;
    uint32_t positions[ROW_BATCH], count = 0, examined = 0;
    for (; examined < pending->length && count < ROW_BATCH; examined++)
        if (!is_taken(finder, last, pending->ids[examined]))
            positions[count++] = examined;

    uint64_t first = __atomic_fetch_add(&rows->count, count, __ATOMIC_RELAXED);
    uint32_t written = 0;
    for (; written < count && first + written < rows->capacity; written++) {
        uint32_t *row = rows->vertices + (first + written) * search->levels;
        for (int level = 0; level < last; level++)
            row[search->vertex_at[level]] = graph_vertices[finder->vertex_at[level]];
        row[search->vertex_at[last]] = graph_vertices[pending->ids[positions[written]]];
    }
    *pending = span_skip(*pending, written < count ? positions[written] : examined);
    finder->steps += (uint64_t)examined * search->levels;
    return first + count < rows->capacity;
}

bool walker_advance(struct walker *walker, uint64_t steps, struct match_rows *rows)
{
    struct finder *finder = &walker->finder;
    for (finder->steps = 0; finder->steps < steps; finder->steps += STEPS_PER_MOVE) {
        if (walker->tail.under_way) {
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
        } else if (rows && walker->depth == finder->program->search->levels) {
            if (!write_rows(walker, rows))
                return false;
        } else {
            uint32_t vertex = frame->pending.ids[0];
            frame->pending = span_skip(frame->pending, 1);
            if (!is_taken(finder, level, vertex)) {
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

static uint32_t first_remaining(const struct frame *frame)
{
    return frame->pending.length ? frame->pending.ids[0] : frame->next;
}

int walker_spare_level(const struct walker *walker)
{
    for (int level = 0; level < walker->depth; level++) {
        const struct frame *frame = &walker->frames[level];
        if (is_busy_at(walker, level) ? first_remaining(frame) < frame->limit
                                      : frame->pending.length > 1)
            return level;
    }
    return -1;
}

void walker_share(struct walker *giver, struct walker *taker)
{
    int shared = walker_spare_level(giver);
    struct frame *frame = &giver->frames[shared];
    uint32_t kept = frame->pending.length / 2;
    uint32_t cut = frame->pending.length ? frame->pending.ids[kept] : frame->next;

    struct finder *finder = &taker->finder;
    for (int level = 0; level <= shared; level++) {
        /* The taker passes through these levels without fetching, yet later sets start from them.
         */
        if (finder->program->sets[level].is_base)
            finder_window(finder, level, 0, finder_limit(finder, level));
        if (level < shared)
            finder_assign(finder, level, giver->finder.vertex_at[level]);
        taker->frames[level] = (struct frame){0};
    }
    taker->frames[shared] = (struct frame){.next = cut, .limit = frame->limit};
    taker->depth = shared + 1;
    fetch_candidates(taker, shared);
    *frame = (struct frame){{frame->pending.ids, kept}, cut, cut};
}

/* The part of the graph that the vertices in [begin, end) and their lists make up. */
static double weight_of(const struct adjacency *lists, uint32_t begin, uint32_t end)
{
    return (double)(lists->offsets[end] - lists->offsets[begin] + end - begin) /
           (double)(lists->arcs + lists->vertices);
}

/* Each level divides its parent's part among all vertices by weight; a pin gets the whole. */
double walker_remaining(const struct walker *walker)
{
    const struct program *program = walker->finder.program;
    const struct adjacency *lists = &program->ranked->lists[EITHER_WAY];
    double remaining = 0, part = 1;
    for (int level = 0; level < walker->depth; level++) {
        const struct frame *frame = &walker->frames[level];
        bool pinned = program->sets[level].pin != NO_PIN;
        uint32_t first = first_remaining(frame), vertex = walker->finder.vertex_at[level];
        if (first < frame->limit)
            remaining += pinned ? part : part * weight_of(lists, first, frame->limit);
        if (!pinned && is_busy_at(walker, level))
            part *= weight_of(lists, vertex, vertex + 1);
    }
    return walker->tail.under_way ? remaining + part : remaining;
}
