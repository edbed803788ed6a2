#include "server/methods/creation.h"

#include "server/rpc/client.h"
#include "server/server.h"

bool creation_begin(struct job *job, struct creation *creation)
{
    creation->engine = job->server->engine;
    return job->only_estimate ||
           catalog_accepts(&job->server->catalog, job->graph,
                           param_flag(job->request->params, "replace"), &job->err);
}

json_t *creation_publish(struct job *job, struct creation *creation)
{
    struct graph *graph = creation->graph;
    struct version *version =
        catalog_publish(&job->server->catalog, job->graph,
                        param_flag(job->request->params, "replace"), job->request->client->uid,
                        graph, creation->ids, creation->labels, creation->weights, &job->err);
    if (!version)
        return NULL;
    *creation = (struct creation){0};
    json_t *result = version_describe(version);
    json_object_set_new(result, "loops_dropped", reply_count(graph->loops_dropped));
    json_object_set_new(result, "repeats_merged", reply_count(graph->repeats_merged));
    return result;
}

void creation_release(struct creation *creation)
{
    if (creation->graph)
        creation->engine->ops->graph_free(creation->engine, creation->graph);
    ids_free(creation->ids);
    labels_free(creation->labels);
    weights_free(creation->weights);
}
