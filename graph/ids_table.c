#include "graph/ids_table.h"

#include "runtime/counted.h"

#include <stdlib.h>

uint32_t id_run_lower_bound(const struct id_run *run, struct id id, uint32_t low, uint32_t high)
{
    if (!id.name && !run->integers) {
        uint64_t below = id.integer < run->first ? 0 : (uint64_t)id.integer - (uint64_t)run->first;
        return below < run->integer_count ? (uint32_t)below : run->integer_count;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (id_compare(id_run_at(run, middle), id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void id_run_take_integers(struct id_run *run, int64_t *integers, uint32_t count)
{
    run->integer_count = count;
    run->first = count ? integers[0] : 0;
    if (count && (uint64_t)integers[count - 1] - (uint64_t)integers[0] != count - 1)
        run->integers = integers;
    else
        counted_free(integers);
}

struct id_run *id_run_retain(struct id_run *run)
{
    if (run)
        refcount_retain(&run->refcount);
    return run;
}

void id_run_free(struct id_run *run)
{
    while (run && refcount_release(&run->refcount)) {
        struct id_run *earlier = run->earlier;
        counted_free(run->integers);
        counted_free(run->names);
        counted_free(run->name_starts);
        counted_free((void *)run->places.vertex_at);
        free(run);
        run = earlier;
    }
}
