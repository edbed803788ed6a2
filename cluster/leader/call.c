#include "cluster/leader/call.h"

#include "cluster/leader/roster.h"

void tell_followers(struct leader *leader, struct letter letter, const void *body, size_t bytes)
{
    for (uint32_t rank = 1; rank < leader_ranks(leader); rank++)
        letter_send(leader->member, rank, letter, body, bytes);
}

static void stop_followers(struct call *call)
{
    if (!call->has_sent_stop)
        tell_followers(leader_of(call->line->base.engine),
                       (struct letter){LETTER_STOP, call->line->number}, NULL, 0);
    call->has_sent_stop = true;
}

static void pass_on_stop(void *context)
{
    struct call *call = context;
    if (call->meeting.control && control_stopped(call->meeting.control))
        stop_followers(call);
}

void call_begin(struct call *call, struct line *line, const struct order *order)
{
    struct leader *leader = leader_of(line->base.engine);
    *call = (struct call){meeting_on(leader->member, line->channel, line->base.control), line,
                          .is_unanimous = true};
    channel_set_waiting(line->channel, pass_on_stop, call);
    tell_followers(leader, (struct letter){LETTER_CALL, line->number}, order, order_bytes(order));
}

bool call_end(struct call *call, bool is_well, struct error *err)
{
    struct line *line = call->line;
    struct leader *leader = leader_of(line->base.engine);
    bool knows_cause = !is_well && !call->meeting.was_let_down;
    if (knows_cause)
        stop_followers(call);
    struct verdict own = {0};
    bool has_heard = channel_collect(line->channel, &own, line->verdicts, sizeof own);
    channel_set_waiting(line->channel, NULL, NULL);
    if (!meeting_check(&call->meeting, has_heard, err))
        return false;

    for (uint32_t rank = 1; rank < leader_ranks(leader); rank++) {
        const struct verdict *verdict = &line->verdicts[rank];
        roster_hear(leader, rank, &verdict->status);
        call->is_unanimous &= verdict->evidence == call->evidence;
        if (verdict->indexes_bytes > call->indexes_bytes)
            call->indexes_bytes = verdict->indexes_bytes;
        if (verdict->needed_bytes > call->needed_bytes)
            call->needed_bytes = verdict->needed_bytes;
        if (verdict->has_failed && !knows_cause) {
            if (!call->has_sent_stop || control_check(call->meeting.control, err))
                roster_blame(leader, rank, &verdict->err, err);
            knows_cause = true;
        }
    }
    return is_well && !knows_cause;
}

struct call call_to_free(struct line *line, const struct order *order)
{
    struct call call;
    struct error ignored; /* If the world is broken, there is nothing left to free. */
    call_begin(&call, line, order);
    call_end(&call, true, &ignored);
    return call;
}

void call_errand(struct leader *leader, const struct order *order)
{
    pthread_mutex_lock(&leader->errand_lock);
    call_to_free(leader->errands, order);
    pthread_mutex_unlock(&leader->errand_lock);
}
