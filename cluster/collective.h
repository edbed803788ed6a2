/* One rank's part in the collectives of a call. The ranks agree that all are well before each, so
 * none is left waiting for one that has failed. */
#pragma once

#include "cluster/messages.h"

struct collective {
    struct peers peers; /* For the engine. */
    struct member *member;
    struct channel *channel;
    const struct control *control;
    bool is_over;         /* An agreement has failed, so there will be no more. */
    bool has_peer_failed; /* And this rank has not. */
};

struct collective collective_on(struct member *member, struct channel *channel,
                                const struct control *control);

/* Before a collective. True if all is well on every rank. Sets `err` if only a peer failed. */
bool collective_agree(struct collective *collective, bool is_well, struct error *err);
/* Likewise after the engine has had `peers`, since another rank may be waiting in one of those. */
bool collective_finish(struct collective *collective, bool is_well, struct error *err);
/* Returns what a function of the channel returned, and explains a failure. */
bool collective_check(struct collective *collective, bool has_succeeded, struct error *err);

/* CALL_ITERATE or CALL_MERGE, which are the same on every rank. */
bool collective_work(struct collective *collective, enum call_kind kind, struct stream *stream,
                     struct run *run, struct error *err);

/* What ranks compare of a new graph. */
uint64_t graph_fingerprint(const struct graph *graph);
