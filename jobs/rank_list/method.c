#include "protocol/methods.h"

static const struct param params[] = {
    {"successors", PARAM_NUMBERS, .alternative = "graph",
     .help = "The node after each of the nodes 0, 1, 2 and so on, with -1 to end a list, or the "
             "descriptor of a text, .npy or Arrow file of them. Give this or graph."},
    {"weights", PARAM_NUMBERS,
     .help = "One for each node of successors. A rank is then the sum of the weights before it."},
    {"graph", PARAM_NAME, .help = "A directed graph of chains."},
    {0},
};

static const struct column chain_columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"head", NUMBER_UINT32, CODING_IDS, .description = "The first vertex of its chain."},
    {"rank", NUMBER_UINT32, .description = "Its distance from the head."},
};

static const struct column rank_columns[] = {
    {"rank", NUMBER_UINT32, .type_varies = true,
     .description = "For each node, 0 at a head. With weights, of their type."},
};

static const struct result_table tables[] = {
    {COLUMNS(chain_columns), .when = "graph"},
    {COLUMNS(rank_columns), .arrays = WORDS("ranks"), .position_column = "node"},
    {0},
};

const struct method rank_list_method = {
    .name = "rank.list",
    .summary = "Find each node's place in its linked list.",
    .result = {MEMBERS({"lists", VALUE_INTEGER},
                       {"offset", VALUE_INTEGER, "For arrays that do not start at 0."})},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .command = "rank-list",
    .examples = "gqctl rank-list 'successors=[3,-1,0,-1]'\n"
                "gqctl rank-list successors.txt -o ranks.npy\n"
                "gqctl load relay relay.csv directed=true\n"
                "gqctl rank-list graph=relay\n",
};
