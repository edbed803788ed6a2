#include "protocol/methods.h"

static const struct param params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"size", PARAM_INTEGER, .min = 3, .max = 5, .help = "The vertices in a shape. Default 3."},
    {"induced", PARAM_BOOLEAN,
     .help = "Count a shape only where its vertices have no further edges. Default true."},
    {"per", PARAM_STRING, .choices = WORDS("vertex"),
     .help = "Give each vertex's orbits, in the shapes of every size up to this one."},
    {"directed", PARAM_BOOLEAN,
     .help = "Count the 16 triads of a directed graph, at size 3. Default false."},
    {0},
};

static const struct members result[] = {
    {"size", VALUE_INTEGER},
    {"induced", VALUE_BOOLEAN},
    {0},
};

static const struct column orbit_columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"ORBIT", NUMBER_UINT64,
     .description = "For each orbit, under o0, o1 and so on as ORCA numbers them, the subgraphs in "
                    "which the vertex stands there."},
};

static const struct column triad_columns[] = {
    {"triad", NUMBER_UINT32, CODING_TEXTS, .description = "Its usual name, from 003 to 300."},
    {"subgraphs", NUMBER_UINT32, CODING_COUNTS, .description = "How often it occurs."},
};

static const struct column graphlet_columns[] = {
    {"graphlet", NUMBER_UINT32, CODING_TEXTS, .description = "Pržulj's name, from G1 to G29."},
    {"pattern", NUMBER_UINT32, CODING_TEXTS, .description = "The shape, as text for match."},
    {"subgraphs", NUMBER_UINT32, CODING_COUNTS, .description = "How often it occurs."},
};

static const struct result_table tables[] = {
    {COLUMNS(orbit_columns), .when = "per", .equals = "vertex", .repeats_column = true},
    {COLUMNS(graphlet_columns), .unless = "directed"},
    {COLUMNS(triad_columns), .when = "directed"},
    {0},
};

const struct method census_method = {
    .name = "census",
    .summary = "Count every small shape, in all or at each vertex.",
    .result = {result},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .examples = "gqctl census friends size=4\n"
                "# The 73 orbits of each vertex.\n"
                "gqctl census friends size=5 per=vertex -o orbits.csv\n"
                "gqctl load votes votes.txt directed=true\n"
                "gqctl census votes directed=true\n",
};
