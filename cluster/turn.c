#include "cluster/turn.h"

static double progress(const struct run *run)
{
    return run->finished ? 1 : run->progress;
}

/* The slice comes before the split, or a piece could pass from rank to rank and never shrink. */
bool take_turn_at_piece(struct stream *stream, struct run *run, const struct assignment *assignment,
                        struct chunk *rows, struct report *report, struct rank_work *work,
                        struct error *err)
{
    double started = now_ms();
    work->pieces += assignment->piece.parts != 0;
    if ((assignment->piece.parts && !run->impl->take(stream, run, &assignment->piece, err)) ||
        (!run->finished && !run->impl->step(stream, run, rows, err)))
        return false;
    *report = (struct report){.is_done = run->finished, .progress = progress(run)};
    report->has_tried_split = assignment->is_asked_to_split && !report->is_done;
    if (report->has_tried_split && !run->impl->split(stream, run, &report->spare, err))
        return false;
    report->progress_after_split = progress(run);
    work->splits += report->spare.parts != 0;
    work->busy_ms += now_ms() - started;
    return true;
}
