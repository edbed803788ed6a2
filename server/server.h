/* The daemon's parts, and their order of starting and stopping.
 *
 * One thread runs the loop. It owns every client, request and catalog entry, and never parses a
 * graph, waits for the engine or formats a table. Workers, and a thread for each job that is
 * reading or writing, see only the job that they have been handed. */
#pragma once

#include "server/jobs/pipeline.h"
#include "server/net/listener.h"
#include "server/options.h"

struct server {
    uv_loop_t loop;
    const struct options *options;
    struct engine *engine;
    const char *engine_reason;
    /* For files being read, ids, long requests and tables. The engine has a budget of its own. */
    struct budget host_memory;

    struct listener listener;
    TAILQ_HEAD(, client) clients;
    size_t connections;

    struct catalog catalog;
    struct pipeline pipeline;
    struct chores chores;
    struct lane *trim_lane;
    struct alarm *trim_alarm;

    double started_at;
    bool stopping;
};

/* Listens on `socket_path`. The arguments must outlive the server. */
struct server *server_open(const struct options *options, const char *socket_path,
                           struct engine *engine, const char *engine_reason, struct error *err);

/* Serves until a callback on its loop calls server_stop(). */
void server_run(struct server *server);
void server_stop(struct server *server);

/* Cancels the jobs, tells their clients, and frees everything but the engine. Handles that others
 * put on the loop must be closing by now. */
void server_close(struct server *server);
