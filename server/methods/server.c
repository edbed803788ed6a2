#include "server/service/server.h"
#include "io/read/read.h"
#include "protocol/discover.h"
#include "query/pattern.h"
#include "runtime/cluster_view.h"
#include "server/access/rights.h"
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
        json_object_set_new(object, figure->name,
                            figure->value == UNLIMITED ? json_null() : reply_count(figure->value));
    return object;
}

static json_t *describe_limits(const struct server *server)
{
    const struct settings *settings = server->settings;
    return FIGURES(
        {"memory_bytes", server->engine->ops->memory(server->engine).budget},
        {"host_memory_bytes", server->host_memory.limit},
        {"request_bytes", settings->max_request_bytes}, {"nesting", settings->max_nesting},
        {"decompressed_bytes", settings->max_decompressed},
        {"connections", settings->max_connections}, {"kept_jobs", settings->kept_results},
        {"kept_bytes", settings->kept_bytes}, {"user_connections", settings->user_connections},
        {"user_jobs", settings->user_jobs}, {"user_priority", (uint64_t)settings->user_priority},
        {"user_memory_bytes", settings->user_memory}, {"user_disk_bytes", settings->user_disk},
        {"user_descriptors", settings->user_descriptors},
        {"user_unread_bytes", settings->user_unread_bytes}, {"idle_ms", settings->idle_ms},
        {"batch_requests", MAX_BATCH_REQUESTS}, {"request_fds", MAX_REQUEST_FDS},
        {"queued_fds", MAX_QUEUED_FDS}, {"name_bytes", MAX_NAME_BYTES},
        {"reply_rows", MAX_REPLY_ROWS}, {"reply_bytes", MAX_REPLY_BYTES},
        {"graphs", MAX_USER_GRAPHS}, {"vertices", MAX_VERTICES},
        {"pattern_vertices", MAX_PATTERN_VERTICES}, {"pattern_bytes", MAX_PATTERN_TEXT_BYTES},
        {"file_line_bytes", READ_MAX_LINE_BYTES}, {"vertex_id_bytes", MAX_ID_TEXT_BYTES});
}

void handle_server_info(struct server *server, struct request *request)
{
    struct engine *engine = server->engine;
    request_answer(request,
                   json_pack("{ss ss ss sb s[{ss so}] si si so}", "version", GQD_VERSION, "engine",
                             engine->name, "engine_reason", server->engine_reason, "healthy",
                             engine->ops->healthy(engine), "devices", "name", engine->device,
                             "memory_bytes", reply_count(engine->device_bytes), "workers",
                             server->pipeline.workers.count, "pid", getpid(), "limits",
                             describe_limits(server)));
}

static json_t *describe_allocator(uint64_t used, uint64_t reserved, uint64_t stranded)
{
    json_t *object = FIGURES({"used", used}, {"reserved", reserved}, {"stranded", stranded});
    json_object_set_new(object, "fragmentation",
                        json_real(reserved ? (double)stranded / (double)reserved : 0));
    return object;
}

static json_t *describe_memory(struct server *server)
{
    struct engine_memory now = server->engine->ops->memory(server->engine);
    json_t *memory = FIGURES({"used", now.used}, {"reserved", now.reserved}, {"budget", now.budget},
                             {"peak", now.peak}, {"blocks", now.blocks},
                             {"host_used", budget_used(&server->host_memory)});
    json_object_set_new(memory, "pool", describe_allocator(now.used, now.reserved, now.stranded));
    json_object_set_new(memory, "heap",
                        describe_allocator(now.heap_used, now.heap_reserved, now.heap_stranded));
    return memory;
}

static json_t *describe_user(const struct caller *caller)
{
    const struct account *account = caller->account;
    json_t *user =
        FIGURES({"uid", account->uid}, {"connections", account->connections},
                {"jobs", account->jobs}, {"memory_bytes", account->graph_bytes},
                {"disk_bytes", catalog_stored_bytes_of(caller->catalog, account)},
                {"descriptors", account->descriptors}, {"unread_bytes", account->unread_bytes},
                {"kept_jobs", account->kept_results}, {"kept_bytes", account->kept_bytes},
                {"host_bytes", budget_used(&account->host_memory)});
    json_object_set_new(user, "administrator", json_boolean(rights_administer(caller)));
    return user;
}

