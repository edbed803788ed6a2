#include "cluster/tuning.h"

#include "runtime/tuning.h"

#include <string.h>

/* Sharing a job costs a few exchanges of up to a millisecond each, so it pays from about ten. A
 * count of triangles takes that long on so many edges. A match can take any time on any graph, so
 * it is judged by the clock as well. */
enum { GPU_SHARED_EDGES = 1 << 27, CPU_SHARED_EDGES = 1 << 20, ALONE_US = 10000 };
/* MPI counts in int. Far smaller parts keep one transfer from holding up the others' messages. */
enum { PART_BYTES = 16 << 20 };
/* Only for a launcher that does not notice a death itself. A machine that swaps needs the time. */
enum { SILENCE_MS = 30000 };

bool cluster_tuning_parse(struct cluster_tuning *tuning, const struct engine *engine,
                          const char *text, struct error *err)
{
    *tuning = (struct cluster_tuning){
        .shared_edges = strcmp(engine->name, "gpu") == 0 ? GPU_SHARED_EDGES : CPU_SHARED_EDGES,
        .alone_us = ALONE_US,
        .part_bytes = PART_BYTES,
        .silence_ms = SILENCE_MS,
    };
    const struct tunable tunables[] = {
        {"shared_edges", &tuning->shared_edges, 0, UINT64_MAX},
        {"alone_us", &tuning->alone_us, 0, UINT64_MAX},
        {"part_bytes", &tuning->part_bytes, sizeof(uint32_t), INT32_MAX},
        {"silence_ms", &tuning->silence_ms, 1000, UINT32_MAX},
        {0},
    };
    return tunables_read(tunables, text, REFUSE_UNKNOWN, err);
}
