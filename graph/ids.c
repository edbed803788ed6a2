#include "graph/ids.h"

#include "graph/ids_table.h"
#include "runtime/counted.h"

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
        longest = run->longest_name > longest ? run->longest_name : longest;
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
