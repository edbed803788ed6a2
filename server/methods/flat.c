#include "server/methods/flat.h"

/* The bits of version->flattened. */
enum part { PART_PLACES = 1, PART_LABELS = 2, PART_WEIGHTS = 4 };

static bool make(struct job *job, struct version *version, enum part part, struct id_places *places)
{
    struct annotations *annotations = &version->annotations;
    struct budget *budget = job->host_memory;
    if (part == PART_PLACES)
        return ids_places(annotations->ids, budget, &job->control, places, &job->err);
    return part == PART_LABELS
               ? property_flatten(annotations->labels, budget, &job->control, &job->err)
               : property_flatten(annotations->weights, budget, &job->control, &job->err);
}

static bool get(struct job *job, struct version *version, enum part part, struct id_places *places)
{
    if (!version->is_updated || version->flattened & part)
        return make(job, version, part, places);
    double started = now_ms();
    control_report(&job->control, "preparing", 0, 0);
    bool ok = make(job, version, part, places);
    job->control.prepare_ms += now_ms() - started;
    if (ok)
        version->flattened |= part;
    return ok;
}

bool flat_places(struct job *job, struct version *version, struct id_places *places)
{
    *places = (struct id_places){0};
    return ids_are_in_order(version->annotations.ids) || get(job, version, PART_PLACES, places);
}

bool flat_labels(struct job *job, struct version *version)
{
    return !version->annotations.labels || get(job, version, PART_LABELS, NULL);
}

bool flat_weights(struct job *job, struct version *version)
{
    return !version->annotations.weights || get(job, version, PART_WEIGHTS, NULL);
}
