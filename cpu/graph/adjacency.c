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
    struct adjacency lists = adjacency_over(flat);
    lists.base = base;
    lists.base_bytes = base->arrays.bytes;
    return lists;
}

struct adjacency adjacency_hold(const struct adjacency *lists)
{
    __atomic_fetch_add(&lists->base->refcount, 1, __ATOMIC_RELAXED);
    heap_hold(lists->changed.root);
    return *lists;
}

/* Returns the bytes that went back to the budget. */
static uint64_t release(struct cpu_engine *engine, struct adjacency *lists)
{
    uint64_t freed = heap_release(engine, lists->changed.root);
    if (lists->base && __atomic_sub_fetch(&lists->base->refcount, 1, __ATOMIC_ACQ_REL) == 0) {
        freed += lists->base_bytes;
        arrays_free_kept(engine, &lists->base->arrays);
    }
    *lists = (struct adjacency){0};
    return freed;
}

void adjacency_release(struct call *call, struct adjacency *lists)
{
    control_hold(call->control, -(int64_t)release(call->engine, lists));
}

void adjacency_release_kept(struct cpu_engine *engine, struct adjacency *lists)
{
    release(engine, lists);
}
