#include "jobs/match/inner.h"

#include "jobs/table.h"

/* More would not make them faster. */
enum { MOST_SPARE_BYTES = 1 << 30 };

static const struct job_impl *impl_of(const struct engine *engine)
{
    return engine->jobs[JOB_match].resident;
}

static bool prepare(struct inner_count *count, const struct graph *graph,
                    const struct match_query *query, const struct pattern *clique,
                    const struct control *control, struct error *err)
{
    struct plan_request request = {.pattern = clique,
                                   .vertices = graph->vertices,
                                   .edges = graph->edges,
                                   .directed = graph->directed,
                                   .labels = query->labels};
    count->query = (struct match_query){&count->plan, query->labels, .wanted_rows = UINT64_MAX};
    return plan_match(&count->plan, &request, control, err);
}

static uint64_t least_bytes(struct engine *engine, struct graph *graph, struct inner_count *count)
{
    count->query.spare_bytes = 0;
    return impl_of(engine)->bytes(engine, &(struct job_args){JOB_match, graph, &count->query});
}

static uint64_t clique_bytes(void *context, const struct pattern *clique)
{
    const struct kernel_user *user = context;
    struct graph *graph = user->evaluation->graph;
    struct inner_count count;
    struct error ignored;
    if (!prepare(&count, graph, user->evaluation->query, clique, &(struct control){0}, &ignored) ||
        !count.plan.formula)
        return 0;
    return least_bytes(user->engine, graph, &count);
}

struct kernels kernels_for(struct kernel_user *user, uint64_t triangle_bytes)
{
    const struct evaluation *evaluation = user->evaluation;
    return (struct kernels){triangle_bytes, clique_bytes, user,
                            evaluation_bytes(evaluation->graph, evaluation->query) / 2};
}

/* Gives it as much to spare as keeps it within `room`. */
static bool open_count(struct stream *stream, struct inner_count *count, struct graph *graph,
                       uint64_t room, struct error *err)
{
    const struct job_impl *impl = impl_of(stream->engine);
    struct job_args args = {JOB_match, graph, &count->query};
    uint64_t *spare = &count->query.spare_bytes;
    for (*spare = smaller(room, MOST_SPARE_BYTES);
         *spare && impl->bytes(stream->engine, &args) > room;)
        *spare /= 2;
    count->run = impl->open(stream, &args, err);
    return count->run;
}

static bool open_cliques(struct stream *stream, struct inner_count *count,
                         const struct evaluation *evaluation, struct error *err)
{
    const struct decomposition *plan = evaluation->plan;
    const struct node *node = decomposition_node(plan, evaluation_stage(evaluation)->node);
    struct graph *graph = evaluation->graph;
    return prepare(count, graph, evaluation->query, interned_at(&plan->cores.cliques, node->first),
                   stream->control, err) &&
           open_count(stream, count, graph,
                      least_bytes(stream->engine, graph, count) + evaluation->spare_bytes, err);
}

bool clique_count_step(struct stream *stream, struct inner_count *count,
                       const struct evaluation *evaluation, uint128_t *embeddings,
                       struct error *err)
{
    if (!count->run && !open_cliques(stream, count, evaluation, err))
        return false;
    if (!count->run->finished && !impl_of(stream->engine)->step(stream, count->run, NULL, err))
        return false;
    if (!count->run->finished)
        return true;
    struct count subgraphs;
    bool ok =
        formula_evaluate(count->plan.formula, ((struct match_run *)count->run)->sums, &subgraphs);
    inner_count_close(stream, count);
    struct count maps = plan_embeddings(&count->plan, &subgraphs);
    *embeddings += (uint128_t)maps.words[1] << 64 | maps.words[0];
    return ok || error_set(err, ERR_DEVICE_FAULT, "the engine's sums are those of no graph");
}

/* The job was admitted with enough for either way, which is often far more for the search. A
 * quarter of that is left for the records of the two runs. */
static uint64_t room_to_race(struct engine *engine, const struct evaluation *evaluation,
                             struct match_query *search)
{
    uint64_t alone =
        impl_of(engine)->bytes(engine, &(struct job_args){JOB_match, evaluation->graph, search});
    return evaluation->race_bytes +
           minus(alone / 4 * 3, evaluation_bytes(evaluation->graph, evaluation->query));
}

bool race_step(struct stream *stream, struct inner_count *count, struct evaluation *evaluation,
               struct match_run *run, struct error *err)
{
    double started = now_ms();
    struct error failure; /* A count too large for the search is none of the job's concern. */
    bool ok = true;
    if (!count->run) {
        count->query = *evaluation->query;
        count->query.counted_count = 0;
        uint64_t room = room_to_race(stream->engine, evaluation, &count->query);
        ok = least_bytes(stream->engine, evaluation->graph, count) <= room &&
             open_count(stream, count, evaluation->graph, room, &failure);
    }
    ok = ok && (count->run->finished ||
                impl_of(stream->engine)->step(stream, count->run, NULL, &failure));
    evaluation->search_ms += now_ms() - started;
    if (ok && count->run->finished) {
        run->subgraphs = ((const struct match_run *)count->run)->subgraphs;
        run->decomposition = NULL;
        run->base.finished = true;
        run->base.progress = 1;
    }
    if (!ok || run->base.finished) {
        inner_count_close(stream, count);
        evaluation->race_bytes = 0;
    }
    return control_check(stream->control, err);
}

void inner_count_close(struct stream *stream, struct inner_count *count)
{
    if (count->run)
        impl_of(stream->engine)->close(stream, count->run);
    count->run = NULL;
}
