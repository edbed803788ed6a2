#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"damping", PARAM_REAL, .min = 0, .max = 1,
     .help = "The chance of following an edge rather than jumping. Default 0.85."},
    {"tolerance", PARAM_REAL, .min = 0,
     .help = "Stop once an iteration changes the scores by less than this in all (L1). With 0, run "
             "max_iterations. Default 1e-6."},
    {"max_iterations", PARAM_INTEGER, .min = 1, .max = INT32_MAX,
     .help = "Stop after this many, converged or not. Default 100."},
    {"weighted", PARAM_BOOLEAN,
     .help = "Follow edges in proportion to their weights. By default true if the graph has any."},
    {"personalization", PARAM_WEIGHTS,
     .help = "Where jumps land: pairs of id and weight, or the descriptor of a file of them. "
             "Default uniform."},
    {"dangling", PARAM_WEIGHTS,
     .help = "Where dead ends lead, in the same form. By default as personalization."},
    {"start", PARAM_WEIGHTS,
     .help = "The first scores, in the same form, such as an earlier output. Default uniform."},
    {"precision", PARAM_STRING, .choices = WORDS("single", "double"),
     .help = "Of the scores between iterations; sums are always double. Default single."},
    {0},
};

static const struct members result[] = {
    {"iterations", VALUE_INTEGER},
    {"converged", VALUE_BOOLEAN},
    {"residual", VALUE_REAL, "The last iteration's L1 change."},
    {"comment_lines", VALUE_INTEGER, "If its files have any."},
    {0},
};

static const struct column columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"score", NUMBER_FLOAT64, .description = "Highest first. The scores add up to 1."},
};

static const struct result_table tables[] = {
    {COLUMNS(columns)},
    {0},
};

const struct method pagerank_method = {
    .name = "rank.pagerank",
    .summary = "Score the vertices by PageRank.",
    .result = {result},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .first_example = "gqctl pagerank friends -o scores.csv\n",
    .examples = "gqctl pagerank friends top=5\n"
                "gqctl pagerank friends -o scores.csv\n"
                "# As seen from one vertex.\n"
                "gqctl pagerank friends 'personalization=[[\"oak\",1]]'\n",
};
