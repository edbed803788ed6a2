/* All ends are sorted and stripped of repeats. A hash table over the distinct ids then finds each
 * end's place in about two reads, where a binary search would take twenty. */
#include "gpu/graph/numbering.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/graph/upload.cuh"
#include "gpu/threads.cuh"

#include <sys/random.h>

extern "C" {
#include "runtime/mix.h"
}

/* With this bit flipped, signed ids sort as unsigned keys. */
static const uint64_t SIGN_BIT = UINT64_C(1) << 63;

struct ends {
    uint32_t *lower;
    const uint32_t *upper; /* NULL if they are all 0. */
    uint64_t count;

    __device__ uint64_t id(uint64_t end) const
    {
        return (upper ? (uint64_t)upper[end] << 32 : 0) | lower[end];
    }
};

/* Open addressing with linear probing, half full. A slot has a vertex, or NOT_FOUND. */
struct id_table {
    uint64_t *ids; /* [vertices] */
    uint32_t *slots;
    uint32_t slot_count;
    uint64_t seed; /* Random, so that no input can be slow by design. */

    __device__ uint32_t home(uint64_t id) const
    {
        return __umulhi((uint32_t)mix_bits(id ^ seed), slot_count);
    }

    __device__ uint32_t after(uint32_t slot) const
    {
        return slot + 1 < slot_count ? slot + 1 : 0;
    }
};

static __global__ void key_ends(struct ends ends, uint64_t *keys)
{
    uint64_t i = thread_index();
    if (i < ends.count)
        keys[i] = ends.id(i) ^ SIGN_BIT;
}

/* Also turns the sorted keys back into ids. */
static __global__ void enter_ids(struct id_table table, uint32_t vertices)
{
    uint64_t vertex = thread_index();
    if (vertex >= vertices)
        return;
    uint32_t slot = table.home(table.ids[vertex] ^= SIGN_BIT);
    while (atomicCAS(&table.slots[slot], NOT_FOUND, (uint32_t)vertex) != NOT_FOUND)
        slot = table.after(slot);
}

/* Every id is in the table, so no search meets an empty slot. */
static __global__ void look_up_ends(struct id_table table, struct ends ends)
{
    uint64_t i = thread_index();
    if (i >= ends.count)
        return;
    uint64_t id = ends.id(i);
    uint32_t slot = table.home(id);
    while (table.ids[table.slots[slot]] != id)
        slot = table.after(slot);
    ends.lower[i] = table.slots[slot];
}

static bool is_wide(const struct row_work *work)
{
    return work->id_bits > 32;
}

uint64_t numbering_bytes(const struct tuning *tuning, uint64_t rows, const struct row_work *work)
{
    uint64_t ends = 2 * rows;
    return ends * (is_wide(work) * sizeof(uint32_t) + 2 * sizeof(uint64_t)) +
           sort_distinct_bytes(tuning, ends);
}

uint32_t number_ends(struct gpu_stream *stream, struct edge *rows, const struct edge_list *list,
                     struct row_work *work)
{
    control_report(stream->base.control, "numbering", 0, 0);
    struct arrays scratch = {};
    struct edge *upper = NULL;
    if (is_wide(work)) {
        upper = arrays_add<struct edge>(stream, &scratch, list->count);
        upload_upper_halves(stream, upper, list);
    }
    struct ends ends = {(uint32_t *)rows, (const uint32_t *)upper, 2 * list->count};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, ends.count);
    launch_each(stream, key_ends, ends.count, ends, keys.current);
    uint32_t vertices = (uint32_t)sort_distinct(stream, &keys, ends.count, work->id_bits);

    struct id_table table = {keys.current, (uint32_t *)keys.spare, 2 * vertices, 0};
    (void)!getrandom(&table.seed, sizeof table.seed, GRND_NONBLOCK); /* 0 also works. */
    stream_fill(stream, table.slots, 0xff, table.slot_count * sizeof *table.slots);
    launch_each(stream, enter_ids, vertices, table, vertices);
    launch_each(stream, look_up_ends, ends.count, table, ends);

    work->ids = host_array<int64_t>(stream, work->budget, vertices);
    stream_download(stream, work->ids, table.ids, vertices * sizeof *work->ids);
    arrays_free(stream, &scratch);
    return vertices;
}
