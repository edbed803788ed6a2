/* One rank's part in the collectives of a call. The ranks agree that all are well before each, so
 * none is left waiting for one that has failed. */
#pragma once

#include "cluster/letters.h"

struct meeting {
    struct peers peers; /* For the engine. */
    struct member *member;
    struct channel *channel;
    const struct control *control;
    bool is_over;      /* An agreement has failed, so there will be no more. */
    bool was_let_down; /* That was not this rank's doing. */
};

struct meeting meeting_on(struct member *member, struct channel *channel,
                          const struct control *control);

/* Before a collective. True if it is on every rank. If only another's was not, sets `err`. */
bool meeting_agree(struct meeting *meeting, bool is_well, struct error *err);
/* Likewise after the engine has had `peers`, since another rank may be waiting in one of those. */
bool meeting_adjourn(struct meeting *meeting, bool is_well, struct error *err);
/* Returns what a function of the channel returned, and explains a failure. */
bool meeting_check(struct meeting *meeting, bool has_succeeded, struct error *err);

/* CALL_ITERATE or CALL_MERGE, which are the same on every rank. */
bool meeting_work(struct meeting *meeting, enum call_kind kind, struct stream *stream,
                  struct run *run, struct error *err);

/* What ranks compare of a new graph. */
uint64_t graph_evidence(const struct graph *graph);
