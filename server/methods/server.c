#include "server/server.h"
#include "graph/read/read.h"
#include "protocol/discover.h"
#include "server/methods/handlers.h"

#include <unistd.h>

struct figure {
    const char *name;
    uint64_t value;
};

#define FIGURES(...) figures((const struct figure[]){__VA_ARGS__, {0}})

static json_t *figures(const struct figure *figure)
{
    json_t *object = json_object();
    for (; figure->name; figure++)
        json_object_set_new(object, figure->name, reply_count(figure->value));
    return object;
}

void handle_server_info(struct request *request)
{
    struct server *server = request->server;
    struct engine *engine = server->engine;
    json_t *limits = FIGURES(
        {"memory_bytes", engine->ops->memory(engine).budget},
        {"host_memory_bytes", server->host_memory.limit}, {"request_bytes", MAX_REQUEST_BYTES},
        {"batch_requests", MAX_BATCH_REQUESTS}, {"request_fds", MAX_REQUEST_FDS},
        {"queued_fds", MAX_QUEUED_FDS}, {"name_bytes", MAX_NAME_BYTES},
        {"reply_rows", MAX_REPLY_ROWS}, {"reply_bytes", MAX_REPLY_BYTES},
        {"connections", MAX_CONNECTIONS}, {"graphs", MAX_GRAPHS}, {"vertices", MAX_VERTICES},
        {"pattern_vertices", MAX_PATTERN_VERTICES}, {"pattern_bytes", MAX_PATTERN_TEXT_BYTES},
        {"async_jobs", MAX_ASYNC_JOBS}, {"kept_jobs", MAX_KEPT_JOBS},
        {"file_line_bytes", READ_MAX_LINE_BYTES}, {"vertex_id_bytes", READ_MAX_ID_BYTES},
        {"idle_ms", (uint64_t)server->options->idle_ms});
    request_answer(request,
                   json_pack("{ss ss ss sb s[{ss so}] si si so}", "version", GQD_VERSION, "engine",
                             engine->name, "engine_reason", server->engine_reason, "healthy",
                             engine->ops->healthy(engine), "devices", "name", engine->device,
                             "memory_bytes", reply_count(engine->device_bytes), "workers",
                             server->pipeline.workers.count, "pid", getpid(), "limits", limits));
}

static void answer_with_stats(void *context)
{
    struct request *request = context;
    struct server *server = request->server;
    struct pipeline *pipeline = &server->pipeline;
    const struct registry *registry = &pipeline->registry;
    struct engine_memory now = server->engine->ops->memory(server->engine);
    size_t computing, awaiting_worker;
    workers_count(&pipeline->workers, &computing, &awaiting_worker);
    const struct host_stages *host = &pipeline->host_stages;
    size_t running =
        pipeline->planning + pipeline->admission.admitted + host->claims - host->streams;

    json_t *memory = FIGURES({"used", now.used}, {"reserved", now.reserved}, {"budget", now.budget},
                             {"peak", now.peak}, {"blocks", now.blocks},
                             {"host_used", budget_used(&server->host_memory)});
    json_t *jobs = FIGURES({"running", running}, {"queued", registry->unfinished_count - running},
                           {"done", registry->done}, {"failed", registry->failed},
                           {"cancelled", registry->cancelled});
    json_t *queues = FIGURES({"awaiting_memory", pipeline->admission.waiting.count},
                             {"awaiting_worker", awaiting_worker}, {"computing", computing},
                             {"reading_or_writing", host->claims});
    request_answer(request,
                   json_pack("{so so so so so so}", "memory", memory, "jobs", jobs, "queues",
                             queues, "graphs", reply_count(server->catalog.count), "connections",
                             reply_count(server->connections), "uptime_ms",
                             reply_milliseconds(now_ms() - server->started_at)));
}

/* Waits behind the chores, so that a graph whose drop has been answered no longer counts. */
void handle_server_stats(struct request *request)
{
    struct chores *chores = &request->server->chores;
    if (chores_pending(chores))
        chores_add(chores, NULL, answer_with_stats, request);
    else
        answer_with_stats(request);
}

void handle_rpc_discover(struct request *request)
{
    request_answer(request, discover_document());
}
