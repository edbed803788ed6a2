#include "graph/id_search.h"

#include "graph/ids_table.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

enum { PART_IDS = 1 << 14 };

struct search {
    const struct ids *ids;
    const struct id_run *wanted;
    uint32_t *vertices;
};

/* The rank of `id`, which is at least `low`, in steps that double. */
static uint32_t gallop(const struct id_run *run, struct id id, uint32_t low)
{
    uint32_t count = id_run_count(run), high = low;
    for (uint32_t step = 1; high < count && id_compare(id_run_at(run, high), id) < 0; step *= 2) {
        low = high + 1;
        high = step < count - high ? high + step : count;
    }
    return low == high ? low : id_run_lower_bound(run, id, low, high);
}

/* For wanted integers, where the run's are consecutive. */
static void search_range(const struct search *search, const struct id_run *run, uint32_t first,
                         uint32_t end)
{
    const struct id_run wanted = *search->wanted, range = *run;
    for (uint32_t i = first; i < end; i++) {
        uint64_t place = (uint64_t)id_run_at(&wanted, i).integer - (uint64_t)range.first;
        if (place < range.integer_count)
            search->vertices[i] = id_run_vertex(&range, (uint32_t)place);
    }
}

/* Both sides are sorted, so each search starts where the last one ended. */
static void search_sorted(const struct search *search, const struct id_run *run, uint32_t first,
                          uint32_t end)
{
    for (uint32_t i = first, place = 0; i < end; i++) {
        struct id id = id_run_at(search->wanted, i);
        if ((place = gallop(run, id, place)) == id_run_count(run))
            return;
        if (id_compare(id_run_at(run, place), id) == 0)
            search->vertices[i] = id_run_vertex(run, place);
    }
}

static bool search_part(void *context, size_t part, struct error *err)
{
    (void)err;
    const struct search *search = context;
    uint32_t first = part * PART_IDS, end = step_end(part, PART_IDS, id_run_count(search->wanted));
    for (uint32_t i = first; i < end; i++)
        search->vertices[i] = NO_VERTEX;
    bool wants_names = end > search->wanted->integer_count;
    for (const struct id_run *run = search->ids->newest; run; run = run->earlier) {
        if (run->integers || wants_names)
            search_sorted(search, run, first, end);
        else
            search_range(search, run, first, end);
    }
    return true;
}

uint32_t *ids_find_all(const struct ids *ids, const struct ids *wanted, struct budget *budget,
                       const struct control *control, struct error *err)
{
    uint32_t count = ids_count(wanted);
    struct search search = {ids, wanted->newest,
                            counted_alloc(budget, count * sizeof(uint32_t), err)};
    if (search.vertices &&
        run_steps(search_part, &search, step_count(PART_IDS, count), count, control, err))
        return search.vertices;
    counted_free(search.vertices);
    return NULL;
}

uint32_t ids_count_in_range(const struct ids *ids, int64_t first, uint32_t count)
{
    uint32_t found = 0;
    for (const struct id_run *run = ids->newest; count > 0 && run; run = run->earlier) {
        struct id lowest = {.integer = first}, highest = {.integer = first + (count - 1)};
        uint32_t low = id_run_lower_bound(run, lowest, 0, run->integer_count);
        uint32_t high = id_run_lower_bound(run, highest, low, run->integer_count);
        high += high < run->integer_count && id_run_at(run, high).integer == highest.integer;
        found += high - low;
    }
    return found;
}
