/* The inside of `struct ids`, for the code that fills it in, merges it or stores it. */
#pragma once

#include "graph/id.h"
#include "graph/id_places.h"
#include "runtime/refcount.h"

#include <pthread.h>

/* The ids of consecutive vertices, sorted. The arrays are counted memory. */
struct id_run {
    struct refcount refcount;
    struct id_run *earlier; /* Held; has the vertices just before these. */
    uint32_t first_vertex;

    uint32_t integer_count, name_count;
    int64_t *integers; /* NULL where they run on from `first` without a gap. */
    int64_t first;

    char *names;
    uint64_t *name_starts; /* One for each name and one for the end of the last. */
    size_t longest_name;

    /* Both sides count from `first_vertex`. One allocation, which starts with `vertex_at`. */
    struct id_places places;
};

/* A reader's ids are one run in order. Later versions add runs, and share the earlier ones. */
struct ids {
    struct refcount refcount;
    struct id_run *newest; /* Held. */
    bool out_of_order;
    bool declared; /* The input listed or counted its vertices: its labels may add none. */

    pthread_mutex_t lock; /* Guards `places`, which are laid out as a run's are. */
    struct id_places places;
};

/* That of the load. Updates add few ids beside its, so it has most vertices. */
static inline const struct id_run *ids_oldest_run(const struct ids *ids)
{
    const struct id_run *run = ids->newest;
    while (run->earlier)
        run = run->earlier;
    return run;
}

static inline uint32_t id_run_count(const struct id_run *run)
{
    return run->integer_count + run->name_count;
}

static inline struct id id_run_at(const struct id_run *run, uint32_t place)
{
    if (place < run->integer_count)
        return (struct id){.integer = run->integers ? run->integers[place] : run->first + place};
    const uint64_t *start = &run->name_starts[place - run->integer_count];
    return (struct id){.name = run->names + start[0], .length = start[1] - start[0]};
}

static inline uint32_t id_run_vertex(const struct id_run *run, uint32_t place)
{
    return run->first_vertex + id_vertex_at(run->places, place);
}

/* How many of the run's ids are below `id`, given that at least `low` and at most `high` are. */
uint32_t id_run_lower_bound(const struct id_run *run, struct id id, uint32_t low, uint32_t high);

/* Gives an empty run its integers, which rise. Takes over that counted memory. */
void id_run_take_integers(struct id_run *run, int64_t *integers, uint32_t count);

/* Returns `run`, which may be NULL. */
struct id_run *id_run_retain(struct id_run *run);
/* Accepts NULL. */
void id_run_free(struct id_run *run);
