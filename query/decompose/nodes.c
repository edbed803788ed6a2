#include "query/decompose/nodes.h"

#include "query/mask.h"

enum { MAX_NODES = UINT16_MAX / 2 };

void nodes_start(struct nodes *nodes)
{
    nodes->all = (struct interned){sizeof(struct node), sizeof(struct planned_node)};
    node_add(nodes, &(struct planned_node){.node.is_symmetric = true, .bound = 1, .share = 1});
}

bool nodes_spend(struct nodes *nodes, double effort)
{
    nodes->effort += effort;
    nodes->has_given_up |= nodes->effort > nodes->most_effort || control_stopped(nodes->control);
    return !nodes->has_given_up;
}

weight_ref node_add(struct nodes *nodes, const struct planned_node *planned)
{
    uint32_t number = nodes->has_given_up ? 0 : interned_add(&nodes->all, &planned->node);
    nodes->has_given_up |=
        number >= MAX_NODES ||
        planned->bound >= (planned->node.extent == OVER_EDGES ? EDGE_BOUND : VERTEX_BOUND);
    if (nodes->has_given_up)
        return 0;
    *node_at(nodes, number) = *planned;
    return (weight_ref)(2 * number);
}

float label_share(const struct nodes *nodes, uint32_t label)
{
    return label == NO_LABEL
               ? 1
               : (float)nodes->labels->sizes[label] / (float)nodes->statistics->vertices;
}

uint8_t directions_in_graph(const struct statistics *statistics, uint8_t directions)
{
    uint8_t present = (statistics->two_way_edges ? BOTH_WAYS : 0) |
                      (statistics->two_way_edges < statistics->edges ? ONLY_OUT | ONLY_IN : 0);
    return present & ~directions ? directions & present : ANY_WAY;
}

uint16_t node_of_lists(struct nodes *nodes, const struct term *term, int from, int to)
{
    const struct statistics *statistics = nodes->statistics;
    uint8_t directions = term->directions[from][to];
    float two_way = (float)statistics->two_way_edges / (float)(statistics->edges + 1);
    float share = (directions & BOTH_WAYS ? two_way : 0) +
                  (float)mask_size(directions & ~BOTH_WAYS) * (1 - two_way) / 2;
    struct planned_node lists = {{NODE_LISTS, OVER_EDGES, directions, .label = term->labels[to]},
                                 .share = share * label_share(nodes, term->labels[to])};
    return node_add(nodes, &lists) / 2;
}

weight_ref node_of_pins(struct nodes *nodes, uint32_t pin, struct pin_list list)
{
    struct planned_node pins = {
        {NODE_PINS, OVER_VERTICES, .pin = pin, .first = list.first, .count = list.count},
        .bound = 1,
        .share = (float)(list.count ? list.count : 1) / (float)nodes->statistics->vertices};
    return pin == NO_PIN && !list.count ? 0 : node_add(nodes, &pins);
}

weight_ref node_of_leaf(struct nodes *nodes, const struct term *term, int leaf, int neighbour)
{
    uint16_t lists = node_of_lists(nodes, term, neighbour, leaf);
    weight_ref edge = 2 * weight_on_lists(nodes, term->edge_weights[neighbour][leaf], lists);
    struct planned_node sum = {{NODE_NEIGHBOURS, OVER_VERTICES, .input_count = 2, .lists = lists,
                                .inputs = {edge, term->weights[leaf]}},
                               .bound = nodes->statistics->most_degree * weight_bound(nodes, edge) *
                                        weight_bound(nodes, term->weights[leaf]),
                               .share = 1};
    return node_add(nodes, &sum);
}

/* Keeps the inputs sorted. */
static void add_factor(const struct nodes *nodes, struct planned_node *product, weight_ref weight)
{
    const struct planned_node *factor = node_at(nodes, weight / 2);
    struct node *node = &product->node;
    int place = node->input_count++;
    for (; place && node->inputs[place - 1] > weight; place--)
        node->inputs[place] = node->inputs[place - 1];
    node->inputs[place] = weight;
    node->is_symmetric &= factor->node.is_symmetric;
    product->bound *= factor->bound;
    product->share *= factor->share;
}

