#include "server/service/server.h"

#include "runtime/host_limits.h"
#include "server/jobs/disk_quota.h"
#include "server/rpc/client.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

/* Memory that lies idle from one trim to the next goes back, so a short pause costs no remapping.
 */
enum { TRIM_MS = 2000 };
/* The CPU engine takes half by default, and the rest is the system's. */
static const double HOST_MEMORY_FRACTION = 0.4;

static void on_accept(void *server, int fd)
{
    client_accept(server, fd);
}

static void on_cleanup_done(void *admission)
{
    admission_review(admission);
}

static void trim(void *context)
{
    struct stream *stream = context;
    stream->engine->ops->trim(stream);
}

/* The C library keeps the pages of a busy spell, and would hold ever more of them. */
static void trim_at_rest(void *context)
{
    trim(context);
    malloc_trim(0);
}

/* Also when nothing is to be trimmed, since this is how a fault on an idle card comes to light. */
static void on_trim_timer(void *context)
{
    struct server *server = context;
    const struct registry *registry = &server->pipeline.registry;
    bool is_at_rest =
        !registry->unfinished_count && registry->last_number == server->last_job_at_trim;
    server->last_job_at_trim = registry->last_number;
    if (!cleanup_pending(&server->cleanup))
        cleanup_add(&server->cleanup, is_at_rest ? trim_at_rest : trim, NULL, server->trim_stream);
}

static void close_parts(struct server *server)
{
    while (server->catalog.count)
        catalog_drop(&server->catalog, server->catalog.named[server->catalog.count - 1]);
    uv_run(&server->loop, UV_RUN_DEFAULT); /* Until the last client has gone. */
    wakeups_close(&server->wakeups);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    persistence_close(&server->persistence);
    uv_loop_close(&server->loop);
    accounts_free(&server->accounts);
    if (server->trim_stream)
        server->engine->ops->stream_close(server->trim_stream);
}

struct budget server_host_budget(const struct settings *settings)
{
    uint64_t automatic = (uint64_t)((double)host_limits().memory_bytes * HOST_MEMORY_FRACTION);
    return (struct budget){.limit = settings->host_memory ? settings->host_memory : automatic,
                           .setting = limit_settings[LIMIT_HOST_MEMORY]};
}

static void do_nothing(uv_work_t *work)
{
    (void)work;
}

/* libuv starts its threads for the first work that it is given, and aborts if it cannot. That must
 * not be left to a request, which may come when the limit on tasks has been reached. */
static void start_loop_threads(uv_loop_t *loop)
{
    uv_work_t work;
    uv_queue_work(loop, &work, do_nothing, NULL);
    uv_run(loop, UV_RUN_DEFAULT); /* Until that is done, since the loop has nothing else yet. */
}

/* From the moment it asks for a restore, since the name may pass to another version meanwhile. */
static bool is_being_updated(const void *server, const char *name)
{
    const struct job *job;
    TAILQ_FOREACH (job, &((const struct server *)server)->pipeline.registry.unfinished,
                   registry_link)
        if (job->type->take_turn && job->stage != STAGE_ORDER && strcmp(job->graph, name) == 0)
            return true;
    return false;
}

static struct budget *host_memory_of(void *context, uid_t owner)
{
    struct server *server = context;
    struct account *account = accounts_get(&server->accounts, owner, &server->host_memory);
    return account ? &account->host_memory : NULL;
}

bool server_open(struct server *server, const struct settings *settings, struct sockets *sockets,
                 struct engine *engine, const char *engine_reason, struct error *err)
{
    int status = uv_loop_init(&server->loop);
    if (status != 0)
        return error_set(err, ERR_BUSY, "cannot start the event loop: %s", uv_strerror(status));
    start_loop_threads(&server->loop);
    server->settings = settings;
    server->uid = geteuid();
    server->sockets = sockets;
    server->engine = engine;
    server->engine_reason = engine_reason;
    server->started_at = now_ms();
    catalog_init(&server->catalog, engine, &server->cleanup);
    TAILQ_INIT(&server->clients);
    wakeups_open(&server->wakeups, &server->loop, client_act);
    cleanup_init(&server->cleanup, &server->loop, on_cleanup_done, &server->pipeline.admission);

    int workers = settings->workers ? (int)settings->workers : engine->default_streams;
    struct persistence_hooks hooks = {disk_quota_left, is_being_updated, host_memory_of, server};
    if (persistence_open(&server->persistence, settings->state_dir, &server->catalog,
                         &server->host_memory, hooks, err) &&
        (server->trim_stream = engine->ops->stream_open(engine, err)) &&
        pipeline_open(server, workers, err)) {
        if (listener_open(&server->listener, &server->loop, &sockets->rpc, on_accept, server,
                          err)) {
            server->trim_timer =
                timer_start(&server->loop, TRIM_MS, TRIM_MS, on_trim_timer, server);
            return true;
        }
        pipeline_close(&server->pipeline);
    }
    persistence_stop(&server->persistence);
    close_parts(server);
    return false;
}

void server_run(struct server *server)
{
    uv_run(&server->loop, UV_RUN_DEFAULT);
}

void server_stop(struct server *server)
{
    uv_stop(&server->loop);
}

void server_drain(struct server *server)
{
    server->is_draining = true;
    listener_close(&server->listener);
}

/* Stopping one job can end others, so each is looked for afresh, newest first. */
void server_stop_jobs(struct server *server, enum error_kind why)
{
    struct job_list *unfinished = &server->pipeline.registry.unfinished;
    for (struct job *job = TAILQ_LAST(unfinished, job_list); job;) {
        if (control_stopped(&job->control)) {
            job = TAILQ_PREV(job, job_list, registry_link);
        } else {
            pipeline_stop(job, why);
            job = TAILQ_LAST(unfinished, job_list);
        }
    }
}

bool server_has_answered_all(const struct server *server)
{
    const struct client *client;
    TAILQ_FOREACH (client, &server->clients, link)
        if (client->connection && !connection_hung_up(client->connection) &&
            (client->unanswered_requests || connection_unsent_bytes(client->connection)))
            return false;
    return true;
}

void server_begin_closing(struct server *server)
{
    server->stopping = true;
    server_drain(server);
    timer_cancel(&server->trim_timer);
    server_stop_jobs(server, ERR_CANCELLED);
}

void server_close(struct server *server)
{
    while (server->pipeline.registry.unfinished_count)
        uv_run(&server->loop, UV_RUN_ONCE);
    persistence_stop(&server->persistence);
    pipeline_close(&server->pipeline);

    struct client *client;
    TAILQ_FOREACH (client, &server->clients, link)
        client_dismiss(client);
    close_parts(server);
}
