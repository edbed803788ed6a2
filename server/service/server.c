#include "server/service/server.h"

#include "runtime/host_limits.h"
#include "server/base/log.h"

#include <malloc.h>

/* Memory is released only after lying idle from one trim to the next, so a short pause costs no
 * remapping. */
enum { TRIM_MS = 2000 };
/* The CPU engine takes half by default, and the rest is the system's. */
static const double HOST_MEMORY_FRACTION = 0.4;

static void on_accept(void *clients, int fd)
{
    session_open(clients, fd, credentials_read(fd), true);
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

/* Trims even when nothing can be freed, since that call is what detects a fault on an idle card. */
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
    wakeups_close(&server->clients.wakeups);
    loans_close(&server->accounts.loans);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    persistence_close(&server->persistence);
    uv_loop_close(&server->loop);
    accounts_free(&server->accounts);
    if (server->trim_stream)
        server->engine->ops->stream_close(server->trim_stream);
}

static uint64_t automatic_host_bytes(void)
{
    return (uint64_t)((double)host_limits().memory_bytes * HOST_MEMORY_FRACTION);
}

struct budget server_host_budget(const struct settings *settings)
{
    return (struct budget){.limit = settings->host_memory ? settings->host_memory
                                                          : automatic_host_bytes(),
                           .setting = limit_settings[LIMIT_HOST_MEMORY]};
}

static void open_loans(struct server *server)
{
    if (host_limits().group_limits_memory &&
        !loans_open(&server->accounts.loans, &server->loop, &server->host_memory,
                    larger(server->host_memory.limit, automatic_host_bytes())))
        log_warning("tables that clients hold cannot be counted, for lack of inotify: %m");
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

bool server_open(struct server *server, const struct settings *settings, struct sockets *sockets,
                 struct engine *engine, const char *engine_reason,
                 void (*dispatch)(struct request *request), struct error *err)
{
    int status = uv_loop_init(&server->loop);
    if (status != 0)
        return error_set(err, ERR_BUSY, "cannot start the event loop: %s", uv_strerror(status));
    start_loop_threads(&server->loop);
    server->settings = settings;
    server->sockets = sockets;
    server->engine = engine;
    server->engine_reason = engine_reason;
    server->started_at = now_ms();
    catalog_init(&server->catalog, engine, &server->cleanup);
    cleanup_init(&server->cleanup, &server->loop, on_cleanup_done, &server->pipeline.admission);
    server->accounts = (struct accounts){.settings = settings, .host_memory = &server->host_memory};
    server->persistence = (struct persistence){.catalog = &server->catalog,
                                               .is_being_updated = pipeline_is_updating,
                                               .context = &server->pipeline};
    server->clients =
        (struct clients){&server->loop,     &server->accounts, &server->catalog, &server->cleanup,
                         &server->counters, dispatch,          .context = server};
    TAILQ_INIT(&server->clients.list);
    wakeups_open(&server->clients.wakeups, &server->loop);
    open_loans(server);

    if (persistence_open(&server->persistence, &server->accounts, err) &&
        (server->trim_stream = engine->ops->stream_open(engine, err)) &&
        pipeline_open(&server->pipeline, &server->persistence, &server->accounts, &server->counters,
                      endpoint_is_shared(&sockets->rpc), err)) {
        if (listener_open(&server->listener, &server->loop, &sockets->rpc, on_accept,
                          &server->clients, err)) {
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

void server_drain(struct server *server)
{
    server->pipeline.is_draining = true;
    listener_close(&server->listener);
}

void server_begin_closing(struct server *server)
{
    server->clients.is_closing = true;
    server_drain(server);
    timer_cancel(&server->trim_timer);
    pipeline_stop_all(&server->pipeline, ERR_CANCELLED);
}

void server_close(struct server *server)
{
    while (server->pipeline.registry.unfinished_count)
        uv_run(&server->loop, UV_RUN_ONCE);
    persistence_stop(&server->persistence);
    pipeline_close(&server->pipeline);
    sessions_dismiss(&server->clients);
    close_parts(server);
}
