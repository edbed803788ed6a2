#include "graph/update.h"

#include "runtime/arithmetic.h"

static bool refuse(const struct update *update, uint64_t needed_bytes, struct error *err)
{
    update->job->needed_bytes = needed_bytes;
    return error_over_budget(err, "this update", needed_bytes, update->job->allowed_bytes);
}

/* The heap is preferred until the version outgrows its quota, and then compaction is. Either will
 * do if the allowance does not pay for the other. `held` is what the job held before the update. */
static bool revise(struct update *update, enum update_target target, uint64_t held,
                   struct control *control, struct error *err)
{
    struct update_job *job = update->job;
    struct revision_plan plan = {0};
    if (!update->steps->plan(update, target, &plan))
        return false;
    if (target == OWN_ADJACENCY) {
        job->deleted = plan.deleted_arcs >> !update->directed;
        job->inserted = plan.inserted_arcs >> !update->directed;
    }

    uint64_t taken = minus(control_held(control), held) + plan.reserve;
    uint64_t room = minus(job->allowed_bytes, taken), for_heap = 0;
    bool can_compact = plan.compaction_bytes <= room;
    double quota = (double)plan.flat_bytes * (1 + (double)update->heap_percent / 100);
    enum heap_outcome outcome = update->steps->revise_in_heap(
        update, target, room, can_compact ? (uint64_t)quota : UINT64_MAX, &for_heap);
    if (outcome != HEAP_DECLINED)
        return outcome == HEAP_REVISED;
    if (can_compact)
        return update->steps->compact(update, target);
    bool heap_is_cheaper = for_heap > room && for_heap < plan.compaction_bytes;
    return refuse(update, taken + (heap_is_cheaper ? for_heap : plan.compaction_bytes), err);
}

struct graph *update_run(struct update *update, struct control *control, struct error *err)
{
    struct update_job *job = update->job;
    job->deleted = job->inserted = job->triangles_lost = job->triangles_gained = 0;
    job->needed_bytes = 0;
    /* It can have grown since the caller asked, if the graph has lost its indexes. */
    if (update->least_bytes > job->allowed_bytes) {
        refuse(update, update->least_bytes, err);
        return NULL;
    }

    uint64_t held = control_held(control);
    bool has_undirected = update->steps->begin(update, job->counts_triangles);
    update->last = update->directed && has_undirected ? UNDIRECTED_INDEX : OWN_ADJACENCY;
    control_report(control, "updating", 0, 0);
    bool ok = true;
    for (enum update_target target = OWN_ADJACENCY; ok && target <= update->last; target++)
        ok = revise(update, target, held, control, err);
    if (ok && job->counts_triangles)
        update->steps->count_triangles(update, update->last);
    return update->steps->finish(update, ok);
}
