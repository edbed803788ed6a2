/* Opens the engine and its streams, and gathers its operations. */
#include "cluster/leader/leader.h"

#include "cluster/leader/alone.h"
#include "cluster/leader/call.h"
#include "cluster/leader/graphs.h"
#include "cluster/leader/jobs.h"
#include "cluster/leader/pieces.h"
#include "cluster/leader/rank_states.h"

#include <stdlib.h>

static struct line *new_line(struct leader *leader, uint64_t number, struct error *err)
{
    struct line *line = calloc(1, sizeof *line + leader_ranks(leader) * sizeof *line->outcomes);
    if (line)
        *line = (struct line){.base.engine = &leader->base, .number = number};
    else
        error_no_host_memory(err);
    return line;
}

static struct stream *open_stream(struct engine *engine, struct error *err)
{
    struct leader *leader = leader_of(engine);
    struct member *member = leader->member;
    struct line *line = new_line(leader, leader_next_number(leader), err);
    if (!line)
        return NULL;
    pthread_mutex_lock(&leader->control_line_lock);
    SLIST_INSERT_HEAD(&leader->lines, line, link);
    struct call call;
    call_begin(&call, leader->control_line,
               &(struct command){.kind = CALL_OPEN_LINE, .made = line->number});
    line->channel = channel_open(member->world, member->channel, member->tuning.part_bytes);
    line->inner = member->engine->ops->stream_open(member->engine, err);
    bool ok = call_end(&call, line->inner, err);
    pthread_mutex_unlock(&leader->control_line_lock);
    if (!ok && line->inner)
        member->engine->ops->stream_close(line->inner);
    return ok ? &line->base : NULL;
}

static void close_stream(struct stream *stream)
{
    stream->engine->wrapped->ops->stream_close(line_of(stream)->inner);
}

static void trim(struct stream *stream)
{
    tell_followers(leader_of(stream->engine),
                   (struct message_header){MESSAGE_TRIM, line_of(stream)->number}, NULL, 0);
    stream->engine->wrapped->ops->trim(inner_stream(stream));
}

static void close_engine(struct engine *engine)
{
    struct leader *leader = leader_of(engine);
    tell_followers(leader, (struct message_header){.kind = MESSAGE_END}, NULL, 0);
    mailbox_close(leader->member->mailbox);
    for (struct line *line; (line = SLIST_FIRST(&leader->lines));) {
        SLIST_REMOVE_HEAD(&leader->lines, link);
        channel_close(line->channel);
        free(line);
    }
    member_close_engine(leader->member);
    free(leader->control_line);
    free(leader);
}

static void receive(void *leader, struct packet *packet)
{
    if (header_of(packet)->kind == MESSAGE_STATUS) {
        rank_states_update(leader, packet->sender, message_body(packet));
        free(packet);
    } else {
        pieces_receive(leader, packet);
    }
}

static struct engine_ops leader_ops = {
    .close = close_engine,
    .memory = rank_states_memory,
    .healthy = rank_states_is_healthy,
    .trim = trim,
    .stream_open = open_stream,
    .stream_close = close_stream,
    .build = leader_build,
    .generate = leader_generate,
    .graph_free = leader_graph_free,
    .from_image = leader_from_image,
    .update = leader_update,
    .job_bytes = leader_job_bytes,
    .job_open = leader_job_open,
};

struct engine *leader_open(struct member *member, const struct rank_identity *identities,
                           struct error *err)
{
    struct world *world = member->world;
    struct leader *leader = calloc(1, sizeof *leader + world->ranks * sizeof *leader->statuses);
    if (!leader) {
        error_no_host_memory(err);
        return NULL;
    }
    alone_fill_ops(&leader_ops);
    *leader = (struct leader){.base = *member->engine,
                              .member = member,
                              .view = rank_states_view(world, identities),
                              .control_line_lock = PTHREAD_MUTEX_INITIALIZER,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .states_lock = PTHREAD_MUTEX_INITIALIZER};
    leader->base.ops = &leader_ops;
    leader->base.cluster = &leader->view;
    leader->base.wrapped = member->engine;
    if ((leader->control_line = new_line(leader, 0, err))) {
        leader->control_line->channel = member->channel;
        if (mailbox_open(&member->mailbox, world, (struct mailbox_handlers){receive, NULL, leader},
                         member->tuning.silence_ms))
            return &leader->base;
        error_set(err, ERR_BUSY, "%s", world_fault(world));
    }
    free(leader->control_line);
    free(leader);
    return NULL;
}
