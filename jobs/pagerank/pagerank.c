#include "jobs/pagerank/pagerank.h"

#include "graph/property.h"
#include "jobs/distribution.h"

#include <string.h>

const double *pagerank_weights(const struct pagerank_query *query, struct control *control,
                               struct error *err)
{
    if (query->weights)
        return query->weights;
    return property_flatten(query->weight_column,
                            (struct host_work){query->host_memory, control, err})
               ? weights_of(query->weight_column)
               : NULL;
}

struct pagerank_run pagerank_begin(const struct graph *graph, const struct pagerank_query *query)
{
    return (struct pagerank_run){
        .base = {.finished = graph->vertices == 0, .total_rows = graph->vertices},
        .tolerance = query->tolerance,
        .max_iterations = query->max_iterations,
        .is_distributed = query->partition.ranks > 0,
        .converged = graph->vertices == 0,
    };
}

void pagerank_record(struct pagerank_run *run, uint32_t iterations, double residual)
{
    run->iterations = iterations;
    run->residual = residual;
    run->converged = residual < run->tolerance;
    run->base.finished = run->converged || iterations == run->max_iterations;
    run->base.progress = (double)iterations / run->max_iterations;
}

void pagerank_slice(struct pagerank_run *run, double last_start_ms,
                    bool (*advance)(void *context, struct pagerank_run *run), void *context)
{
    double until = now_ms() + last_start_ms;
    uint32_t before = run->iterations;
    while (advance(context, run) && !run->base.finished)
        if (run->is_distributed ? run->iterations > before : now_ms() >= until)
            break;
}

static void copy(void *to, const void *query, struct partition partition)
{
    struct pagerank_query *distributed = memcpy(to, query, sizeof *distributed);
    distributed->partition = partition;
}

static bool pack(void *copied, struct control *control, struct error *err)
{
    struct pagerank_query *query = copied;
    if (is_weighted(query) && !(query->weights = pagerank_weights(query, control, err)))
        return false;
    query->weight_column = NULL;
    return true;
}

static void ship_distribution(struct distribution *given, struct shipper *shipper)
{
    given->vertices = shipper->ship(shipper, given->vertices, given->count * sizeof(uint32_t));
    given->probabilities =
        shipper->ship(shipper, given->probabilities, given->count * sizeof(double));
}

static void ship(void *copied, const struct graph *graph, struct shipper *shipper)
{
    struct pagerank_query *query = copied;
    struct id_places *places = &query->places;
    query->partition = shipper->partition;
    places->place_of = shipper->ship(shipper, places->place_of, graph->vertices * sizeof(uint32_t));
    places->vertex_at =
        shipper->ship(shipper, places->vertex_at, graph->vertices * sizeof(uint32_t));
    query->weights = shipper->ship(shipper, query->weights, graph->edges * sizeof(double));
    ship_distribution(&query->personalization, shipper);
    ship_distribution(&query->dangling, shipper);
    ship_distribution(&query->start, shipper);
}

const struct job_distribution pagerank_distribution = {sizeof(struct pagerank_query), copy, ship,
                                                       .pack = pack};
