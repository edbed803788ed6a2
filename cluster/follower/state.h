/* What the files of this folder share. */
#pragma once

#include "cluster/payload.h"

/* The thread of a line: see cluster/messages.h. Between calls it takes turns at any job. */
struct line_thread {
    struct follower *follower;
    uint64_t number;
    struct stream *stream; /* NULL for line 0. */
    struct channel *channel;
    pthread_t thread;
    struct control control; /* Of its present call. */

    /* Under the follower's lock. */
    TAILQ_ENTRY(line_thread) link;
    pthread_cond_t wake;
    bool is_asleep;
    struct packet *next_call;
    bool is_next_call_stopped;
    bool wants_trim;
    struct control *watched; /* Of what it is doing, or NULL. */
};

struct followed_job {
    uint64_t number;
    struct job_args args;
    struct run *run;
    struct payload payload;
    struct control control; /* Of its turns. */
    struct chunk rows;      /* Room for one report's, if it lists. */

    /* Under the follower's lock. */
    TAILQ_ENTRY(followed_job) link;
    struct assignment assignment;
    uint32_t credits;
    bool is_in_use; /* By a thread, which may then touch all of the above. */
    bool has_work;

    alignas(max_align_t) char query[];
};

struct follower {
    struct member *member;
    pthread_mutex_t lock;
    pthread_cond_t job_released;
    TAILQ_HEAD(, line_thread) line_threads;
    TAILQ_HEAD(, followed_job) jobs; /* The next to get a turn comes first. */
    bool is_dismissed;
    bool has_worked_since_trim;
};
