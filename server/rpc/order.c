#include "server/rpc/order.h"

#include "server/rpc/request.h"

#include <string.h>

void order_init(struct order *order)
{
    TAILQ_INIT(&order->chained);
    TAILQ_INIT(&order->ready);
}

static void set_ready(struct order *order, struct request *request, bool is_ready)
{
    if (is_ready)
        TAILQ_INSERT_TAIL(&order->ready, request, place.ready_link);
    else if (request->place.is_ready)
        TAILQ_REMOVE(&order->ready, request, place.ready_link);
    request->place.is_ready = is_ready;
}

/* A request may end as it begins. The loop is not entered twice, so that a long chain of those
 * does not become deep recursion. */
static void begin_ready(struct order *order)
{
    if (order->is_beginning)
        return;
    order->is_beginning = true;
    for (struct request *request; (request = TAILQ_FIRST(&order->ready));) {
        set_ready(order, request, false);
        if (!request->method->changes_graph)
            order_leave(order, request);
        request->place.begin(request);
    }
    order->is_beginning = false;
}

void order_enter(struct order *order, struct request *request, void (*begin)(struct request *))
{
    const char *graph = param_string(request->params, "graph");
    if (!graph) {
        begin(request);
        return;
    }
    struct request *before = TAILQ_LAST(&order->chained, ordered_requests);
    while (before && strcmp(before->place.graph, graph) != 0)
        before = TAILQ_PREV(before, ordered_requests, place.link);
    request->place = (struct order_place){.graph = graph, .before = before, .begin = begin};
    TAILQ_INSERT_TAIL(&order->chained, request, place.link);
    if (before)
        before->place.after = request;
    else
        set_ready(order, request, true);
    begin_ready(order);
}

void order_leave(struct order *order, struct request *request)
{
    struct order_place *place = &request->place;
    if (!place->graph)
        return;
    place->graph = NULL;
    TAILQ_REMOVE(&order->chained, request, place.link);
    set_ready(order, request, false);
    if (place->before)
        place->before->place.after = place->after;
    if (place->after) {
        place->after->place.before = place->before;
        set_ready(order, place->after, !place->before);
    }
    begin_ready(order);
}
