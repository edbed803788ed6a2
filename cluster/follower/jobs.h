/* A follower's jobs, and its turns at their pieces. */
#pragma once

#include "cluster/follower/state.h"

/* These take the follower's lock. */

/* For CALL_OPEN_JOB. On failure nothing is left of the job. */
bool jobs_open(struct mirror *mirror, struct meeting *meeting, struct order *order,
               struct graph *graph, struct verdict *verdict);
/* Accepts a number that it does not have. */
void jobs_close(struct mirror *mirror, uint64_t number);
/* Waits until no other thread uses the job. NULL if there is none. */
struct followed_job *jobs_acquire(struct follower *follower, uint64_t number);
void jobs_release(struct follower *follower, struct followed_job *job);

/* These need it held. */

/* NULL if no job can have a turn now. */
struct followed_job *jobs_first_ready(const struct follower *follower);
/* Lets go of the lock meanwhile. */
void jobs_take_turn(struct mirror *mirror, struct followed_job *job);
/* A letter about a piece, a split or a credit. */
void jobs_receive(struct follower *follower, struct parcel *parcel);
/* Cuts short the job's turn, and gives it no more. */
void jobs_stop(struct follower *follower, uint64_t number);
