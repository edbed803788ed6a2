#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"root", PARAM_ID,
     .help = "The root of its tree, which comes first. Any other tree's root is its lowest id."},
    {0},
};

static const struct column columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"parent", NUMBER_UINT32, CODING_IDS, .is_nullable = true, .description = "Null at a root."},
    {"depth", NUMBER_UINT32, .description = "0 at a root."},
    {"preorder", NUMBER_UINT32,
     .description = "Its position in a depth-first walk of the forest, from 0."},
    {"size", NUMBER_UINT32, .description = "The vertices of its subtree, itself included."},
};

static const struct result_table tables[] = {
    {COLUMNS(columns)},
    {0},
};

const struct method rank_tree_method = {
    .name = "rank.tree",
    .summary = "Root a forest, ignoring direction.",
    .result = {MEMBERS({"trees", VALUE_INTEGER})},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .examples = "gqctl load trails trails.csv\n"
                "gqctl tree trails root=gate\n",
};
