/* Rank 0's side of a job, which it runs with the others or may come to. */
#pragma once

#include "cluster/leader/state.h"

struct led_job {
    struct run base; /* Its `inner` is rank 0's own run, and its `context` any copy of the query. */
    struct leader *leader;
    struct job_on_ranks on_ranks;
    struct job_args args; /* With the distributed query, unless it is left to rank 0 for good. */
    bool is_distributed;
    struct rank_work unrecorded;
    uint64_t number;
    bool has_followers;
    bool has_asked_followers;
    uint64_t reserved_bytes; /* Of the host budget, for the followers' rows. */

    /* See cluster/leader/pieces.h. These are under the leader's lock. */
    LIST_ENTRY(led_job) link;
    struct stealing stealing;
    struct assignment assignment;
    pthread_cond_t has_news;
    bool is_on_a_stream;
    struct packets rows;  /* Reports whose rows have not all been taken. */
    uint64_t taken_rows;  /* Of the first one's. */
    struct error failure; /* A follower's first; ERR_NONE if none. */
    struct {
        struct packet *results; /* Its latest, or NULL. */
        uint32_t owed_credits;
    } followers[]; /* By rank. */
};
