#include "graph/out_of_core/residency.h"

#include "graph/out_of_core/graphs.h"
#include "graph/out_of_core/jobs.h"
#include "graph/out_of_core/wrapper.h"

#include <stdlib.h>

static void close_engine(struct engine *engine)
{
    struct residency *residency = (struct residency *)engine->ops;
    engine->ops = residency->inner;
    engine->ops->close(engine);
    free(residency);
}

struct engine *residency_wrap_from(uint64_t least_bytes, struct engine *engine,
                                   struct budget *host_memory, struct error *err)
{
    if (!engine)
        return NULL;
    uint64_t budget = engine->ops->memory(engine).budget;
    if (!engine->out_of_core || budget < least_bytes || budget < STREAMS_BYTES + ROOM_PARTS) {
        engine->out_of_core = NULL;
        return engine;
    }
    struct residency *residency = malloc(sizeof *residency);
    if (!residency) {
        engine->ops->close(engine);
        error_no_host_memory(err);
        return NULL;
    }
    *residency = (struct residency){*engine->ops, engine->ops, &residency->part,
                                    budget - STREAMS_BYTES, budget_part(host_memory)};
    residency->ops.close = close_engine;
    wrap_graphs(&residency->ops);
    wrap_jobs(&residency->ops);
    engine->ops = &residency->ops;
    return engine;
}

struct engine *residency_wrap(struct engine *engine, struct budget *host_memory, struct error *err)
{
    const char *least = getenv("GQD_LEAST_HOSTING_BYTES");
    return residency_wrap_from(least ? strtoull(least, NULL, 10) : LEAST_OUT_OF_CORE_BYTES, engine,
                               host_memory, err);
}
