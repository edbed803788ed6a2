#include "runtime/mix.h"
#include "runtime/steps.h"
#include "server/store/format/parts.h"

#include <sys/random.h>

enum { STEP_VERTICES = 1 << 12 };

struct inspection {
    const struct graph_image *image;
    uint64_t key;
    /* Each arc adds the hash of its two ends if it leads up, and subtracts that if it leads down.
     * So symmetric lists come to 0. The key is random, so no others can be made to. */
    uint64_t imbalance;
};

static bool is_simple_list(const uint32_t *list, uint64_t length, uint32_t owner, uint32_t vertices)
{
    if (length == 0)
        return true;
    unsigned faults = list[0] == owner || list[length - 1] >= vertices;
    for (uint64_t i = 1; i < length; i++)
        faults |= (list[i] <= list[i - 1]) | (list[i] == owner);
    return !faults;
}

static uint64_t imbalance_of(const uint32_t *list, uint64_t length, uint32_t owner, uint64_t key)
{
    uint64_t sum = 0, i = 0;
    for (; i < length && list[i] < owner; i++)
        sum -= mix_bits(((uint64_t)list[i] << 32 | owner) ^ key);
    for (; i < length; i++)
        sum += mix_bits(((uint64_t)owner << 32 | list[i]) ^ key);
    return sum;
}

static bool inspect_step(void *context, size_t index, struct error *err)
{
    struct inspection *inspection = context;
    const struct graph_image image = *inspection->image;
    uint32_t last = step_end(index, STEP_VERTICES, image.vertices);
    uint64_t imbalance = 0;
    for (uint32_t vertex = index * STEP_VERTICES; vertex < last; vertex++) {
        uint64_t start = image.offsets[vertex], end = image.offsets[vertex + 1];
        if (start > end || end > image.arcs ||
            !is_simple_list(image.neighbours + start, end - start, vertex, image.vertices))
            return error_set(err, ERR_STORAGE, "the list of vertex %u is malformed", vertex);
        if (!image.directed)
            imbalance +=
                imbalance_of(image.neighbours + start, end - start, vertex, inspection->key);
    }
    __atomic_fetch_add(&inspection->imbalance, imbalance, __ATOMIC_RELAXED);
    return true;
}

bool put_lists(struct fields *fields, const struct graph_image *image)
{
    return fields_put(fields, image->offsets, (image->vertices + UINT64_C(1)) * sizeof(uint64_t)) &&
           fields_put(fields, image->neighbours, image->arcs * sizeof(uint32_t));
}

bool get_lists(struct fields *fields, struct graph_image *image)
{
    struct inspection inspection = {.image = image};
    if (getentropy(&inspection.key, sizeof inspection.key) != 0)
        return error_set(fields->work.err, ERR_BUSY, "the system gives no random numbers");
    return fields_get(fields, image->offsets, (image->vertices + UINT64_C(1)) * sizeof(uint64_t)) &&
           fields_get(fields, image->neighbours, image->arcs * sizeof(uint32_t)) &&
           fields_require(fields,
                          image->offsets[0] == 0 && image->offsets[image->vertices] == image->arcs,
                          "the lists do not cover the arcs") &&
           run_steps(inspect_step, &inspection, divide_up(image->vertices, STEP_VERTICES),
                     image->vertices + image->arcs, fields->work.control, fields->work.err) &&
           fields_require(fields, inspection.imbalance == 0, "an edge is listed at one end only");
}
