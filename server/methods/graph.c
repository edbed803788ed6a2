#include "server/methods/handlers.h"
#include "server/server.h"

/* Refuses the request if there is none. */
static struct version *named_version(struct request *request)
{
    struct error err;
    struct version *version =
        catalog_find(&request->server->catalog, param_string(request->params, "graph"), &err);
    if (!version)
        request_refuse(request, &err);
    return version;
}

void handle_graph_info(struct request *request)
{
    struct version *version = named_version(request);
    if (version)
        request_answer(request, version_describe(version));
}

void handle_graph_list(struct request *request)
{
    const struct catalog *catalog = &request->server->catalog;
    json_t *graphs = json_array();
    for (size_t i = 0; i < catalog->count; i++)
        json_array_append_new(graphs, version_describe(catalog->named[i]));
    request_answer(request, json_pack("{so}", "graphs", graphs));
}

void handle_graph_drop(struct request *request)
{
    struct version *version = named_version(request);
    if (!version)
        return;
    json_t *result = version_describe(version);
    json_object_set_new(result, "dropped", json_true());
    catalog_drop(&request->server->catalog, version);
    request_answer(request, result);
}
