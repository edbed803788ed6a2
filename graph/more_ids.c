#include "graph/more_ids.h"

#include "graph/edges.h"
#include "graph/overlay.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <string.h>

struct id id_of_vertex(const void *from, uint32_t number)
{
    return ids_get(from, number);
}

static struct id chosen_id(const struct id_choice *choice, uint32_t place)
{
    return choice->get(choice->from, choice->chosen ? choice->chosen[place] : place);
}

static bool size_run(const struct id_choice *choice, struct id_run *run, struct host_work work)
{
    size_t name_bytes = 0;
    bool has_gap = false;
    for (uint32_t place = 0; place < choice->count; place++) {
        if (!check_now_and_then(work.control, place, work.err))
            return false;
        struct id id = chosen_id(choice, place);
        if (id.name) {
            run->name_count++;
            name_bytes += id.length;
            run->longest_name = larger(id.length, run->longest_name);
        } else {
            run->first = run->integer_count++ ? run->first : id.integer;
            has_gap |= (uint64_t)id.integer - (uint64_t)run->first != place;
        }
    }
    if (has_gap && !(run->integers = counted_alloc(work.budget,
                                                   run->integer_count * sizeof(int64_t), work.err)))
        return false;
    if (run->name_count == 0)
        return true;
    run->name_starts =
        counted_alloc(work.budget, (run->name_count + 1) * sizeof(uint64_t), work.err);
    return run->name_starts && (run->names = counted_alloc(work.budget, name_bytes, work.err));
}

static bool fill_run(const struct id_choice *choice, struct id_run *run, struct host_work work)
{
    for (uint32_t place = 0; place < choice->count; place++) {
        if (!check_now_and_then(work.control, place, work.err))
            return false;
        struct id id = chosen_id(choice, place);
        if (id.name && run->names) {
            uint64_t *start = &run->name_starts[place - run->integer_count];
            memcpy(run->names + start[0], id.name, id.length);
            start[1] = start[0] + id.length;
        } else if (run->integers) {
            run->integers[place] = id.integer;
        }
    }
    return true;
}

struct ids *ids_choose(const struct id_choice *choice, struct host_work work)
{
    struct ids *ids = ids_new_undeclared(work.err);
    if (!ids)
        return NULL;
    if (size_run(choice, ids->newest, work) && fill_run(choice, ids->newest, work))
        return ids;
    ids_free(ids);
    return NULL;
}

bool ids_have_room(const struct ids *ids, uint32_t newcomers, struct error *err)
{
    return newcomers <= MAX_VERTICES - ids_count(ids) ||
           error_set(err, ERR_TOO_LARGE,
                     "%u vertices and %u new ones are more than the %u that a graph can have; "
                     "leave some out",
                     ids_count(ids), newcomers, MAX_VERTICES);
}

static bool is_range(const struct id_run *run)
{
    return !run->integers && run->name_count == 0 && !run->places.vertex_at;
}

/* Ids that are handed out by a counter stay one range, however they arrive. */
static bool continues_range(const struct id_run *run, const struct id_run *earlier)
{
    return is_range(run) && is_range(earlier) && run->first > earlier->first &&
           (uint64_t)run->first - (uint64_t)earlier->first == earlier->integer_count;
}

/* `next` has one run, which nothing shares yet. */
static void put_after(struct ids *next, const struct ids *ids)
{
    struct id_run *run = next->newest, *earlier = ids->newest;
    uint32_t count = ids_count(ids);
    next->out_of_order = ids->out_of_order ||
                         (count > 0 && id_compare(ids_get(ids, count - 1), id_run_at(run, 0)) > 0);
    run->first_vertex = count;
    if (continues_range(run, earlier)) {
        run->first = earlier->first;
        run->first_vertex = earlier->first_vertex;
        run->integer_count += earlier->integer_count;
        earlier = earlier->earlier;
    }
    run->earlier = id_run_retain(earlier);
}

/* For each id an integer or the start of a name, and its place both ways. */
static uint64_t bytes_once_merged(const struct id_run *run)
{
    return id_run_count(run) * (sizeof(uint64_t) + 2 * sizeof(uint32_t)) + id_run_name_bytes(run);
}

/* A merge only makes searches faster, and needs room for a second copy. So it may take half of what
 * is free and no more, and ids can fill the budget. */
static const struct id_run *oldest_due_to_merge(const struct id_run *run,
                                                const struct budget *budget)
{
    uint64_t count = id_run_count(run), bytes = bytes_once_merged(run);
    for (; run->earlier && is_due_to_merge(count, id_run_count(run->earlier)); run = run->earlier) {
        count += id_run_count(run->earlier);
        bytes += bytes_once_merged(run->earlier);
        if (bytes > budget_left(budget) / 2)
            break;
    }
    return run;
}

