/* A job that rank 0 shares with the others, or may come to. */
#pragma once

#include "cluster/leader/state.h"

struct shared_job {
    /* What the server sees. */
    union {
        struct triangle_run triangles;
        struct match_run match;
        struct pagerank_run pagerank;
    };
    struct leader *leader;
    struct graph *graph;
    struct task task; /* Rank 0's. */
    uint64_t number;
    bool has_followers;
    bool has_asked_followers;
    uint64_t reserved_bytes; /* Of the host budget, for the followers' rows. */

    /* See cluster/leader/dealing.h. These are under the leader's lock. */
    LIST_ENTRY(shared_job) link;
    struct dealer dealer;
    struct hand hand;
    pthread_cond_t has_news;
    bool is_on_a_stream;
    struct parcels rows;  /* Reports whose rows have not all been taken. */
    size_t taken_bytes;   /* Of the first one's. */
    struct error failure; /* A follower's first; ERR_NONE if none. */
    struct totals of_followers;
    uint32_t owed_credits[];
};

/* With nothing prepared. */
struct shared_job *job_new(struct stream *stream, struct graph *graph, struct task_query query,
                           struct error *err);
/* Frees it on every rank. */
void job_free(struct shared_job *job, struct stream *stream);

/* From now on their letters find the job. */
void job_enrol_followers(struct shared_job *job);
/* Closes it on them. Their rows are dropped, and so are letters that are still on their way. */
void job_dismiss_followers(struct shared_job *job, struct stream *stream);

/* Once every piece is done. */
void job_totals(const struct shared_job *job, struct totals *totals);
