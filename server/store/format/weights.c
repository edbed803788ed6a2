/* Only the values are stored. Their keys are the edges, which the lists have already. */
#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/store/format/parts.h"

#include <float.h>

enum { STEP_VERTICES = 1 << 12 };

static void make_weights(void *reader, void *into, size_t bytes)
{
    overlay_read(reader, into, bytes / sizeof(double));
}

bool put_weights(struct fields *fields, struct property *weights)
{
    struct overlay_reader reader = {.map = weights->layers};
    uint64_t bytes = weights->length * sizeof(double);
    return reader.map->below ? fields_put_made(fields, make_weights, &reader, bytes)
                             : fields_put(fields, reader.map->values, bytes);
}

bool settle_total_weight(long double *total, struct error *err)
{
    /* Whoever accepted the weights added them up in another order, and so rounded otherwise. */
    static const long double MOST_ROUNDING = 1e-6L;
    if (*total > DBL_MAX * (1 + MOST_ROUNDING))
        return error_set(err, ERR_STORAGE, "the weights have no finite total");
    *total = *total < DBL_MAX ? *total : DBL_MAX;
    return true;
}

bool require_valid_weights(const struct fields *fields, const double *weights, uint64_t count)
{
    bool are_valid = true;
    for (uint64_t i = 0; i < count; i++)
        are_valid &= weights[i] >= 0 && weights[i] <= DBL_MAX;
    return fields_require(fields, are_valid, "a weight is negative or not finite");
}

/* Each step runs twice: to count its edges, and then to write their keys. */
struct keying_pass {
    const struct graph_image *image;
    uint64_t *starts; /* [steps + 1] */
    uint64_t *keys;   /* NULL while counting. */
};

static bool key_step(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct keying_pass pass = *(const struct keying_pass *)context;
    const struct graph_image image = *pass.image;
    uint64_t out = pass.keys ? pass.starts[index] : 0;
    uint32_t end = step_end(index, STEP_VERTICES, image.vertices);
    for (uint32_t source = index * STEP_VERTICES; source < end; source++) {
        for (uint64_t arc = image.offsets[source]; arc < image.offsets[source + 1]; arc++) {
            if (!image.directed && image.neighbours[arc] < source)
                continue;
            if (pass.keys)
                pass.keys[out] = edge_key((struct edge){source, image.neighbours[arc]});
            out++;
        }
    }
    if (!pass.keys)
        pass.starts[index + 1] = out;
    return true;
}

static bool fill_keys(const struct fields *fields, const struct graph_image *image,
                      struct overlay *by_edge)
{
    struct host_work work = fields->work;
    size_t steps = divide_up(image->vertices, STEP_VERTICES);
    struct keying_pass pass = {
        image, .starts = counted_alloc(work.budget, (steps + 1) * sizeof(uint64_t), work.err)};
    bool ok = pass.starts && run_steps(key_step, &pass, steps, image->arcs, work.control, work.err);
    for (size_t step = 0; ok && step < steps; step++)
        pass.starts[step + 1] += pass.starts[step];
    pass.keys = by_edge->keys;
    ok = ok &&
         fields_require(fields, pass.starts[steps] == by_edge->count, "an edge has no weight") &&
         run_steps(key_step, &pass, steps, image->arcs, work.control, work.err);
    counted_free(pass.starts);
    return ok;
}

static struct property *total_up(const struct fields *fields, struct overlay *by_edge)
{
    long double total = 0;
    for (uint64_t i = 0; i < by_edge->count; i++)
        total += by_edge->values[i].real;
    if (!settle_total_weight(&total, fields->work.err))
        return NULL;
    return property_of_edges(by_edge, total, fields->work.budget, fields->work.err);
}

struct property *get_weights(struct fields *fields, const struct graph_image *image)
{
    uint64_t count = image->directed ? image->arcs : image->arcs / 2;
    struct overlay *by_edge = fields_expect(fields, count, sizeof(double))
                                  ? overlay_new(count, fields->work.budget, fields->work.err)
                                  : NULL;
    bool ok = by_edge && fields_get(fields, by_edge->values, count * sizeof(double)) &&
              require_valid_weights(fields, (const double *)by_edge->values, count) &&
              fill_keys(fields, image, by_edge);
    struct property *weights = ok ? total_up(fields, by_edge) : NULL;
    overlay_free(by_edge);
    return weights;
}
