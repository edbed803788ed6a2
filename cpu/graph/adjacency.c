#include "cpu/graph/adjacency.h"

struct flat_base {
    uint32_t refcount;    /* Shared between threads. */
    struct arrays arrays; /* The base itself is one of them. */
};

struct adjacency adjacency_over(const struct csr *flat)
{
    return (struct adjacency){flat->vertices, flat->longest, flat->arcs, .flat = *flat};
}

uint64_t flat_base_bytes(void)
{
    return array_bytes(1, sizeof(struct flat_base));
}

struct adjacency adjacency_adopt(struct call *call, struct arrays *arrays, const struct csr *flat)
{
    struct flat_base *base = arrays_add(call, arrays, 1, sizeof *base);
    if (!base) {
        arrays_free(call, arrays);
        return (struct adjacency){0};
    }
    *base = (struct flat_base){.refcount = 1, .arrays = *arrays};
    *arrays = (struct arrays){0};
    struct adjacency adjacency = adjacency_over(flat);
    adjacency.base = base;
    adjacency.base_bytes = base->arrays.bytes;
    return adjacency;
}

struct adjacency adjacency_hold(const struct adjacency *adjacency)
{
    __atomic_fetch_add(&adjacency->base->refcount, 1, __ATOMIC_RELAXED);
    heap_hold(adjacency->changed.root);
    return *adjacency;
}

/* Returns the bytes that went back to the budget. */
static uint64_t release(struct cpu_engine *engine, struct adjacency *adjacency)
{
    uint64_t freed = heap_release(engine, adjacency->changed.root);
    if (adjacency->base &&
        __atomic_sub_fetch(&adjacency->base->refcount, 1, __ATOMIC_ACQ_REL) == 0) {
        freed += adjacency->base_bytes;
        arrays_free_kept(engine, &adjacency->base->arrays);
    }
    *adjacency = (struct adjacency){0};
    return freed;
}

void adjacency_release(struct call *call, struct adjacency *adjacency)
{
    control_hold(call->control, -(int64_t)release(call->engine, adjacency));
}

void adjacency_release_kept(struct cpu_engine *engine, struct adjacency *adjacency)
{
    release(engine, adjacency);
}
