#include "jobs/job_graph.h"

enum part { PART_PLACES = 1, PART_LABELS = 2, PART_WEIGHTS = 4 };

static bool make(const struct job_graph *graph, enum part part, struct id_places *places)
{
    struct annotations *annotations = graph->annotations;
    if (part == PART_PLACES)
        return ids_places(annotations->ids, places,
                          (struct host_work){graph->budget, graph->control, graph->err});
    return property_flatten(part == PART_LABELS ? annotations->labels : annotations->weights,
                            (struct host_work){graph->budget, graph->control, graph->err});
}

static bool get(const struct job_graph *graph, enum part part, struct id_places *places)
{
    if (!graph->is_updated || *graph->flattened & part)
        return make(graph, part, places);
    double started = now_ms();
    control_report(graph->control, "preparing", 0, 0);
    bool ok = make(graph, part, places);
    graph->control->prepare_ms += now_ms() - started;
    if (ok)
        *graph->flattened |= part;
    return ok;
}

bool flat_places(const struct job_graph *graph, struct id_places *places)
{
    *places = (struct id_places){0};
    return ids_are_in_order(graph->annotations->ids) || get(graph, PART_PLACES, places);
}

bool flat_labels(const struct job_graph *graph, const struct labels **labels)
{
    if (graph->annotations->labels && !get(graph, PART_LABELS, NULL))
        return false;
    *labels = labels_of(graph->annotations->labels);
    return true;
}

bool flat_weights(const struct job_graph *graph, const double **weights)
{
    if (graph->annotations->weights && !get(graph, PART_WEIGHTS, NULL))
        return false;
    *weights = weights_of(graph->annotations->weights);
    return true;
}
