/* Moves jobs through the stages of server/jobs/job.h. Loop thread only. */
#pragma once

#include "server/jobs/admission.h"
#include "server/jobs/host_stage.h"
#include "server/jobs/job_log.h"
#include "server/jobs/workers.h"
#include "server/jobs/write_queue.h"

struct pipeline {
    struct persistence *persistence;
    struct counters *counters;
    struct registry registry;
    struct write_queue write_queue;
    struct admission admission;
    struct workers workers;
    struct inbox inbox;
    uv_idle_t spin; /* While it is active the loop polls, and does not sleep. */
    double spin_until;
    struct host_stages host_stages;
    struct job_log *log;
    size_t planning; /* Jobs in STAGE_PLAN. */
    /* No new job may start. It is refused as device_fault if the engine is not healthy. */
    bool is_draining;
};

/* `is_shared` says that other users can connect. On failure the pipeline needs no closing. */
bool pipeline_open(struct pipeline *pipeline, struct persistence *persistence,
                   struct accounts *accounts, struct counters *counters, bool is_shared,
                   struct error *err);
/* After the last job has ended. */
void pipeline_close(struct pipeline *pipeline);

/* Makes a job of a checked request, and sees that the request is answered. */
void pipeline_submit(struct pipeline *pipeline, struct request *request,
                     const struct job_type *type);

/* `why` is ERR_CANCELLED or ERR_TIMEOUT. A job that is only waiting ends, and may be freed, at
 * once; a running one ends with its slice. */
void pipeline_stop(struct job *job, enum error_kind why);
/* The same for every job. It does not wait for them. */
void pipeline_stop_all(struct pipeline *pipeline, enum error_kind why);

/* For struct persistence: whether an update of this graph has begun and not ended. */
bool pipeline_is_updating(const void *pipeline, const char *name);
