#include "cluster/collective.h"

#include "runtime/fingerprint.h"

enum intent { HAS_FAILED = 1, GOES_ON = 2, HAS_ENDED = 4 };

bool collective_check(struct collective *collective, bool has_succeeded, struct error *err)
{
    collective->is_over |= !has_succeeded;
    return has_succeeded ||
           error_set(err, ERR_DEVICE_FAULT, "%s", world_fault(collective->member->world));
}

static bool compare_intents(struct collective *collective, enum intent own, struct error *err)
{
    uint32_t all = own;
    if (collective->is_over ||
        !collective_check(collective, channel_join_bits(collective->channel, &all), err))
        return false;
    if (all == own && own != HAS_FAILED)
        return true;
    collective->is_over = true;
    if (own == HAS_FAILED)
        return false;
    collective->has_peer_failed = all & HAS_FAILED;
    return error_set(err, ERR_CONFLICT, "the ranks are out of step; retry");
}

bool collective_agree(struct collective *collective, bool is_well, struct error *err)
{
    is_well = is_well && control_check(collective->control, err);
    return compare_intents(collective, is_well ? GOES_ON : HAS_FAILED, err);
}

bool collective_finish(struct collective *collective, bool is_well, struct error *err)
{
    return compare_intents(collective, is_well ? HAS_ENDED : HAS_FAILED, err);
}

static bool add_up(struct peers *peers, uint32_t *items, uint64_t count, struct error *err)
{
    struct collective *collective = (struct collective *)peers;
    return collective_agree(collective, true, err) &&
           collective_check(collective, channel_add_up(collective->channel, items, count), err);
}

static bool gather(struct peers *peers, void *buffer, const uint64_t *starts, struct error *err)
{
    struct collective *collective = (struct collective *)peers;
    return collective_agree(collective, true, err) &&
           collective_check(collective, channel_gather(collective->channel, buffer, starts), err);
}

struct collective collective_on(struct member *member, struct channel *channel,
                                const struct control *control)
{
    return (struct collective){
        .peers = {add_up, gather}, .member = member, .channel = channel, .control = control};
}

bool collective_work(struct collective *collective, enum call_kind kind, struct stream *stream,
                     struct run *run, struct error *err)
{
    double started = now_ms();
    stream->peers = &collective->peers;
    bool ok = kind == CALL_MERGE ? run->impl->merge(stream, run, err)
                                 : run->impl->step(stream, run, NULL, err);
    stream->peers = NULL;
    if (kind == CALL_ITERATE)
        member_record(collective->member,
                      &(struct rank_work){.iterations = ok, .busy_ms = now_ms() - started});
    return collective_finish(collective, ok, err);
}

uint64_t graph_fingerprint(const struct graph *graph)
{
    return fingerprint_add(graph->vertices, graph->edges);
}
