#include "server/jobs/watch.h"

#include "server/jobs/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PROGRESS_MS = 100 };

struct watcher {
    struct job *job;
    struct request *request;
    struct timer *ticker, *timeout;
    TAILQ_ENTRY(watcher) link;
};

static void send_progress(void *context)
{
    struct watcher *watcher = context;
    struct request *request = watcher->request;
    if (client_congested(request->client))
        return;
    json_t *params =
        json_pack("{so sO?}", "job", reply_count(watcher->job->number), "id", request->id);
    json_object_update_new(params, report_progress(watcher->job));
    struct message message = {0};
    reply_add_notification(&message, "job.progress", params);
    message_add_string(&message, "\n");
    client_send(request->client, &message);
}

static void on_tick(void *context)
{
    struct watcher *watcher = context;
    if (!watcher->request->on_turn.call)
        request_on_turn(watcher->request, send_progress, watcher);
}

/* Returns its request. */
static struct request *remove_watcher(struct watcher *watcher)
{
    struct request *request = watcher->request;
    TAILQ_REMOVE(&watcher->job->watchers, watcher, link);
    request->caller->account->waits -= request != watcher->job->request;
    request_on_turn(request, NULL, NULL);
    timer_cancel(&watcher->ticker);
    timer_cancel(&watcher->timeout);
    free(watcher);
    return request;
}

static void stop_waiting(void *context)
{
    struct watcher *watcher = context;
    struct error err;
    error_set(&err, ERR_TIMEOUT, "job %" PRIu64 " has not ended yet, and carries on; wait again",
              watcher->job->number);
    request_refuse(remove_watcher(watcher), &err);
}

static struct watcher *add_watcher(struct job *job, struct request *request, int64_t timeout_ms,
                                   struct error *err)
{
    uv_loop_t *loop = request->client->all->loop;
    bool wants_progress = param_flag(request->params, "progress");
    struct watcher *watcher = malloc(sizeof *watcher);
    if (!watcher) {
        error_no_host_memory(err);
        return NULL;
    }
    *watcher = (struct watcher){.job = job, .request = request};
    TAILQ_INSERT_TAIL(&job->watchers, watcher, link);
    request->caller->account->waits += request != job->request;
    if (wants_progress)
        watcher->ticker = timer_start(loop, PROGRESS_MS, PROGRESS_MS, on_tick, watcher);
    if (timeout_ms)
        watcher->timeout = timer_start(loop, (uint64_t)timeout_ms, 0, stop_waiting, watcher);
    if ((wants_progress && !watcher->ticker) || (timeout_ms && !watcher->timeout)) {
        remove_watcher(watcher);
        error_no_host_memory(err);
        return NULL;
    }
    if (wants_progress)
        send_progress(watcher);
    return watcher;
}

bool watch_progress(struct job *job, struct error *err)
{
    return add_watcher(job, job->request, 0, err);
}

static void answer_with_status(struct job *job, struct request *request)
{
    request_send_result(request, report_status(job));
    request_free(request);
}

void watch_until_end(struct job *job, struct request *request)
{
    if (job->stage == STAGE_ENDED) {
        answer_with_status(job, request);
        return;
    }
    struct error err;
    struct watcher *watcher =
        add_watcher(job, request, param_integer(request->params, "timeout_ms", 0), &err);
    if (watcher)
        request_on_abandon(request, stop_waiting, watcher);
    else
        request_refuse(request, &err);
}

void watch_dismiss_all(struct job *job)
{
    for (struct watcher *watcher = TAILQ_FIRST(&job->watchers), *next; watcher; watcher = next) {
        next = TAILQ_NEXT(watcher, link);
        struct request *request = remove_watcher(watcher);
        if (request != job->request)
            answer_with_status(job, request);
    }
}
