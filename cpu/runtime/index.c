#include "cpu/runtime/index.h"

struct index_order {
    struct call *call;
    const struct cpu_index_type *type;
    const void *source;
};

static void free_index(struct engine *engine, struct index *index)
{
    arrays_free_kept(cpu_engine_of(engine), &((struct cpu_index *)index)->arrays);
}

static struct index *build_index(void *context, struct error *err)
{
    (void)err; /* It is the same as the call's. */
    const struct index_order *order = context;
    struct arrays arrays = {0};
    struct cpu_index *index = arrays_add_zeroed(order->call, &arrays, 1, order->type->size);
    if (index) {
        *index = (struct cpu_index){{.free = free_index}, arrays};
        if (order->type->fill(order->call, index, order->source)) {
            index->base.bytes += index->arrays.bytes;
            return &index->base;
        }
        arrays = index->arrays;
    }
    arrays_free(order->call, &arrays);
    return NULL;
}

const void *cpu_index_get(struct call *call, struct graph *graph, const struct cpu_index_type *type,
                          int parameter, const void *source)
{
    if (!call_continues(call))
        return NULL;
    struct index_order order = {call, type, source};
    struct index *index = indexes_get(&graph->indexes, &type->base, parameter, build_index, &order,
                                      call->control, call->err);
    call->failed = !index;
    return index;
}
