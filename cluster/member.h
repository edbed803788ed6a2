/* What every rank has, whether it leads or follows. */
#pragma once

#include "cluster/replicas.h"
#include "cluster/transport/channel.h"
#include "cluster/transport/mailbox.h"
#include "cluster/tuning.h"
#include "runtime/cluster_view.h"

/* A rank's state travels by two ways, so its serial number tells which is the later. */
struct status {
    uint64_t serial;
    bool is_healthy;
    struct rank_state state;
};

struct member {
    struct world *world;
    struct engine *engine; /* The rank's own. */
    struct budget *host_memory;
    struct cluster_tuning tuning;
    struct channel *channel; /* For what needs no stream. */
    struct mailbox *mailbox;
    struct replicas replicas;

    pthread_mutex_t status_lock;
    uint64_t status_serial;
    struct rank_work work;
};

/* Moves `unrecorded` to the rank's totals. Any thread. */
void member_record(struct member *member, struct rank_work *unrecorded);
/* Any thread. It has no `silence_ms`. */
struct status member_status(struct member *member);
/* If it has one. */
void member_close_engine(struct member *member);
