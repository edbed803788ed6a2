#include "cluster/meeting.h"

#include "runtime/fingerprint.h"

enum intent { HAS_FAILED = 1, GOES_ON = 2, HAS_ENDED = 4 };

bool meeting_check(struct meeting *meeting, bool has_succeeded, struct error *err)
{
    meeting->is_over |= !has_succeeded;
    return has_succeeded ||
           error_set(err, ERR_DEVICE_FAULT, "%s", world_fault(meeting->member->world));
}

static bool compare_intents(struct meeting *meeting, enum intent own, struct error *err)
{
    uint32_t all = own;
    if (meeting->is_over || !meeting_check(meeting, channel_join_bits(meeting->channel, &all), err))
        return false;
    if (all == own && own != HAS_FAILED)
        return true;
    meeting->is_over = true;
    if (own == HAS_FAILED)
        return false;
    meeting->was_let_down = all & HAS_FAILED;
    return error_set(err, ERR_CONFLICT, "the ranks are out of step; retry");
}

bool meeting_agree(struct meeting *meeting, bool is_well, struct error *err)
{
    is_well = is_well && control_check(meeting->control, err);
    return compare_intents(meeting, is_well ? GOES_ON : HAS_FAILED, err);
}

bool meeting_adjourn(struct meeting *meeting, bool is_well, struct error *err)
{
    return compare_intents(meeting, is_well ? HAS_ENDED : HAS_FAILED, err);
}

static bool add_up(struct peers *peers, uint32_t *items, uint64_t count, struct error *err)
{
    struct meeting *meeting = (struct meeting *)peers;
    return meeting_agree(meeting, true, err) &&
           meeting_check(meeting, channel_add_up(meeting->channel, items, count), err);
}

static bool gather(struct peers *peers, void *buffer, const uint64_t *starts, struct error *err)
{
    struct meeting *meeting = (struct meeting *)peers;
    return meeting_agree(meeting, true, err) &&
           meeting_check(meeting, channel_gather(meeting->channel, buffer, starts), err);
}

struct meeting meeting_on(struct member *member, struct channel *channel,
                          const struct control *control)
{
    return (struct meeting){
        .peers = {add_up, gather}, .member = member, .channel = channel, .control = control};
}

bool meeting_work(struct meeting *meeting, enum call_kind kind, struct stream *stream,
                  struct run *run, struct error *err)
{
    double started = now_ms();
    stream->peers = &meeting->peers;
    bool ok = kind == CALL_MERGE ? run->impl->merge(stream, run, err)
                                 : run->impl->step(stream, run, NULL, err);
    stream->peers = NULL;
    if (kind == CALL_ITERATE)
        member_record(meeting->member,
                      &(struct rank_work){.iterations = ok, .busy_ms = now_ms() - started});
    return meeting_adjourn(meeting, ok, err);
}

uint64_t graph_evidence(const struct graph *graph)
{
    return fingerprint_add(graph->vertices, graph->edges);
}
