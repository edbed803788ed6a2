#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"per", PARAM_STRING, .choices = WORDS("vertex", "edge"),
     .help = "Also give a row for each vertex or edge, most triangles first."},
    {"strategy", PARAM_STRING, .choices = WORDS("auto", "one-phase", "two-phase", "bitmap"),
     .help = "How to intersect the lists. Changes the time, never the answer. Default auto."},
    {"orientation", PARAM_STRING, .choices = WORDS("auto", "id", "degree"),
     .help = "The vertex order that gives each edge a direction. Default auto."},
    {0},
};

static const struct members result[] = {
    {"triangles", VALUE_COUNT},
    {"strategy orientation", VALUE_STRING, "Those that ran."},
    {0},
};

static const struct column vertex_columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"triangles", NUMBER_UINT64, .description = "The triangles that it is in."},
    {"clustering", NUMBER_FLOAT64,
     .description = "The fraction of pairs of its neighbours that are adjacent."},
};

static const struct column edge_columns[] = {
    {"source", NUMBER_UINT32, CODING_IDS, .description = "The edge's first end."},
    {"target", NUMBER_UINT32, CODING_IDS, .description = "Its other end."},
    {"triangles", NUMBER_UINT32, .description = "The triangles that it is in."},
};

static const struct result_table tables[] = {
    {COLUMNS(vertex_columns), .when = "per", .equals = "vertex"},
    {COLUMNS(edge_columns), .when = "per", .equals = "edge"},
    {0},
};

const struct method triangles_method = {
    .name = "triangles",
    .summary = "Count triangles exactly, ignoring direction.",
    .result = {result},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .first_example = "gqctl triangles friends\n",
    .examples = "gqctl triangles friends\n"
                "# The vertices with the most, and their clustering.\n"
                "gqctl triangles friends per=vertex top=5\n"
                "gqctl triangles friends per=edge -o edges.csv\n",
};
