#include "graph/out_of_core/graph.h"
#include "server/methods/creation.h"
#include "server/methods/handlers.h"

#include <string.h>

enum { DEFAULT_DENSITY = 16 };

struct generation {
    struct creation made;
    struct generator generator;
};

static bool begin(struct job *job)
{
    struct generation *generation = job->state;
    const json_t *params = job->request->params;
    generation->generator = (struct generator){
        .kind = strcmp(param_string(params, "kind"), "kron") == 0 ? GENERATOR_KRON : GENERATOR_RGG,
        .scale = (int)param_integer(params, "scale", 0),
        .density = (int)param_integer(params, "density", DEFAULT_DENSITY),
    };
    return creation_begin(job);
}

static uint64_t bytes(struct job *job)
{
    struct generation *generation = job->state;
    struct engine *engine = generation->made.engine;
    return engine->ops->generate_bytes(engine, &generation->generator);
}

static uint64_t host_bytes(struct job *job)
{
    struct graph_image bound =
        image_bound_of_generator(&((struct generation *)job->state)->generator);
    return graph_image_bytes(bound.vertices, bound.arcs);
}

static enum step step(struct job *job, struct stream *stream)
{
    struct generation *generation = job->state;
    struct creation *made = &generation->made;
    if (!(made->annotations.ids = ids_range(0, 1U << generation->generator.scale)))
        error_no_host_memory(&job->err);
    else
        made->graph = stream->engine->ops->generate(stream, &generation->generator, &job->err);
    return creation_end_step(job, stream);
}

const struct job_type generate_job = {
    .state_bytes = sizeof(struct generation),
    .begin = begin,
    .bytes = bytes,
    .host_bytes = host_bytes,
    .step = step,
    .store = creation_store,
    .propose = creation_propose,
    .finish = creation_finish,
    .release = creation_release,
};
