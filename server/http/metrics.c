#include "server/http/metrics.h"

#include "server/service/health.h"
#include "server/service/server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct page {
    FILE *stream;
    const char *family;
};

static void family(struct page *page, const char *name, const char *type, const char *help)
{
    page->family = name;
    fprintf(page->stream, "# HELP gqd_%s %s\n# TYPE gqd_%s %s\n", name, help, name, type);
}

static void sample(struct page *page, const char *label, const char *text, uint64_t value)
{
    fprintf(page->stream, "gqd_%s{%s=\"%s\"} %" PRIu64 "\n", page->family, label, text, value);
}

static void single(struct page *page, const char *name, const char *type, const char *help,
                   uint64_t value)
{
    family(page, name, type, help);
    fprintf(page->stream, "gqd_%s %" PRIu64 "\n", name, value);
}

static void write_daemon(struct page *page, struct server *server)
{
    struct error why;
    family(page, "info", "gauge", "The release and the engine.");
    fprintf(page->stream, "gqd_info{version=\"%s\",engine=\"%s\"} 1\n", GQD_VERSION,
            server->engine->name);
    single(page, "healthy", "gauge", "0 after a device fault, or while the engine is stuck.",
           health_check(server, &why));
    single(page, "uptime_seconds", "gauge", "Time since the daemon started.",
           (uint64_t)((now_ms() - server->started_at) / 1000));
    single(page, "connections", "gauge", "Clients that are connected.",
           server->clients.connections);
    family(page, "refusals_total", "counter", "Times that a limit was met, by its setting.");
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        sample(page, "limit", limit_settings[limit], server->counters.refusals[limit]);
}

static void write_memory(struct page *page, struct server *server)
{
    struct engine_memory now = server->engine->ops->memory(server->engine);
    family(page, "memory_used_bytes", "gauge", "Memory in use. The heap lies within the pool.");
    sample(page, "kind", "pool", now.used);
    sample(page, "kind", "heap", now.heap_used);
    sample(page, "kind", "host", budget_used(&server->host_memory));
    family(page, "memory_reserved_bytes", "gauge", "Memory taken, whether in use or not.");
    sample(page, "kind", "pool", now.reserved);
    sample(page, "kind", "heap", now.heap_reserved);
    family(page, "memory_stranded_bytes", "gauge", "Free memory in units that are partly used.");
    sample(page, "kind", "pool", now.stranded);
    sample(page, "kind", "heap", now.heap_stranded);
    family(page, "memory_budget_bytes", "gauge", "The most memory that may be used.");
    sample(page, "kind", "pool", now.budget);
    sample(page, "kind", "host", server->host_memory.limit);
}

static void write_graphs(struct page *page, struct server *server)
{
    static const char *const locations[] = {"engine", "hosted", "host", "disk"};
    family(page, "graphs", "gauge", "Named graphs, by where they are.");
    for (size_t i = 0; i < sizeof locations / sizeof *locations; i++) {
        uint64_t count = 0;
        for (size_t at = 0; at < server->catalog.count; at++)
            count += strcmp(version_location(server->catalog.named[at]), locations[i]) == 0;
        sample(page, "location", locations[i], count);
    }
    const uint64_t *moves = server->pipeline.admission.mover.completed;
    family(page, "graph_moves_total", "counter", "Graphs moved, by where they went.");
    sample(page, "to", "host", moves[MOVE_TO_HOST]);
    sample(page, "to", "engine", moves[MOVE_TO_ENGINE]);
}

static void write_store(struct page *page, struct server *server)
{
    struct store_stats store = persistence_stats(&server->persistence);
    single(page, "store_bytes", "gauge", "Snapshots and logged batches.", store.bytes);
    single(page, "store_log_batches", "gauge", "Batches not yet folded into a snapshot.",
           store.log_batches);
    single(page, "store_damaged_graphs", "gauge", "Stored graphs known to be damaged.",
           store.damaged_graphs);
    single(page, "store_compactions_total", "counter", "Logs folded into snapshots.",
           store.compactions);
    family(page, "store_failures_total", "counter", "Writes to the state directory that failed.");
    sample(page, "of", "commit", store.failed_commits);
    sample(page, "of", "compaction", store.failed_compactions);
}

static void write_durations(struct page *page, const char *method,
                            const struct method_counters *counters)
{
    uint64_t jobs = 0;
    for (int i = 0; i <= DURATION_BOUNDS; i++) {
        char bound[32] = "+Inf";
        if (i < DURATION_BOUNDS)
            snprintf(bound, sizeof bound, "%g", duration_bounds[i]);
        fprintf(page->stream, "gqd_%s_bucket{method=\"%s\",le=\"%s\"} %" PRIu64 "\n", page->family,
                method, bound, jobs += counters->buckets[i]);
    }
    fprintf(page->stream, "gqd_%s_sum{method=\"%s\"} %.6f\n", page->family, method,
            counters->seconds);
    fprintf(page->stream, "gqd_%s_count{method=\"%s\"} %" PRIu64 "\n", page->family, method, jobs);
}

static void write_jobs(struct page *page, struct server *server)
{
    struct pipeline *pipeline = &server->pipeline;
    size_t computing, awaiting_worker;
    workers_count(&pipeline->workers, &computing, &awaiting_worker);
    single(page, "unfinished_jobs", "gauge", "Jobs that are queued or running.",
           pipeline->registry.unfinished_count);
    family(page, "queue_jobs", "gauge", "Unfinished jobs at some of their stages.");
    sample(page, "queue", "awaiting_memory", pipeline->admission.waiting.count);
    sample(page, "queue", "awaiting_worker", awaiting_worker);
    sample(page, "queue", "computing", computing);
    sample(page, "queue", "reading_or_writing", pipeline->host_stages.claims);

    family(page, "jobs_total", "counter", "Finished jobs, by method and outcome.");
    const struct method *method;
    for (size_t i = 0; (method = method_at(i)); i++)
        for (int outcome = 0; method->is_job && outcome < OUTCOME_COUNT; outcome++)
            fprintf(page->stream, "gqd_jobs_total{method=\"%s\",outcome=\"%s\"} %" PRIu64 "\n",
                    method->name, outcome_name(outcome),
                    server->counters.jobs[method_index(method)].outcomes[outcome]);
    family(page, "job_duration_seconds", "histogram", "From a job's arrival to its end.");
    for (size_t i = 0; (method = method_at(i)); i++)
        if (method->is_job)
            write_durations(page, method->name, &server->counters.jobs[method_index(method)]);
}

char *metrics_page(struct server *server)
{
    char *text = NULL;
    size_t length;
    struct page page = {.stream = open_memstream(&text, &length)};
    if (!page.stream)
        return NULL;
    write_daemon(&page, server);
    write_memory(&page, server);
    write_graphs(&page, server);
    write_store(&page, server);
    write_jobs(&page, server);
    bool is_whole = !ferror(page.stream);
    if (fclose(page.stream) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}
