#include "server/methods/handlers.h"
#include "server/rpc/roster.h"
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

static json_t *describe_graph(const void *facts)
{
    return version_facts_describe(facts);
}

void handle_graph_list(struct request *request)
{
    static const struct roster_type type = {"graphs", sizeof(struct version_facts), describe_graph};
    const struct catalog *catalog = &request->server->catalog;
    struct version_facts *graphs = roster_new(request, &type, catalog->count);
    if (!graphs)
        return;
    for (size_t i = 0; i < catalog->count; i++)
        graphs[i] = version_facts(catalog->named[i]);
    roster_answer(graphs);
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
