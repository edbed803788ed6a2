/* A follower's jobs, and its turns at their pieces. */
#pragma once

#include "cluster/follower/state.h"

/* These take the follower's lock. */

/* For CALL_OPEN_JOB. On failure nothing is left of the job. */
bool jobs_open(struct line_thread *line_thread, struct collective *collective,
               struct command *command, struct graph *graph, struct outcome *outcome);
/* Accepts a number that it does not have. */
void jobs_close(struct line_thread *line_thread, uint64_t number);
/* Waits until no other thread uses the job. NULL if there is none. */
struct followed_job *jobs_acquire(struct follower *follower, uint64_t number);
void jobs_release(struct follower *follower, struct followed_job *job);

/* These need it held. */

/* NULL if no job can have a turn now. */
struct followed_job *jobs_first_ready(const struct follower *follower);
/* Lets go of the lock meanwhile. */
void jobs_take_turn(struct line_thread *line_thread, struct followed_job *job);
/* A message about a piece, a split or a credit. */
void jobs_receive(struct follower *follower, struct packet *packet);
/* Cuts short the job's turn, and gives it no more. */
void jobs_stop(struct follower *follower, uint64_t number);
