#include "server/access/rights.h"
#include "server/jobs/report.h"
#include "server/methods/handlers.h"
#include "server/rpc/list_reply.h"
#include "server/service/server.h"

#include <stdlib.h>

void handle_graph_info(struct server *server, struct request *request)
{
    (void)server;
    struct error err;
    const struct version *version = rights_find_graph(request->caller, RIGHT_READ,
                                                      param_string(request->params, "graph"), &err);
    if (version)
        request_answer(request, version_describe(version));
    else
        request_refuse(request, &err);
}

static json_t *describe_graph(const void *facts)
{
    return version_facts_describe(facts);
}

void handle_graph_list(struct server *server, struct request *request)
{
    static const struct list_reply_type type = {"graphs", sizeof(struct version_facts),
                                                describe_graph};
    const struct catalog *catalog = &server->catalog;
    size_t visible = 0, count = 0;
    for (size_t i = 0; i < catalog->count; i++)
        visible += rights_allow(request->caller, RIGHT_READ, catalog->named[i]);
    struct version_facts *graphs = list_reply_new(request, &type, visible);
    if (!graphs)
        return;
    for (size_t i = 0; i < catalog->count; i++)
        if (rights_allow(request->caller, RIGHT_READ, catalog->named[i]))
            graphs[count++] = version_facts(catalog->named[i]);
    list_reply_send(graphs, count);
}

struct drop {
    struct commit commit;
    struct request *request;
    json_t *result;
    bool was_stored;
};

static bool prepare_drop(void *context, struct plan *plan)
{
    struct drop *drop = context;
    plan->old =
        rights_find_graph(drop->request->caller, RIGHT_CHANGE, drop->commit.name, &plan->err);
    if (!plan->old)
        return false;
    plan->drops = true;
    drop->was_stored = plan->old->stored != NULL;
    drop->result = version_describe(plan->old);
    return true;
}

static void answer_drop(void *context)
{
    struct drop *drop = context;
    request_answer(drop->request, drop->result);
    free(drop);
}

static void on_dropped(void *context, const struct plan *plan)
{
    struct drop *drop = context;
    if (plan->failed) {
        request_refuse(drop->request, &plan->err);
        json_decref(drop->result);
        free(drop);
        return;
    }
    json_object_set_new(drop->result, "dropped", json_true());
    report_kept_file(drop->result, plan->kept_snapshot);
    if (drop->was_stored) /* The client may be waiting for the space that its file takes. */
        cleanup_add(drop->request->client->all->cleanup, NULL, answer_drop, drop);
    else
        answer_drop(drop);
}

void handle_graph_drop(struct server *server, struct request *request)
{
    struct drop *drop = malloc(sizeof *drop);
    if (!drop) {
        struct error err;
        error_no_host_memory(&err);
        request_refuse(request, &err);
        return;
    }
    *drop = (struct drop){{param_string(request->params, "graph"), .prepare = prepare_drop,
                           .done = on_dropped, .context = drop, .user = request->caller->account},
                          .request = request};
    commits_enter(&server->persistence.commits, &drop->commit);
}
