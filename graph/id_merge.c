#include "graph/id_merge.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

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
                      uint32_t later, const struct control *control, struct error *err)
{
    uint32_t count = id_run_count(run), place = 0;
    const uint32_t *next = order + count, *end = next + later;
    struct id waiting = next < end ? ids_get(ids, *next) : (struct id){0};
    for (uint32_t out = 0; place < count; out++) {
        if (!check_now_and_then(control, out, err))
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
                           struct budget *budget, const struct control *control, struct error *err)
{
    uint32_t first = oldest->first_vertex, end = ids_count(ids), later = 0;
    uint32_t *order = counted_alloc(budget, (end - first) * (2 * sizeof *order), err);
    for (const struct id_run *run = ids->newest; order && run != oldest->earlier;
         run = run->earlier) {
        if (!merge_run(ids, run, order + (run->first_vertex - first), later, control, err)) {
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

bool ids_places(struct ids *ids, struct budget *budget, const struct control *control,
                struct id_places *places, struct error *err)
{
    const struct id_run *oldest = ids->newest;
    if (!ids->out_of_order || !oldest->earlier) {
        *places = oldest->places;
        return true;
    }
    while (oldest->earlier)
        oldest = oldest->earlier;
    pthread_mutex_lock(&ids->lock);
    uint32_t *order =
        ids->places.vertex_at ? NULL : ids_merged_order(ids, oldest, budget, control, err);
    if (order)
        ids->places = id_places_from_order(order, 0, ids_count(ids));
    *places = ids->places;
    pthread_mutex_unlock(&ids->lock);
    return places->vertex_at != NULL;
}
