#include "server/rpc/order.h"

#include <string.h>

void order_init(struct order *order)
{
    TAILQ_INIT(&order->links);
    TAILQ_INIT(&order->ready);
}

static void set_ready(struct order *order, struct order_place *place, bool is_ready)
{
    if (is_ready)
        TAILQ_INSERT_TAIL(&order->ready, place, ready_link);
    else if (place->is_ready)
        TAILQ_REMOVE(&order->ready, place, ready_link);
    place->is_ready = is_ready;
}

/* A request may end as it begins. The loop is not entered twice, so that a long chain of those
 * does not become deep recursion. */
static void begin_ready(struct order *order)
{
    if (order->is_beginning)
        return;
    order->is_beginning = true;
    for (struct order_place *place; (place = TAILQ_FIRST(&order->ready));) {
        set_ready(order, place, false);
        if (!place->changes_graph)
            order_leave(order, place);
        place->begin(place->context);
    }
    order->is_beginning = false;
}

static bool only_reads(const struct order_link *link)
{
    return !link->place->changes_graph;
}

static bool is_held_back(const struct order_link *link)
{
    const struct order_link *before = link->before;
    return before && !(before->is_clear && only_reads(before) && only_reads(link));
}

static void clear_from(struct order *order, struct order_link *link)
{
    for (; link && !link->is_clear && !is_held_back(link); link = link->after) {
        struct order_place *place = link->place;
        link->is_clear = true;
        if (++place->clear_count == place->link_count)
            set_ready(order, place, true);
    }
}

static void join_chain(struct order *order, struct order_place *place, const char *graph)
{
    struct order_link *before = TAILQ_LAST(&order->links, order_links);
    while (before && strcmp(before->graph, graph) != 0)
        before = TAILQ_PREV(before, order_links, arrival);
    struct order_link *link = &place->links[place->link_count++];
    *link = (struct order_link){.graph = graph, .place = place, .before = before};
    TAILQ_INSERT_TAIL(&order->links, link, arrival);
    if (before)
        before->after = link;
}

void order_enter(struct order *order, struct order_place *place,
                 const char *const graphs[MAX_NAMED_GRAPHS])
{
    if (!graphs[0]) {
        place->begin(place->context);
        return;
    }
    join_chain(order, place, graphs[0]);
    if (graphs[1] && strcmp(graphs[1], graphs[0]) != 0)
        join_chain(order, place, graphs[1]);
    for (size_t i = 0; i < place->link_count; i++)
        clear_from(order, &place->links[i]);
    begin_ready(order);
}

void order_leave(struct order *order, struct order_place *place)
{
    if (!place->link_count)
        return;
    set_ready(order, place, false);
    while (place->link_count) {
        struct order_link *link = &place->links[--place->link_count];
        TAILQ_REMOVE(&order->links, link, arrival);
        if (link->before)
            link->before->after = link->after;
        if (link->after)
            link->after->before = link->before;
        clear_from(order, link->after);
    }
    begin_ready(order);
}
