#include "cpu/tuning.h"

#include "cpu/runtime/team.h"

struct cpu_tuning cpu_default_tuning(void)
{
    return (struct cpu_tuning){
        .threads = team_available_threads(),
        .vectors = VECTORS_AVX512,
        .slice_ms = 4,
        /* Either takes tens of microseconds: far more than fetching it, far less than a slice. */
        .grain = 16384,
        .unit_edges = 1024,
        /* On kron graphs of scale 18 and 20, 2 is slower and 8 no faster. */
        .hub_row_factor = 4,
        /* Few sets are larger, and finding this many takes a small part of a slice. */
        .window_ids = 65536,
    };
}
