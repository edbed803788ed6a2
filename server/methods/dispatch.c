#include "server/methods/dispatch.h"

#include "server/methods/compute.h"
#include "server/methods/handlers.h"
#include "server/service/server.h"

static const struct {
    void (*handle)(struct server *server, struct request *request);
    const struct job_type *job_type;
} handlers[BUILTIN_METHODS] = {
    [METHOD_SERVER_INFO] = {.handle = handle_server_info},
    [METHOD_SERVER_STATS] = {.handle = handle_server_stats},
    [METHOD_RPC_DISCOVER] = {.handle = handle_rpc_discover},
    [METHOD_GRAPH_LOAD] = {.job_type = &load_job},
    [METHOD_GRAPH_GENERATE] = {.job_type = &generate_job},
    [METHOD_GRAPH_UPDATE] = {.job_type = &update_graph_job},
    [METHOD_GRAPH_INFO] = {.handle = handle_graph_info},
    [METHOD_GRAPH_LIST] = {.handle = handle_graph_list},
    [METHOD_GRAPH_DROP] = {.handle = handle_graph_drop},
    [METHOD_GRAPH_EXPORT] = {.job_type = &export_job},
    [METHOD_JOB_LIST] = {.handle = handle_job_list},
    [METHOD_JOB_STATUS] = {.handle = handle_job_status},
    [METHOD_JOB_WAIT] = {.handle = handle_job_wait},
    [METHOD_JOB_CANCEL] = {.handle = handle_job_cancel},
};

static void handle(void *context)
{
    struct request *request = context;
    handlers[method_index(request->method)].handle(request->client->all->context, request);
}

void dispatch(struct request *request)
{
    struct server *server = request->client->all->context;
    int job = method_job(request->method);
    if (request->method->is_job)
        pipeline_submit(&server->pipeline, request,
                        job == NO_JOB ? handlers[method_index(request->method)].job_type
                                      : compute_job_type(job));
    else
        request_enter_order(request, handle, request);
}