/* Takes a product apart if it asks for nothing else, and that leaves room for one more. */
static void multiply_by(const struct nodes *nodes, struct planned_node *product, weight_ref weight)
{
    const struct node *factor = &node_at(nodes, weight / 2)->node;
    if (factor->kind == NODE_PRODUCT && factor->extent != OVER_GRAPH && factor->label == NO_LABEL &&
        product->node.input_count + factor->input_count < MAX_INPUTS_OF_NODE)
        for (const weight_ref *input = factor->inputs; input < factor->inputs + factor->input_count;
             input++)
            add_factor(nodes, product, weight % 2 ? weight_reversed(nodes, *input) : *input);
    else if (weight)
        add_factor(nodes, product, weight);
}

/* `lists` and `lists_back` are those of an edge from each of its ends, or 0. */
static struct planned_node product_of(const struct nodes *nodes, weight_ref one, weight_ref other,
                                      uint16_t lists, uint16_t lists_back)
{
    struct planned_node product = {{NODE_PRODUCT, lists ? OVER_EDGES : OVER_VERTICES,
                                    .lists = lists, .is_symmetric = lists && lists == lists_back,
                                    .label = NO_LABEL},
                                   .bound = 1,
                                   .share = 1};
    multiply_by(nodes, &product, one);
    multiply_by(nodes, &product, other);
    return product;
}

weight_ref node_of_vertex(struct nodes *nodes, uint32_t label, weight_ref weight,
                          enum node_extent extent)
{
    if (extent == OVER_VERTICES && label == NO_LABEL && weight)
        return weight;
    struct planned_node product = product_of(nodes, weight, 0, 0, 0);
    product.node.extent = extent;
    product.node.label = label;
    product.bound *= extent == OVER_GRAPH ? nodes->statistics->vertices : 1;
    return node_add(nodes, &product);
}

weight_ref weights_multiplied(struct nodes *nodes, weight_ref one, weight_ref other)
{
    if (!one || !other)
        return one | other;
    struct planned_node product = product_of(nodes, one, other, 0, 0);
    return node_add(nodes, &product);
}

weight_ref weight_reversed(const struct nodes *nodes, weight_ref weight)
{
    return node_at(nodes, weight / 2)->node.is_symmetric ? weight : weight ^ 1;
}

uint16_t weight_on_lists(struct nodes *nodes, weight_ref weight, uint16_t lists)
{
    if (!weight || (weight % 2 == 0 && node_at(nodes, weight / 2)->node.lists == lists))
        return weight / 2;
    struct planned_node moved = product_of(nodes, weight, 0, lists, 0);
    return node_add(nodes, &moved) / 2;
}

void term_weigh_edge(struct nodes *nodes, struct term *term, int from, int to, weight_ref weight)
{
    weight_ref old = term->edge_weights[from][to];
    if (old && weight) {
        uint16_t lists = node_of_lists(nodes, term, from, to);
        struct planned_node product =
            product_of(nodes, old, weight, lists, node_of_lists(nodes, term, to, from));
        weight = node_add(nodes, &product);
    } else {
        weight |= old;
    }
    term->edge_weights[from][to] = weight;
    term->edge_weights[to][from] = weight_reversed(nodes, weight);
}

bool term_merge(struct nodes *nodes, struct term *term, int kept, int other)
{
    uint32_t label = term->labels[other];
    if (mask_has(term->joined[kept], other) ||
        (label != NO_LABEL && term->labels[kept] != NO_LABEL && term->labels[kept] != label))
        return false;
    if (label != NO_LABEL)
        term->labels[kept] = label;
    for (uint64_t rest = term->joined[other]; rest;) {
        int end = mask_take(&rest);
        uint8_t own = term->directions[kept][end];
        uint8_t directions = term->directions[other][end] & (own ? own : ANY_WAY);
        if (!directions)
            return false;
        term_join(term, kept, end, directions);
        term_weigh_edge(nodes, term, kept, end, term->edge_weights[other][end]);
        term->joined[end] &= ~mask_of(other);
    }
    term->weights[kept] = weights_multiplied(nodes, term->weights[kept], term->weights[other]);
    term->roles[kept] |= term->roles[other];
    term->earlier[kept] |= term->earlier[other];
    for (int later = 0; later < term->vertices; later++)
        term->earlier[later] |= mask_has(term->earlier[later], other) << kept;
    return true;
}