/* The same ids, with one run in place of those from `oldest` on. */
static struct ids *merge_runs(const struct ids *ids, const struct id_run *oldest,
                              struct host_work work)
{
    uint32_t first = oldest->first_vertex, count = ids_count(ids) - first;
    uint32_t *order = ids_merged_order(ids, oldest, work);
    struct id_choice sorted = {id_of_vertex, ids, order, count};
    struct ids *merged = order ? ids_choose(&sorted, work) : NULL;
    if (merged) {
        merged->out_of_order = ids->out_of_order;
        merged->newest->first_vertex = first;
        merged->newest->earlier = id_run_retain(oldest->earlier);
        merged->newest->places = id_places_from_order(order, first, count);
    } else {
        counted_free(order);
    }
    return merged;
}

bool ids_extend(struct ids **ids, const struct id_choice *newcomers, struct host_work work)
{
    if (*ids && !ids_have_room(*ids, newcomers->count, work.err))
        return false;
    struct ids *next = ids_choose(newcomers, work);
    if (next && *ids) {
        put_after(next, *ids);
        const struct id_run *oldest = oldest_due_to_merge(next->newest, work.budget);
        if (oldest != next->newest) {
            struct ids *merged = merge_runs(next, oldest, work);
            ids_free(next);
            next = merged;
        }
    }
    if (next) {
        ids_free(*ids);
        *ids = next;
    }
    return next != NULL;
}

struct id_totals ids_totals(const struct ids *ids)
{
    struct id_totals totals = {0};
    int64_t highest = 0;
    for (const struct id_run *run = ids->newest; run; run = run->earlier) {
        totals.names += run->name_count;
        totals.name_bytes += id_run_name_bytes(run);
        if (run->integer_count == 0)
            continue;
        int64_t low = id_run_at(run, 0).integer;
        int64_t high = id_run_at(run, run->integer_count - 1).integer;
        totals.lowest = totals.integers && totals.lowest < low ? totals.lowest : low;
        highest = totals.integers && highest > high ? highest : high;
        totals.integers += run->integer_count;
        totals.lists_integers |= run->integers != NULL;
    }
    totals.lists_integers |=
        totals.integers && (uint64_t)highest - (uint64_t)totals.lowest != totals.integers - 1;
    return totals;
}

/* `order` has a gap as long as the run, and then `later` vertices in order. Writing never overtakes
 * reading, and when the run is used up the rest are where they belong. */
static bool merge_run(const struct ids *ids, const struct id_run *run, uint32_t *order,
                      uint32_t later, struct host_work work)
{
    uint32_t count = id_run_count(run), place = 0;
    const uint32_t *next = order + count, *end = next + later;
    struct id waiting = next < end ? ids_get(ids, *next) : (struct id){0};
    for (uint32_t out = 0; place < count; out++) {
        if (!check_now_and_then(work.control, out, work.err))
            return false;
        if (next == end || id_compare(id_run_at(run, place), waiting) < 0) {
            order[out] = id_run_vertex(run, place++);
        } else {
            order[out] = *next++;
            waiting = next < end ? ids_get(ids, *next) : waiting;
        }
    }
    return true;
}

/* Runs grow geometrically towards the oldest, so all the merges together take linear time. */
uint32_t *ids_merged_order(const struct ids *ids, const struct id_run *oldest,
                           struct host_work work)
{
    uint32_t first = oldest->first_vertex, end = ids_count(ids), later = 0;
    uint32_t *order = counted_alloc(work.budget, (end - first) * (2 * sizeof *order), work.err);
    for (const struct id_run *run = ids->newest; order && run != oldest->earlier;
         run = run->earlier) {
        if (!merge_run(ids, run, order + (run->first_vertex - first), later, work)) {
            counted_free(order);
            return NULL;
        }
        later += id_run_count(run);
    }
    return order;
}

struct id_places id_places_from_order(uint32_t *order, uint32_t first, uint32_t count)
{
    uint32_t *place_of = order + count;
    bool moved = false;
    for (uint32_t place = 0; place < count; place++) {
        order[place] -= first;
        place_of[order[place]] = place;
        moved |= order[place] != place;
    }
    if (moved)
        return (struct id_places){order, place_of};
    counted_free(order);
    return (struct id_places){0};
}

bool ids_places(struct ids *ids, struct id_places *places, struct host_work work)
{
    if (!ids->out_of_order || !ids->newest->earlier) {
        *places = ids->newest->places;
        return true;
    }
    const struct id_run *oldest = ids_oldest_run(ids);
    pthread_mutex_lock(&ids->lock);
    uint32_t *order = ids->places.vertex_at ? NULL : ids_merged_order(ids, oldest, work);
    if (order)
        ids->places = id_places_from_order(order, 0, ids_count(ids));
    *places = ids->places;
    pthread_mutex_unlock(&ids->lock);
    return places->vertex_at != NULL;
}
