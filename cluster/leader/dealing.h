/* Connects a job's dealer to the ranks. The courier passes reports to it and answers them at once,
 * so no follower waits for rank 0's own slice. */
#pragma once

#include "cluster/leader/job.h"

struct dealt {
    bool is_finished; /* Every piece is done, and every row has been taken. */
    double progress;
};

/* From now on their letters find the job. `parts` is that of their struct job_order. */
bool dealing_expect_followers(struct led_job *job, uint32_t parts, struct error *err);
/* Their rows and results are dropped, and so are letters that are still on their way. */
void dealing_forget_followers(struct led_job *job);
/* After followers that had first pieces are dismissed: what they did does not count. */
void dealing_start_over(struct led_job *job);

/* Takes the followers' rows, and runs one slice of rank 0's piece. With neither, it waits a little.
 * A job that has no followers at its first turn is one piece. It may gain them later. */
bool dealing_take_turn(struct led_job *job, struct stream *stream, struct chunk *rows,
                       struct dealt *dealt, struct error *err);

/* On the courier. Takes a LETTER_REPORT, a LETTER_RESULTS or a LETTER_FAILURE. */
void dealing_receive(struct leader *leader, struct parcel *parcel);
