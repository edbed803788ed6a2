#include "cpu/runtime/form.h"

struct form_order {
    struct call *call;
    struct form_recipe recipe;
};

static void free_form(struct engine *engine, struct form *form)
{
    arrays_free_kept(cpu_engine_of(engine), &((struct cpu_form *)form)->arrays);
}

static struct form *build_form(void *context, struct error *err)
{
    (void)err; /* It is the call's own. */
    const struct form_order *order = context;
    struct arrays arrays = {0};
    struct cpu_form *form = arrays_add_zeroed(order->call, &arrays, 1, order->recipe.size);
    if (form) {
        form->arrays = arrays;
        if (order->recipe.fill(order->call, form, order->recipe.source)) {
            form->base = (struct form){.bytes = form->arrays.bytes, .free = free_form};
            return &form->base;
        }
        arrays = form->arrays;
    }
    arrays_free(order->call, &arrays);
    return NULL;
}

const void *cpu_form_get(struct call *call, struct graph *graph, struct form_recipe recipe)
{
    if (!call_continues(call))
        return NULL;
    struct form_order order = {call, recipe};
    struct form *form =
        forms_get(&graph->forms, recipe.kind, build_form, &order, call->control, call->err);
    call->failed = !form;
    return form;
}
