/* Connects a job's work stealing to the ranks. The receiver passes reports to it and answers them
 * at once, so no follower waits for rank 0's own slice. */
#pragma once

#include "cluster/leader/job.h"

struct turn_result {
    bool is_finished; /* Every piece is done, and every row has been taken. */
    double progress;
};

/* From now on their messages find the job. `parts` is that of their struct job_opening. */
bool pieces_expect_followers(struct led_job *job, uint32_t parts, struct error *err);
/* Their rows and results are dropped, and so are messages that are still on their way. */
void pieces_forget_followers(struct led_job *job);
/* After followers that had first pieces are dismissed: what they did does not count. */
void pieces_start_over(struct led_job *job);

/* Takes the followers' rows, and runs one slice of rank 0's piece. With neither, it waits a little.
 * A job that has no followers at its first turn is one piece. It may gain them later. */
bool pieces_take_turn(struct led_job *job, struct stream *stream, struct chunk *rows,
                      struct turn_result *turn, struct error *err);

/* On the receiver. Takes a MESSAGE_REPORT, a MESSAGE_RESULTS or a MESSAGE_FAILURE. */
void pieces_receive(struct leader *leader, struct packet *packet);
