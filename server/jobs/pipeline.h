/* Moves jobs through the stages of server/jobs/job.h. Loop thread only. */
#pragma once

#include "server/jobs/admission.h"
#include "server/jobs/host_stage.h"
#include "server/jobs/job_log.h"
#include "server/jobs/registry.h"
#include "server/jobs/workers.h"
#include "server/jobs/write_queue.h"

struct pipeline {
    struct registry registry;
    struct write_queue write_queue;
    struct admission admission;
    struct workers workers;
    struct returns returns;
    struct host_stages host_stages;
    struct job_log *log;
    size_t planning; /* Jobs in STAGE_PLAN. */
};

/* On failure the pipeline needs no closing. */
bool pipeline_open(struct server *server, int workers, struct error *err);
/* After the last job has ended. */
void pipeline_close(struct pipeline *pipeline);

/* Makes a job of a checked request, and sees that the request is answered. */
void pipeline_submit(struct request *request, const struct job_type *type);

/* `why` is ERR_CANCELLED or ERR_TIMEOUT. A job that is only waiting ends, and may be freed, at
 * once; a running one ends with its slice. */
void pipeline_stop(struct job *job, enum error_kind why);

/* A job that reads a file or makes a table waits at its client's gate while the client has many
 * such, or is not reading its replies. This lets through those that now may go. */
void pipeline_open_gate(struct client *client);
