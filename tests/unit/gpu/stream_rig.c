#include "tests/unit/gpu/stream_rig.h"

#include "gpu/gpu.h"

#include <stdlib.h>

void rig_open_tuned(struct rig *rig, uint64_t budget, const char *tuning)
{
    struct error err = {0};
    struct engine *engine = gpu_engine_open(budget, tuning, &err);
    ck_assert_msg(engine, "%s", err.message);
    ck_assert(rig_open_on(rig, engine));
}

void stream_rig_open(struct stream_rig *rig, struct setting setting)
{
    *rig = (struct stream_rig){.host.limit = UINT64_MAX, .working_bytes = setting.working_bytes};
    rig_open_tuned(&rig->rig, 0, setting.tuning);
    rig->out_of_core = rig->rig.engine->out_of_core;
}

void stream_rig_close(struct stream_rig *rig, uint64_t bound)
{
    ck_assert_uint_le(rig->rig.ops->memory(rig->rig.engine).peak - rig->rig.idle_bytes, bound);
    ck_assert_uint_eq(control_held(&rig->rig.control), 0);
    ck_assert_uint_eq(budget_used(&rig->host), 0);
    rig_close(&rig->rig);
}

static int by_key(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

struct graph_image *plain_image(const struct sample *sample, struct budget *budget)
{
    uint64_t *keys = calloc(2 * sample->count + 1, sizeof *keys), count = 0, arcs = 0;
    for (size_t i = 0; i < sample->count; i++) {
        uint64_t source = sample->edges[i].source, target = sample->edges[i].target;
        if (source != target)
            keys[count++] = source << 32 | target;
        if (source != target && !sample->directed)
            keys[count++] = target << 32 | source;
    }
    qsort(keys, count, sizeof *keys, by_key);
    for (uint64_t i = 0; i < count; i++)
        if (arcs == 0 || keys[i] != keys[arcs - 1])
            keys[arcs++] = keys[i];

    struct error err = {0};
    struct graph_image *image =
        graph_image_new(budget, sample->vertices, arcs, sample->directed, &err);
    ck_assert_msg(image, "%s", err.message);
    for (uint64_t arc = 0; arc < arcs; arc++) {
        image->neighbours[arc] = (uint32_t)keys[arc];
        image->offsets[(keys[arc] >> 32) + 1]++;
    }
    for (uint32_t vertex = 0; vertex < sample->vertices; vertex++)
        image->offsets[vertex + 1] += image->offsets[vertex];
    free(keys);
    return image;
}
