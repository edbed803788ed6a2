#include "cluster/leader/call.h"

#include "cluster/leader/rank_states.h"

void tell_followers(struct leader *leader, struct message_header header, const void *body,
                    size_t bytes)
{
    for (uint32_t rank = 1; rank < leader_ranks(leader); rank++)
        message_send(leader->member, rank, header, body, bytes);
}

static void stop_followers(struct call *call)
{
    if (!call->has_sent_stop)
        tell_followers(leader_of(call->line->base.engine),
                       (struct message_header){MESSAGE_STOP, call->line->number}, NULL, 0);
    call->has_sent_stop = true;
}

static void pass_on_stop(void *context)
{
    struct call *call = context;
    if (call->collective.control && control_stopped(call->collective.control))
        stop_followers(call);
}

void call_begin(struct call *call, struct line *line, const struct command *command)
{
    struct leader *leader = leader_of(line->base.engine);
    *call = (struct call){collective_on(leader->member, line->channel, line->base.control), line,
                          .is_unanimous = true};
    channel_set_waiting(line->channel, pass_on_stop, call);
    tell_followers(leader, (struct message_header){MESSAGE_CALL, line->number}, command,
                   command_bytes(command));
}

bool call_end(struct call *call, bool is_well, struct error *err)
{
    struct line *line = call->line;
    struct leader *leader = leader_of(line->base.engine);
    bool knows_cause = !is_well && !call->collective.has_peer_failed;
    if (knows_cause)
        stop_followers(call);
    struct outcome own = {0};
    bool has_heard = channel_collect(line->channel, &own, line->outcomes, sizeof own);
    channel_set_waiting(line->channel, NULL, NULL);
    if (!collective_check(&call->collective, has_heard, err))
        return false;

    for (uint32_t rank = 1; rank < leader_ranks(leader); rank++) {
        const struct outcome *outcome = &line->outcomes[rank];
        rank_states_update(leader, rank, &outcome->status);
        call->is_unanimous &= outcome->fingerprint == call->fingerprint;
        if (outcome->indexes_bytes > call->indexes_bytes)
            call->indexes_bytes = outcome->indexes_bytes;
        if (outcome->needed_bytes > call->needed_bytes)
            call->needed_bytes = outcome->needed_bytes;
        if (outcome->has_failed && !knows_cause) {
            if (!call->has_sent_stop || control_check(call->collective.control, err))
                rank_states_blame(leader, rank, &outcome->err, err);
            knows_cause = true;
        }
    }
    return is_well && !knows_cause;
}

struct call call_to_free(struct line *line, const struct command *command)
{
    struct call call;
    struct error ignored; /* If the world is broken, there is nothing left to free. */
    call_begin(&call, line, command);
    call_end(&call, true, &ignored);
    return call;
}

void call_on_control_line(struct leader *leader, const struct command *command)
{
    pthread_mutex_lock(&leader->control_line_lock);
    call_to_free(leader->control_line, command);
    pthread_mutex_unlock(&leader->control_line_lock);
}
