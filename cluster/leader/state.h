/* What the files of this folder share. */
#pragma once

#include "cluster/messages.h"

/* A stream of the cluster: see cluster/messages.h. It lasts until the engine is closed. */
struct line {
    struct stream base;
    struct stream *inner;
    SLIST_ENTRY(line) link;
    uint64_t number;
    struct channel *channel;
    struct outcome outcomes[]; /* [ranks], of its last call. */
};

struct leader {
    struct engine base;
    struct member *member;
    struct cluster_view view;
    uint64_t last_number; /* Atomic. Lines, graphs, jobs and serials all count here. */

    pthread_mutex_t control_line_lock; /* Held for a call on `control_line`, and guards `lines`. */
    struct line *control_line;         /* Line 0. */
    SLIST_HEAD(, line) lines;

    pthread_mutex_t lock; /* Guards `jobs`, and the pieces of each. Messages are sent under it. */
    LIST_HEAD(, led_job) jobs;

    pthread_mutex_t states_lock; /* The loop takes it, so it is never held for a call of MPI. */
    struct status statuses[];    /* [ranks], but for rank 0. */
};

static inline struct leader *leader_of(const struct engine *engine)
{
    return (struct leader *)engine;
}

static inline struct line *line_of(struct stream *stream)
{
    return (struct line *)stream;
}

/* The stream of rank 0's own engine, ready for the job that `stream` serves. */
static inline struct stream *inner_stream(struct stream *stream)
{
    line_of(stream)->inner->control = stream->control;
    return line_of(stream)->inner;
}

static inline uint32_t leader_ranks(const struct leader *leader)
{
    return leader->view.ranks;
}

static inline uint64_t leader_next_number(struct leader *leader)
{
    return __atomic_add_fetch(&leader->last_number, 1, __ATOMIC_RELAXED);
}
