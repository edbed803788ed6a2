/* Whether a job is shared, and the call that opens it on the other ranks. */
#pragma once

#include "cluster/leader/job.h"

/* Whether a job on `graph` is shared from its start. */
bool job_is_worth_sharing(const struct engine *engine, const struct graph *graph,
                          enum task_kind kind);

/* Once: prepares the job on every rank that has not. It has followers afterwards only if all agree
 * on what its pieces mean. */
bool job_ask_followers(struct shared_job *job, struct stream *stream, struct error *err);
/* Prepares it on every rank if it is worth that and they agree, and otherwise as `whole`. */
bool job_prepare(struct shared_job *job, struct stream *stream, struct task_query whole,
                 struct error *err);