static json_t *describe_store(const struct persistence *persistence)
{
    if (!persistence->store)
        return json_null();
    struct store_stats now = persistence_stats(persistence);
    return FIGURES({"graphs", now.graphs}, {"damaged_graphs", now.damaged_graphs},
                   {"bytes", now.bytes}, {"log_bytes", now.log_bytes},
                   {"log_batches", now.log_batches}, {"compacting", now.compacting},
                   {"compactions", now.compactions}, {"failed_compactions", now.failed_compactions},
                   {"recalls", now.restores}, {"failed_commits", now.failed_commits});
}

static json_t *describe_locations(const struct caller *caller)
{
    const struct catalog *catalog = caller->catalog;
    json_t *locations = json_object();
    for (size_t i = 0; i < catalog->count; i++)
        if (rights_allow(caller, RIGHT_READ, catalog->named[i]))
            json_object_set_new_nocheck(locations, catalog->named[i]->name,
                                        json_string_nocheck(version_location(catalog->named[i])));
    return locations;
}

static json_t *describe_rank(const struct cluster_view *cluster, uint32_t rank)
{
    const struct rank_identity *identity = &cluster->identities[rank];
    struct rank_state now = cluster->state(cluster, rank);
    json_t *memory = FIGURES({"used", now.memory.used}, {"reserved", now.memory.reserved},
                             {"budget", now.memory.budget}, {"peak", now.memory.peak},
                             {"blocks", now.memory.blocks}, {"host_used", now.host_used});
    json_t *work = FIGURES({"jobs", now.work.jobs}, {"pieces", now.work.pieces},
                           {"splits", now.work.splits}, {"iterations", now.work.iterations});
    json_object_set_new(work, "busy_ms", reply_milliseconds(now.work.busy_ms));
    return json_pack("{si ss si ss so so}", "rank", (int)rank, "host", identity->host, "pid",
                     identity->pid, "device", identity->device, "memory", memory, "work", work);
}

/* NULL for a daemon that has none. */
static json_t *describe_ranks(const struct cluster_view *cluster)
{
    json_t *ranks = cluster ? json_array() : NULL;
    for (uint32_t rank = 0; cluster && rank < cluster->ranks; rank++)
        json_array_append_new(ranks, describe_rank(cluster, rank));
    return ranks;
}

static void answer_with_stats(void *context)
{
    struct request *request = context;
    struct server *server = request->client->all->context;
    struct pipeline *pipeline = &server->pipeline;
    const struct registry *registry = &pipeline->registry;
    size_t computing, awaiting_worker;
    workers_count(&pipeline->workers, &computing, &awaiting_worker);
    const struct host_stages *host = &pipeline->host_stages;
    size_t running =
        pipeline->planning + pipeline->admission.admitted + host->claims - host->streams;

    json_t *jobs = FIGURES({"running", running}, {"queued", registry->unfinished_count - running},
                           {"done", registry->done}, {"failed", registry->failed},
                           {"cancelled", registry->cancelled});
    json_t *queues = FIGURES({"awaiting_memory", pipeline->admission.waiting.count},
                             {"awaiting_worker", awaiting_worker}, {"computing", computing},
                             {"reading_or_writing", host->claims});
    const uint64_t *completed = pipeline->admission.mover.completed;
    json_t *moves =
        FIGURES({"to_host", completed[MOVE_TO_HOST]}, {"to_engine", completed[MOVE_TO_ENGINE]});
    json_t *locations = describe_locations(request->caller);
    request_answer(request,
                   json_pack("{so so so so so so so so so so so*}", "memory",
                             describe_memory(server), "jobs", jobs, "queues", queues, "graphs",
                             reply_count(json_object_size(locations)), "locations", locations,
                             "user", describe_user(request->caller), "moves", moves, "store",
                             describe_store(&server->persistence), "connections",
                             reply_count(server->clients.connections), "uptime_ms",
                             reply_milliseconds(now_ms() - server->started_at), "cluster",
                             describe_ranks(server->engine->cluster)));
}

static void after_cleanup(void *request)
{
    request_on_turn(request, answer_with_stats, request);
}

/* Waits behind the cleanup queue, so that a graph whose drop has been answered no longer counts. */
void handle_server_stats(struct server *server, struct request *request)
{
    struct cleanup_queue *cleanup = &server->cleanup;
    if (cleanup_pending(cleanup))
        cleanup_add(cleanup, NULL, after_cleanup, request);
    else
        answer_with_stats(request);
}

void handle_rpc_discover(struct server *server, struct request *request)
{
    (void)server;
    request_answer(request, discover_document());
}
