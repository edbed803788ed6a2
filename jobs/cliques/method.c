#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"max_size", PARAM_INTEGER, .min = 1, .max = INT32_MAX,
     .help = "Count no larger cliques than this, which can be much faster. By default, all."},
    {0},
};

static const struct column columns[] = {
    {"size", NUMBER_UINT64, .description = "From 1 to that of the largest clique."},
    {"cliques", NUMBER_UINT32, CODING_COUNTS,
     .description = "The sets of so many vertices that are all adjacent, maximal or not."},
};

static const struct result_table tables[] = {
    {COLUMNS(columns)},
    {0},
};

const struct method cliques_method = {
    .name = "cliques",
    .summary = "Count the cliques of every size exactly, ignoring direction.",
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .examples = "gqctl cliques friends\n"
                "gqctl cliques friends max_size=3 -o cliques.csv\n",
};
