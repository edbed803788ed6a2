#include "cpu/runtime/arrays.h"

#include "cpu/runtime/team.h"

#include <stdalign.h>
#include <string.h>

/* Clearing this many bytes counts as one step of a parallel loop. */
enum { BYTES_PER_STEP = 16 };

struct array_header {
    alignas(CACHE_LINE) struct array_header *older;
    uint64_t bytes;
};

uint64_t array_bytes(uint64_t count, size_t size)
{
    return sizeof(struct array_header) + count * size;
}

void *arrays_add(struct call *call, struct arrays *arrays, uint64_t count, size_t size)
{
    if (!call_continues(call))
        return NULL;
    uint64_t bytes = array_bytes(count, size);
    struct array_header *header = allocator_allocate(&call->engine->allocator, bytes, call->err);
    if (!header) {
        call->failed = true;
        return NULL;
    }
    control_hold(call->control, (int64_t)bytes);
    *header = (struct array_header){arrays->newest, bytes};
    *arrays = (struct arrays){header, arrays->bytes + bytes};
    return header + 1;
}

static void clear_bytes(void *array, struct team_range range)
{
    memset((char *)array + range.begin, 0, range.end - range.begin);
}

void *arrays_add_zeroed(struct call *call, struct arrays *arrays, uint64_t count, size_t size)
{
    void *array = arrays_add(call, arrays, count, size);
    uint64_t range_bytes = (uint64_t)call->tuning->grain * BYTES_PER_STEP;
    return team_for_ranges(call, count * size, range_bytes, clear_bytes, array) ? array : NULL;
}

void arrays_free(struct call *call, struct arrays *arrays)
{
    control_hold(call->control, -(int64_t)arrays->bytes);
    arrays_free_kept(call->engine, arrays);
}

void arrays_free_kept(struct cpu_engine *engine, struct arrays *arrays)
{
    struct array_header *header = arrays->newest;
    *arrays = (struct arrays){0};
    while (header) {
        struct array_header *older = header->older;
        allocator_free(&engine->allocator, header, header->bytes);
        header = older;
    }
}
