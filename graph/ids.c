#include "graph/ids.h"

#include "graph/ids_table.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <stdlib.h>
#include <string.h>

struct ids *ids_range(int64_t first, uint32_t count)
{
    struct ids *ids = malloc(sizeof *ids);
    struct id_run *run = malloc(sizeof *run);
    if (!ids || !run) {
        free(ids);
        free(run);
        return NULL;
    }
    *run = (struct id_run){.integer_count = count, .first = first};
    *ids = (struct ids){.newest = run, .declared = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    return ids;
}

struct ids *ids_new_undeclared(struct error *err)
{
    struct ids *ids = ids_range(0, 0);
    if (ids)
        ids->declared = false;
    else
        error_no_host_memory(err);
    return ids;
}

uint32_t ids_count(const struct ids *ids)
{
    return ids->newest->first_vertex + id_run_count(ids->newest);
}

struct id ids_get(const struct ids *ids, uint32_t vertex)
{
    const struct id_run *run = ids->newest;
    while (vertex < run->first_vertex)
        run = run->earlier;
    return id_run_at(run, id_place_of(run->places, vertex - run->first_vertex));
}

bool ids_find(const struct ids *ids, struct id id, uint32_t *vertex)
{
    if (id.name)
        id = id_from_text(id.name, id.length);
    for (const struct id_run *run = ids->newest; run; run = run->earlier) {
        uint32_t place = id_run_lower_bound(run, id, 0, id_run_count(run));
        if (place < id_run_count(run) && id_compare(id_run_at(run, place), id) == 0) {
            *vertex = id_run_vertex(run, place);
            return true;
        }
    }
    return false;
}

uint32_t ids_count_starting(const struct ids *ids, const char *start, size_t length)
{
    struct id lowest = {.name = start, .length = length};
    uint32_t count = 0;
    for (const struct id_run *run = ids->newest; run; run = run->earlier) {
        uint32_t high = id_run_count(run);
        uint32_t first = id_run_lower_bound(run, lowest, run->integer_count, high), low = first;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            struct id name = id_run_at(run, middle);
            if (name.name && name.length >= length && memcmp(name.name, start, length) == 0)
                low = middle + 1;
            else
                high = middle;
        }
        count += low - first;
    }
    return count;
}

size_t ids_longest_name(const struct ids *ids)
{
    size_t longest = 0;
    for (const struct id_run *run = ids->newest; run; run = run->earlier)
        longest = larger(run->longest_name, longest);
    return longest;
}

bool ids_are_in_order(const struct ids *ids)
{
    return !ids->out_of_order;
}

struct ids *ids_retain(struct ids *ids)
{
    refcount_retain(&ids->refcount);
    return ids;
}

void ids_free(struct ids *ids)
{
    if (!ids || !refcount_release(&ids->refcount))
        return;
    id_run_free(ids->newest);
    counted_free((void *)ids->places.vertex_at);
    pthread_mutex_destroy(&ids->lock);
    free(ids);
}

/* Finding an id is as much work as so many of run_steps()'s items. */
enum { PART_IDS = 1 << 11, ITEMS_PER_ID = 16 };

struct search {
    const struct ids *ids;
    const struct id_run *wanted;
    uint32_t *vertices;
};

/* The place of `id`, which is at least `low`, in steps that double. */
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

uint32_t *ids_find_all(const struct ids *ids, const struct ids *wanted, struct host_work work)
{
    uint32_t count = ids_count(wanted);
    struct search search = {ids, wanted->newest,
                            counted_alloc(work.budget, count * sizeof(uint32_t), work.err)};
    if (search.vertices && run_steps(search_part, &search, divide_up(count, PART_IDS),
                                     (uint64_t)count * ITEMS_PER_ID, work.control, work.err))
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
