/* A request that takes time. Every job passes through the same stages, skipping those it lacks:
 *
 *     order -> restore -> begin -> gate -> read -> turn -> resolve -> plan -> admission
 *           -> engine (and flushes) -> store -> commit -> write -> finish
 *
 * The loop thread moves it between stages. While it reads, resolves, plans, computes, stores or
 * writes, one other thread has it, and the loop touches only its control, watchers and links. A
 * change of threads costs more than a trivial plan or a few rows, so those need none. */
#pragma once

#include "server/loop/inbox.h"
#include "server/loop/timer.h"
#include "server/persistence/restore.h"
#include "server/rpc/request.h"

struct job;

enum step { STEP_FAILED, STEP_MORE, STEP_FLUSH, STEP_READMIT, STEP_DONE };

/* What a method supplies. Each function that can fail says why in job->err. */
struct job_type {
    size_t state_bytes; /* Of job->state, which starts zeroed. */

    /* On the loop, once earlier changes to the graph are done: checks the parameters, takes hold
     * of its versions, and sets job->reads, job->resolves and job->writes. */
    bool (*begin)(struct job *job);
    /* On a thread of its own, which may wait for the client, if job->reads. */
    bool (*read)(struct job *job);
    /* Only for an update. On the loop, once it has its name's turn: takes hold of the version. */
    bool (*take_turn)(struct job *job);
    /* On a thread of its own, if job->resolves: works on its version's annotations. */
    bool (*resolve)(struct job *job);
    /* On a worker, taking none of the engine's memory: settles what bytes() needs to know. May set
     * job->skips_engine. May be NULL. If job->plans_quickly it runs on the loop, with no stream. */
    bool (*plan)(struct job *job, struct stream *stream);
    /* On the loop: the engine memory that the steps need. Its graph is on the engine. */
    uint64_t (*bytes)(struct job *job);
    /* Likewise: job->promised_bytes will be as near to this as is free. May be NULL. */
    uint64_t (*most_bytes)(struct job *job);
    /* Likewise: a generous guess at the host memory that they take if the graph or the job is too
     * large for the engine. For a new graph, a bound on its image. May be NULL. */
    uint64_t (*host_bytes)(struct job *job);
    /* On a worker: a slice of the work. It must fail once the job is stopped or has failed, and
     * before it gives STEP_FAILED, STEP_READMIT or STEP_DONE it must free its scratch on the
     * engine. After STEP_READMIT the job is admitted afresh, for what bytes() says then. */
    enum step (*step)(struct job *job, struct stream *stream);
    /* On the loop, after STEP_FLUSH and once any earlier flush has ended: sets the rows so far
     * aside. Then flush() writes them on a thread of its own, beside further steps. It tells the
     * next step or write() of a failure, and leaves job->err alone. */
    void (*begin_flush)(struct job *job);
    void (*flush)(struct job *job);
    /* Only for a job that makes a new graph. On a thread of its own, if job->stores: writes a
     * snapshot of job->snapshot_bytes. */
    bool (*store)(struct job *job);
    /* Only for a job that changes a graph. As prepare() of struct commit; if that succeeds too,
     * finish() follows, with job->version the new version. */
    bool (*propose)(struct job *job, struct plan *plan);
    /* On a thread of its own, if job->writes. May set job->rows. It runs on the worker instead if
     * the last step has set job->writes_quickly, and must then wait for nothing. */
    bool (*write)(struct job *job);
    /* On the loop: the result, without what all jobs have in common. */
    json_t *(*finish)(struct job *job);
    /* On any thread, if the job began: frees what `state` points to. May be NULL. */
    void (*release)(void *state);
};

enum job_stage {
    STAGE_ORDER,
    STAGE_RESTORE,
    STAGE_GATE,
    STAGE_READ,
    STAGE_TURN,
    STAGE_RESOLVE,
    STAGE_PLAN,
    STAGE_ADMISSION,
    STAGE_ENGINE,
    STAGE_STORE,
    STAGE_COMMIT,
    STAGE_WRITE,
    STAGE_ENDED,
};

/* See server/jobs/graph_wait.h. */
struct graph_wait {
    struct version *versions[MAX_NAMED_GRAPHS];
    struct restore_waiter waiters[MAX_NAMED_GRAPHS];
    void (*on_end)(struct job *job);
    double started_at;
};

struct job {
    struct queue_entry queued; /* First, so that an entry can be cast to its job. */
    uint64_t number;
    struct pipeline *pipeline; /* Which moves it between stages. */
    struct engine *engine;
    const struct settings *settings;
    struct catalog *catalog;
    struct persistence *persistence;
    struct account *account;    /* Of the user who sent it. */
    struct budget *host_memory; /* That user's. */
    struct budget *counted_in;  /* The budget that counts this struct and `state`. */
    const struct job_type *type;
    const struct method *method;
    char graph[MAX_NAME_BYTES + 1]; /* Empty if the job names none. */
    int priority;
    bool only_estimate;
    bool is_kept; /* It is async, so its result is kept after it has ended. */

    /* Gone once it has ended. */
    struct request *request;
    void *state;
    struct version *version, *pattern_version;
    struct csr_copies pattern_csr; /* Pinned while it plans. */
    struct timer *timeout;
    struct graph_wait graph_wait;
    struct commit commit;
    struct hook gate;
    struct inbox *inbox; /* A thread that has the job hands it back by posting `handback` here. */
    struct task handback;
    struct task flush;
    bool is_flushing;
    double awaits_flush_since; /* 0 unless it has left its worker, and waits for that. */

    enum job_stage stage;
    bool has_begun;
    _Atomic bool has_started; /* On another thread. */
    bool reads, resolves, skips_engine, stores, writes;
    bool plans_quickly, writes_quickly, has_written;
    bool stays_admitted;  /* See admission_end_promise(). */
    bool has_foreign_fds; /* See server/access/foreign.h. They are checked in STAGE_READ. */
    bool wants_flush, wants_readmission;
    bool has_turn;         /* See server/jobs/write_queue.h. */
    bool has_thread_claim; /* See server/jobs/host_stage.h. */
    bool is_through_gate;
    bool holds_little; /* Its state is quick to free, whatever its size otherwise. */
    struct control control;
    uint64_t promised_bytes;
    uint64_t surplus_bytes; /* The part of that beyond bytes(). */
    bool was_backfilled;
    bool is_moving_graphs; /* The move under way is for this job. */
    bool is_short;         /* It is so small that even a step which cannot be sliced ends soon. */
    uint64_t snapshot_bytes;

    double arrived_at, admitted_at, ended_at;
    double read_ms, engine_ms, store_ms, write_ms;
    double plan_ms; /* A part of engine_ms. */

    bool failed;
    struct error err;
    json_t *faulty_node;    /* The user's name for the node that `err` is about, or NULL. */
    uint64_t kept_snapshot; /* See struct plan. */
    json_t *result;
    struct text *rows;
    uint64_t escaped_cells; /* Of its output: see put_csv_string(). */

    TAILQ_HEAD(, watcher) watchers;
    TAILQ_ENTRY(job) registry_link, write_queue_link, admission_link;
};
