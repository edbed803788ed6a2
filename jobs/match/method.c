#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"pattern", PARAM_STRING, .alternative = "pattern_graph",
     .help =
         "A name such as clique4, or text such as 'a-b, b->c:Label'. Give this or pattern_graph."},
    {"pattern_graph", PARAM_GRAPH, .format_param = "pattern_format",
     .help = "The pattern as a loaded graph, or the descriptor of a graph's file. Its ids name the "
             "pattern's vertices."},
    {"pattern_format", PARAM_STRING, .choices = graph_formats,
     .help = "As format in graph.load, for a pattern's file."},
    {"pattern_directed", PARAM_BOOLEAN, .help = "As directed in graph.load, for a pattern's file."},
    {"induced", PARAM_BOOLEAN,
     .help = "Allow no edges or arcs among a match's vertices but the pattern's. Default false."},
    {"pin", PARAM_PINS,
     .help = "For some of the pattern's vertices, the id that each must have, or a list of the ids "
             "that it may have."},
    {"limit", PARAM_INTEGER, .min = 0, .max = INT64_MAX,
     .help = "List matches, and stop after this many."},
    {"all_embeddings", PARAM_BOOLEAN,
     .help = "List every embedding, not one for each subgraph. Default false."},
    {"strategy", PARAM_STRING, .choices = WORDS("auto", "search", "decomposition"),
     .help = "How to count, where that way is possible. Changes the time, never the answer. "
             "Default auto."},
    {"per", PARAM_STRING, .choices = WORDS("vertex"),
     .help = "Give a row for each vertex that is in a match, most subgraphs first."},
    {"explain", PARAM_BOOLEAN, .help = "Reply with the plan, and do not run."},
    {0},
};

static const struct members level[] = {
    {"vertex label reuse", VALUE_STRING},
    {"pin", VALUE_ID},
    {"pin_list min_degree", VALUE_INTEGER},
    {"counted joined apart arc_from arc_to no_arc_from no_arc_to below above distinct",
     VALUE_STRING, .is_array = true},
    {0},
};

static const struct members core[] = {
    {"at", VALUE_STRING, "Where its counts are kept: graph, vertex or edge."},
    {"programs searched_levels", VALUE_INTEGER},
    {"estimated_ms", VALUE_REAL},
    {0},
};

static const struct members plan[] = {
    {"symmetries", VALUE_COUNT},
    {"formula method", VALUE_STRING},
    {"terms nodes", VALUE_INTEGER},
    {"cores", VALUE_OBJECT, .parts = core, .is_array = true},
    {"estimated_ms search_estimated_ms", VALUE_REAL},
    {"order", VALUE_STRING, .is_array = true},
    {"levels tail", VALUE_OBJECT, .parts = level, .is_array = true},
    {0},
};

static const struct members result[] = {
    {"subgraphs embeddings", VALUE_COUNT, "Absent if the listing is not complete."},
    {"induced", VALUE_BOOLEAN},
    {"strategy", VALUE_STRING, "One of formula, decomposition, search and none."},
    {"complete", VALUE_BOOLEAN, "With limit or output: there are no more matches."},
    {"pattern", VALUE_OBJECT, "With rows. Its pairs are positions in its vertices.",
     MEMBERS({"vertices", VALUE_STRING, .is_array = true},
             {"edges arcs", VALUE_PAIR, .is_array = true})},
    {"plan", VALUE_OBJECT, "With explain.", plan},
    {"warnings", VALUE_STRING, .is_array = true},
    {0},
};

static const struct column columns[] = {
    {"VERTEX", NUMBER_UINT32, CODING_IDS,
     .description = "For each vertex of the pattern, under its name, the id that it matched."},
};

static const struct column vertex_columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"subgraphs", NUMBER_UINT64, .description = "The subgraphs that it is in."},
    {"VERTEX", NUMBER_UINT64,
     .description = "For each vertex of the pattern, under its name, those in which it can stand "
                    "there."},
};

static const struct result_table tables[] = {
    {COLUMNS(vertex_columns), .when = "per", .unless = "explain", .repeats_column = true},
    {COLUMNS(columns), .when = "limit", .unless = "explain", .repeats_column = true},
    {COLUMNS(columns), .when = "output", .unless = "explain", .repeats_column = true},
    {0},
};

const struct method match_method = {
    .name = "match",
    .summary = "Count or list the subgraphs that match a pattern.",
    .result = {result},
    .params = params,
    .is_job = true,
    .has_table = true,
    .lists_unless = "per",
    .has_output = true,
    .tables = tables,
    .can_be_drawn = true,
    .first_example = "gqctl match friends 'a-b, b-c, c-d, d-a' limit=10\n",
    .examples = "# Count, list, and write all to a file.\n"
                "gqctl match friends diamond\n"
                "gqctl match friends 'a-b, b-c, c-d, d-a' limit=10\n"
                "gqctl match friends @square.txt -o squares.csv\n"
                "# Who is in most diamonds, and at which corners.\n"
                "gqctl match friends diamond per=vertex top=5\n"
                "# Friends of friends whom hazel does not know.\n"
                "gqctl match friends me-friend-theirs pin=me=hazel induced=true limit=10\n"
                "# The friends of oak and of pine, in one search.\n"
                "gqctl match friends me-friend pin=me=oak,me=pine limit=10\n"
                "gqctl match friends triangle --dot | dot -Tsvg > triangles.svg\n",
};
