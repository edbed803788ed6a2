#pragma once

#include "runtime/control.h"
#include "runtime/job.h"

#include <math.h>

/* Its units are fine enough to show a hopeless search moving, and exact in a double. */
static inline struct progress match_progress(const char *phase, double fraction)
{
    const double units = 1e15;
    return (struct progress){phase, (uint64_t)(fraction * units), (uint64_t)units};
}

/* Zeroed at the start of a piece. */
struct slice_progress {
    double done; /* Never falls, and stays below 1 while the last work is still in hand. */
    uint64_t slices;
};

/* What a slice adds to a hopeless job is lost in rounding, or in tasks that outlast it. So a
 * thousandth of what remains is given to the slices themselves, ever more slowly, and a watcher can
 * tell that the job is alive. */
static inline void progress_after_slice(struct slice_progress *progress, double done,
                                        struct run *run)
{
    const double nearly_all = 0.999, fraction = 1e-3, slices_for_half = 1e3;
    double slices = (double)++progress->slices;
    done = progress->done = fmax(progress->done, fmin(done, nearly_all));
    run->progress =
        run->finished ? 1 : done + (1 - done) * fraction * slices / (slices + slices_for_half);
}
