/* The daemon's parts, and their order of starting and stopping.
 *
 * One thread runs the loop. It owns every client, request and catalog entry, and never parses a
 * graph, waits for the engine or formats a table. Workers, and a thread for each job that is
 * reading or writing, see only the job that they have been handed. */
#pragma once

#include "server/jobs/pipeline.h"
#include "server/net/listener.h"
#include "server/net/sockets.h"
#include "server/persistence/persistence.h"
#include "server/rpc/session.h"

struct server {
    uv_loop_t loop;
    const struct settings *settings; /* Any thread may read them: see server/base/settings.h. */
    struct sockets *sockets;
    struct engine *engine;
    const char *engine_reason;
    /* For input, ids, long requests, tables and moved graphs. Each user takes from it
     * through their account. The engine has its own budget. */
    struct budget host_memory;

    struct listener listener;
    struct clients clients;
    struct accounts accounts;
    struct counters counters;

    struct catalog catalog;
    struct persistence persistence;
    struct pipeline pipeline;
    struct cleanup_queue cleanup;
    struct stream *trim_stream;
    struct timer *trim_timer;
    uint64_t last_job_at_trim;

    double started_at;
};

struct budget server_host_budget(const struct settings *settings);

/* `server` must be zeroed but for `host_memory`, which comes first since the engine counts in it
 * too. The arguments must outlive it. It serves sockets->rpc while the caller runs `loop`. */
bool server_open(struct server *server, const struct settings *settings, struct sockets *sockets,
                 struct engine *engine, const char *engine_reason,
                 void (*dispatch)(struct request *request), struct error *err);

/* Stops accepting connections and jobs; those that it has go on. It may be called again. */
void server_drain(struct server *server);

/* Cancels the jobs, and refuses every request from now on. */
void server_begin_closing(struct server *server);
/* After that: waits for the jobs, tells their clients, and frees everything but the engine. Handles
 * that others put on the loop must be closing by now. */
void server_close(struct server *server);
