#include "server/server.h"

#include "server/rpc/client.h"

#include <stdlib.h>

enum { TRIM_MS = 2000 };
/* The CPU engine takes half by default, and the rest is the system's. */
static const double HOST_MEMORY_SHARE = 0.4;

static void on_accept(void *server, int fd)
{
    client_accept(server, fd);
}

static void on_chores_done(void *admission)
{
    admission_review(admission);
}

static void trim(void *context)
{
    struct lane *lane = context;
    lane->engine->ops->trim(lane);
}

static void on_trim_alarm(void *context)
{
    struct server *server = context;
    struct engine_memory memory = server->engine->ops->memory(server->engine);
    if (memory.reserved > memory.used && !chores_pending(&server->chores))
        chores_add(&server->chores, trim, NULL, server->trim_lane);
}

static void free_server(struct server *server)
{
    uv_run(&server->loop, UV_RUN_DEFAULT); /* Until the last handle has closed. */
    uv_loop_close(&server->loop);
    if (server->trim_lane)
        server->engine->ops->lane_close(server->trim_lane);
    free(server);
}

struct server *server_open(const struct options *options, const char *socket_path,
                           struct engine *engine, const char *engine_reason, struct error *err)
{
    struct server *server = calloc(1, sizeof *server);
    int status = server ? uv_loop_init(&server->loop) : UV_ENOMEM;
    if (status != 0) {
        free(server);
        error_set(err, ERR_BUSY, "cannot start the event loop: %s", uv_strerror(status));
        return NULL;
    }
    server->options = options;
    server->engine = engine;
    server->engine_reason = engine_reason;
    server->host_memory.limit = (uint64_t)((double)host_memory_bytes() * HOST_MEMORY_SHARE);
    server->started_at = now_ms();
    server->catalog.engine = engine;
    server->catalog.chores = &server->chores;
    TAILQ_INIT(&server->clients);
    chores_init(&server->chores, &server->loop, on_chores_done, &server->pipeline.admission);

    int workers = options->workers ? options->workers : engine->default_lanes;
    if ((server->trim_lane = engine->ops->lane_open(engine, err)) &&
        pipeline_open(server, workers, err)) {
        if (listener_open(&server->listener, &server->loop, socket_path, on_accept, server, err)) {
            server->trim_alarm = alarm_set(&server->loop, TRIM_MS, TRIM_MS, on_trim_alarm, server);
            return server;
        }
        pipeline_close(&server->pipeline);
    }
    free_server(server);
    return NULL;
}

void server_run(struct server *server)
{
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

void server_stop(struct server *server)
{
    uv_stop(&server->loop);
}

/* Stopping one job can end others, so each is looked for afresh, newest first. */
static void cancel_jobs(struct server *server)
{
    struct job_list *unfinished = &server->pipeline.registry.unfinished;
    for (struct job *job = TAILQ_LAST(unfinished, job_list); job;) {
        if (control_stopped(&job->control)) {
            job = TAILQ_PREV(job, job_list, registry_link);
        } else {
            pipeline_stop(job, ERR_CANCELLED);
            job = TAILQ_LAST(unfinished, job_list);
        }
    }
    while (!TAILQ_EMPTY(unfinished))
        uv_run(&server->loop, UV_RUN_ONCE);
}

void server_close(struct server *server)
{
    server->stopping = true;
    listener_close(&server->listener);
    alarm_cancel(&server->trim_alarm);
    cancel_jobs(server);
    pipeline_close(&server->pipeline);

    struct client *client;
    TAILQ_FOREACH (client, &server->clients, link)
        client_dismiss(client);
    while (server->catalog.count)
        catalog_drop(&server->catalog, server->catalog.named[server->catalog.count - 1]);
    free_server(server);
}
