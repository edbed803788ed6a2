#include "server/jobs/job_log.h"

#include "server/base/counters.h"
#include "server/base/log.h"
#include "server/jobs/report.h"
#include "server/users/accounts.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BATCH_LINES = 4096,
    SPARE_FOR_FAULTS = 64, /* Of a batch, so that a flood of successes cannot hide a fault. */
    REST_MS = 10,          /* Between batches, so that a busy loop need not wake the thread. */
    PATIENCE_MS = 250,     /* With a stalled log, once the daemon is closing. */
};

struct line {
    int priority;
    uint64_t number;
    uid_t user;
    const char *method, *setting;
    enum error_kind outcome;
    double elapsed_ms, queued_ms, read_ms, engine_ms, write_ms;
    char graph[MAX_NAME_BYTES + 1];
    char fault[sizeof((struct error *)0)->message];
};

struct line_batch {
    size_t count;
    uint64_t dropped;
    struct line lines[BATCH_LINES];
};

struct job_log {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    _Atomic bool is_closing;
    struct line_batch *filling; /* Under the lock. The other is the thread's. */
    struct line_batch batches[2];
};

/* A pipe or socket stops being writable before it is full. What is left is for the loop's own rare
 * lines, which would otherwise block behind these. */
static bool await_room(const struct job_log *log)
{
    while (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, PATIENCE_MS) <= 0)
        if (log->is_closing)
            return false;
    return true;
}

/* The graph comes last, so that no name can pass for another field. */
static void write_line(const struct line *line)
{
    log_at(line->priority,
           "job=%" PRIu64 " user=%u method=%s outcome=%s%s%s elapsed_ms=%.3f queued_ms=%.3f "
           "read_ms=%.3f engine_ms=%.3f write_ms=%.3f%s%s%s%s",
           line->number, line->user, line->method, outcome_name(line->outcome),
           line->setting ? " setting=" : "", line->setting ? line->setting : "", line->elapsed_ms,
           line->queued_ms > 0 ? line->queued_ms : 0, line->read_ms, line->engine_ms,
           line->write_ms, line->fault[0] ? " error=" : "",
           line->fault[0] ? quote_string(line->fault).text : "", line->graph[0] ? " graph=" : "",
           line->graph[0] ? quote_string(line->graph).text : "");
}

static void write_batch(const struct job_log *log, struct line_batch *batch)
{
    for (size_t i = 0; i < batch->count && await_room(log); i++)
        write_line(&batch->lines[i]);
    if (batch->dropped && await_room(log))
        log_warning("the lines of %" PRIu64 " jobs were dropped: the log is not read fast enough",
                    batch->dropped);
    batch->count = batch->dropped = 0;
}

/* NULL once the log is closing and there is no more. */
static struct line_batch *take_batch(struct job_log *log)
{
    pthread_mutex_lock(&log->lock);
    while (!log->filling->count && !log->is_closing)
        pthread_cond_wait(&log->wake, &log->lock);
    struct line_batch *taken = log->filling;
    log->filling = &log->batches[taken == &log->batches[0]];
    pthread_mutex_unlock(&log->lock);
    return taken->count ? taken : NULL;
}

static void *run(void *context)
{
    struct job_log *log = context;
    for (struct line_batch *batch; (batch = take_batch(log));) {
        write_batch(log, batch);
        if (!log->is_closing)
            poll(NULL, 0, REST_MS);
    }
    return NULL;
}

struct job_log *job_log_open(struct error *err)
{
    struct job_log *log = calloc(1, sizeof *log);
    if (!log) {
        error_no_host_memory(err);
        return NULL;
    }
    pthread_mutex_init(&log->lock, NULL);
    pthread_cond_init(&log->wake, NULL);
    log->filling = &log->batches[0];
    if (pthread_create(&log->thread, NULL, run, log) == 0)
        return log;
    free(log);
    error_set(err, ERR_BUSY, "cannot start a thread for the log");
    return NULL;
}

void job_log_close(struct job_log *log)
{
    if (!log)
        return;
    pthread_mutex_lock(&log->lock);
    log->is_closing = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    pthread_join(log->thread, NULL);
    free(log);
}

/* A storage error is a warning for the operator, unless it may be about the client's output. */
static int priority_of(const struct job *job, enum error_kind outcome)
{
    if (outcome == ERR_DEVICE_FAULT)
        return LOG_ERR;
    return outcome == ERR_STORAGE && !param_value(job->request->params, "output") ? LOG_WARNING
                                                                                  : LOG_INFO;
}

void job_log_add(struct job_log *log, const struct job *job)
{
    enum error_kind outcome = job->failed ? job->err.kind : ERR_NONE;
    int priority = priority_of(job, outcome);
    if (!log_is_enabled(priority))
        return;
    bool is_fault = priority != LOG_INFO;
    pthread_mutex_lock(&log->lock);
    struct line_batch *batch = log->filling;
    if (batch->count >= BATCH_LINES - (is_fault ? 0 : SPARE_FOR_FAULTS)) {
        batch->dropped++;
    } else {
        struct line *line = &batch->lines[batch->count++];
        *line = (struct line){.priority = priority,
                              .number = job->number,
                              .user = job->account->uid,
                              .method = job->method->name,
                              .setting = job->failed ? job->err.setting : NULL,
                              .outcome = outcome,
                              .elapsed_ms = job->ended_at - job->arrived_at,
                              .queued_ms = report_queued_ms(job),
                              .read_ms = job->read_ms,
                              .engine_ms = job->engine_ms,
                              .write_ms = job->write_ms};
        strcpy(line->graph, job->graph);
        strcpy(line->fault, is_fault ? job->err.message : "");
        pthread_cond_signal(&log->wake);
    }
    pthread_mutex_unlock(&log->lock);
}
