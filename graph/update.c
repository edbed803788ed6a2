#include "graph/update.h"

#include "runtime/arithmetic.h"

/* On a skewed graph every batch rewrites the hubs, which can be a third of all lists. The heap must
 * hold several such batches, or nearly each would compact. */
enum {
    BATCHES_IN_HEAP = 8,
    MOST_HEAP_PER_FLAT_BYTE = 2,
    /* Writing so little is quicker than starting to, and earns no more room. */
    NEGLIGIBLE_BYTES = 1 << 18,
};

uint64_t heap_quota_bytes(struct heap_quota quota, uint64_t written_bytes)
{
    if (quota.is_waived)
        return UINT64_MAX;
    uint64_t flat = quota.flat_bytes;
    uint64_t usual = (uint64_t)((double)flat * (double)quota.heap_percent / 100);
    /* A batch that rewrites most of the graph may as well compact it. */
    uint64_t earned =
        written_bytes > flat / 2 ? 0 : BATCHES_IN_HEAP * minus(written_bytes, NEGLIGIBLE_BYTES);
    return flat + larger(usual, smaller(earned, MOST_HEAP_PER_FLAT_BYTE * flat));
}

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
    struct heap_quota quota = {plan.flat_bytes, update->heap_percent, .is_waived = !can_compact};
    enum heap_outcome outcome =
        update->steps->revise_in_heap(update, target, room, quota, &for_heap);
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
