/* A request that takes time. Every job passes through the same stages, skipping those it lacks:
 *
 *     order -> begin -> gate -> read -> plan -> admission -> engine -> write -> finish
 *                                                             ^  v
 *                                                             flush
 *
 * The loop thread moves it between stages. While it reads, plans, computes or writes, one other
 * thread has it, and the loop touches only its control, its watchers and its links. */
#pragma once

#include "server/catalog.h"
#include "server/jobs/queue.h"
#include "server/loop/alarm.h"
#include "server/rpc/request.h"

struct job;

enum step { STEP_FAILED, STEP_MORE, STEP_FLUSH, STEP_DONE };

/* What a method supplies. Each function that can fail says why in job->err. */
struct job_type {
    size_t state_bytes; /* Of job->state, which starts zeroed. */

    /* On the loop, once earlier changes to the graph are done: checks the parameters, takes hold
     * of its versions, and sets job->reads and job->writes. */
    bool (*begin)(struct job *job);
    /* On a thread of its own, which may wait for the client, if job->reads. */
    bool (*read)(struct job *job);
    /* On a worker, taking none of the engine's memory: settles what bytes() needs to know. May set
     * job->skips_engine. May be NULL. */
    bool (*plan)(struct job *job, struct lane *lane);
    /* On the loop: the most engine memory that the steps can take. */
    uint64_t (*bytes)(struct job *job);
    /* On a worker: a slice of the work. It must fail once the job is stopped or has failed, and
     * before it gives STEP_FAILED or STEP_DONE it must free its scratch on the engine. */
    enum step (*step)(struct job *job, struct lane *lane);
    /* On a thread of its own, after STEP_FLUSH: writes the rows so far. The job stays admitted, and
     * gets another step whatever happens here. */
    bool (*flush)(struct job *job);
    /* On a thread of its own, if job->writes. May set job->rows. */
    bool (*write)(struct job *job);
    /* On the loop: the result, without what all jobs have in common. */
    json_t *(*finish)(struct job *job);
    /* On any thread, however the job ended: frees what `state` points to. May be NULL. */
    void (*release)(void *state);
};

enum job_stage {
    STAGE_ORDER,
    STAGE_GATE,
    STAGE_READ,
    STAGE_PLAN,
    STAGE_ADMISSION,
    STAGE_ENGINE,
    STAGE_FLUSH,
    STAGE_WRITE,
    STAGE_ENDED,
};

struct job {
    struct queue_entry queued; /* First, so that an entry can be cast to its job. */
    uint64_t number;
    struct server *server;
    const struct job_type *type;
    const struct method *method;
    char graph[MAX_NAME_BYTES + 1]; /* Empty if the job names none. */
    int priority;
    bool only_estimate;
    bool is_kept; /* Its number has been given out as an async reply. */

    /* Gone once it has ended. */
    struct request *request;
    void *state;
    struct version *version, *pattern_version;
    struct alarm *timeout;

    enum job_stage stage;
    _Atomic bool has_started;
    bool reads, skips_engine, writes;
    bool wants_flush;
    bool has_thread_claim; /* See server/jobs/host_stage.h. */
    bool is_through_gate;
    struct control control;
    uint64_t promised_bytes;
    bool was_backfilled;

    double arrived_at, ended_at;
    double read_ms, engine_ms, write_ms;
    double plan_ms; /* A part of engine_ms. */

    bool failed;
    struct error err;
    json_t *faulty_node; /* The user's name for the node that `err` is about, or NULL. */
    json_t *result;
    struct text *rows;

    TAILQ_HEAD(, watcher) watchers;
    TAILQ_ENTRY(job) registry_link, gate_link, admission_link;
    STAILQ_ENTRY(job) return_link;
};
