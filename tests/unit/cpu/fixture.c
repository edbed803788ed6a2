#include "tests/unit/cpu/fixture.h"

#include "cpu/cpu.h"

#include <dirent.h>
#include <stdlib.h>

struct cpu_tuning crowded_tuning(void)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 3;
    tuning.grain = 16;
    tuning.unit_edges = 16;
    return tuning;
}

void fixture_open(struct fixture *fixture, struct cpu_tuning tuning, uint64_t budget)
{
    *fixture = (struct fixture){0};
    fixture->engine = cpu_engine_open_tuned(budget, &tuning, &fixture->err);
    ck_assert_ptr_nonnull(fixture->engine);
    fixture->stream = fixture->engine->ops->stream_open(fixture->engine, &fixture->err);
    ck_assert_ptr_nonnull(fixture->stream);
    fixture->stream->control = &fixture->control;
    fixture->call = call_on(fixture->stream, &fixture->err);
}

void fixture_close(struct fixture *fixture)
{
    const struct engine_ops *ops = fixture->engine->ops;
    ck_assert_uint_eq(ops->memory(fixture->engine).used, 0);
    ck_assert_uint_eq(ops->memory(fixture->engine).blocks, 0);
    ops->stream_close(fixture->stream);
    ops->close(fixture->engine);
}

struct graph *generate(struct fixture *fixture, struct generator generator)
{
    fixture->control.held_bytes = 0;
    return fixture->engine->ops->generate(fixture->stream, &generator, &fixture->err);
}

struct graph *build_block(struct fixture *fixture, struct edge_block block, uint32_t vertices,
                          bool directed)
{
    struct edge_list list = {&block, 1, block.count, vertices, directed};
    struct graph *graph = fixture->engine->ops->build(fixture->stream, &list, &fixture->err);
    free(block.edges);
    return graph;
}

struct graph *build_directed(struct fixture *fixture)
{
    enum { SCALE = 6, ARCS = 300 };
    struct edge_block block = {calloc(ARCS, sizeof(struct edge)), ARCS};
    for (int i = 0; i < ARCS; i++)
        block.edges[i] = kron_edge(i, SCALE);
    return build_block(fixture, block, 1 << SCALE, true);
}

int threads_in_process(void)
{
    DIR *tasks = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(tasks);
    int threads = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        threads += entry->d_name[0] != '.';
    closedir(tasks);
    return threads;
}

void leave_room(struct fixture *fixture, uint64_t room)
{
    struct budget *budget = &cpu_engine_of(fixture->engine)->allocator.budget;
    budget->limit = budget_used(budget) + room;
}
