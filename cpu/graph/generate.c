#include "cpu/graph/generate.h"

#include "cpu/graph/graph.h"
#include "cpu/graph/rgg.h"
#include "cpu/runtime/team.h"

struct kron_drawing {
    struct edge *edges;
    int scale;
};

static void draw_kron_edges(void *context, struct team_range range)
{
    const struct kron_drawing *drawing = context;
    for (uint64_t i = range.begin; i < range.end; i++)
        drawing->edges[i] = kron_edge(i, drawing->scale);
}

static bool kron_draw(struct call *call, struct arrays *kept, const struct generator *generator,
                      struct edge_block *drawn)
{
    drawn->count = generator_edge_bound(generator);
    drawn->edges = arrays_add(call, kept, drawn->count, sizeof *drawn->edges);
    struct kron_drawing drawing = {drawn->edges, generator->scale};
    return team_for_items(call, drawn->count, generator->scale, draw_kron_edges, &drawing);
}

static struct edge_list list_of_drawn(const struct generator *generator, struct edge_block *drawn)
{
    return (struct edge_list){drawn, 1, drawn->count, 1U << generator->scale, .directed = false};
}

uint64_t cpu_generate_bytes(struct engine *engine, const struct generator *generator)
{
    struct edge_block most = {.count = generator_edge_bound(generator)};
    struct edge_list list = list_of_drawn(generator, &most);
    uint64_t drawing = generator->kind == GENERATOR_RGG
                           ? rgg_scratch_bytes(&cpu_engine_of(engine)->tuning, generator)
                           : 0;
    return array_bytes(most.count, sizeof(struct edge)) +
           larger(drawing, cpu_build_bytes(engine, &list));
}

struct graph *cpu_generate(struct stream *stream, const struct generator *generator,
                           struct error *err)
{
    struct call call = call_on(stream, err);
    control_report(call.control, "generating", 0, 0);
    struct arrays scratch = {0};
    struct edge_block drawn;
    struct graph *graph = NULL;
    if (generator->kind == GENERATOR_RGG ? rgg_draw(&call, &scratch, generator, &drawn)
                                         : kron_draw(&call, &scratch, generator, &drawn)) {
        struct edge_list list = list_of_drawn(generator, &drawn);
        graph = cpu_build(stream, &list, err);
    }
    arrays_free(&call, &scratch);
    return graph;
}
