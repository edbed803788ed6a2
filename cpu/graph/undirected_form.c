#include "cpu/graph/undirected_form.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"

struct undirected_form {
    struct form base;
    struct shared_lists lists;
    struct arrays arrays; /* Only the form itself. */
};

struct form_source {
    struct call *call;
    const struct cpu_graph *graph;
    struct shared_lists *lists;
};

const struct shared_lists *undirected_form_peek(const struct cpu_graph *graph)
{
    if (!graph->base.directed)
        return &graph->lists;
    const struct form *form = forms_peek(&graph->base.forms, FORM_UNDIRECTED);
    return form ? &((const struct undirected_form *)form)->lists : NULL;
}

uint64_t undirected_form_header_bytes(void)
{
    return array_bytes(1, sizeof(struct undirected_form));
}

struct form_cost undirected_form_cost(const struct cpu_tuning *tuning,
                                      const struct cpu_graph *graph)
{
    if (undirected_form_peek(graph))
        return (struct form_cost){0};
    struct adjacency sizes = shared_lists_sizes(&graph->lists);
    uint64_t lists = adjacency_bytes(sizes.vertices, 2 * sizes.arcs);
    return (struct form_cost){
        .kept = undirected_form_header_bytes() + flat_base_bytes() + lists,
        .scratch =
            flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, EITHER_WAY) - lists,
    };
}

static void free_form(struct engine *engine, struct form *base)
{
    struct undirected_form *form = (struct undirected_form *)base;
    shared_lists_release_kept(cpu_engine_of(engine), &form->lists);
    arrays_free_kept(cpu_engine_of(engine), &form->arrays);
}

static struct form *wrap_lists(void *context, struct error *err)
{
    (void)err; /* It is the call's own. */
    const struct form_source *source = context;
    struct arrays arrays = {0};
    struct undirected_form *form = arrays_add(source->call, &arrays, 1, sizeof *form);
    if (!form)
        return NULL;
    *form = (struct undirected_form){
        {.bytes = arrays.bytes + shared_lists_bytes(source->lists), .free = free_form},
        *source->lists,
        arrays};
    *source->lists = (struct shared_lists){0};
    return &form->base;
}

static struct form *build_lists(void *context, struct error *err)
{
    const struct form_source *source = context;
    struct call *call = source->call;
    struct arrays scratch = {0}, kept = {0};
    struct adjacency directed = flattened(call, &scratch, &source->graph->lists), undirected;
    relist(call, &kept, &directed, NULL, EITHER_WAY, &undirected);
    arrays_free(call, &scratch);
    *source->lists = shared_lists_adopt(call, &kept, &undirected);
    return wrap_lists(context, err);
}

static bool get_form(struct call *call, struct cpu_graph *graph, form_builder *build,
                     struct shared_lists *lists)
{
    struct form_source source = {call, graph, lists};
    call->failed = !call_continues(call) || !forms_get(&graph->base.forms, FORM_UNDIRECTED, build,
                                                       &source, call->control, call->err);
    return !call->failed;
}

const struct shared_lists *undirected_form_get(struct call *call, struct cpu_graph *graph)
{
    struct shared_lists lists = {0};
    if (graph->base.directed && !get_form(call, graph, build_lists, &lists))
        shared_lists_release(call, &lists);
    return call->failed ? NULL : undirected_form_peek(graph);
}

bool undirected_form_give(struct call *call, struct cpu_graph *graph, struct shared_lists *lists)
{
    return get_form(call, graph, wrap_lists, lists);
}
