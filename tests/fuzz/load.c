#include "tests/fuzz/load.h"

static struct column_choice choose_column(const struct script *script, int letter)
{
    static const struct column_choice columns[] = {
        {NULL, 0}, {NULL, 1}, {NULL, 2},     {NULL, 3},     {NULL, INT32_MAX}, {"a", 0},
        {"b", 0},  {"1", 0},  {"source", 0}, {"target", 0}, {"weight", 0},     {"from node", 0},
    };
    return SCRIPT_CHOICE(script, letter, columns);
}

struct read_options load_options(const struct script *script)
{
    static const char *const formats[] = {NULL,    "edgelist", "csv",     "mtx", "tve",  "lad",
                                          "metis", "dimacs",   "adjlist", "npy", "arrow"};
    static const char *const encodings[] = {NULL,     "utf-16", "latin1", "shift_jis",
                                            "cp1258", "utf-7",  "utf-8",  "none"};
    static const char *const prefixes[] = {NULL, "", "a", "1", "-", "0", "\xc3\xa9:"};
    static const char *const separators[] = {NULL, ",",  "tab", "whitespace", ";", "|", " ",
                                             ":",  "\"", "#",   "\n",         "1", "-", "ab"};
    static const enum choice choices[] = {CHOICE_AUTO, CHOICE_YES, CHOICE_NO};
    static const enum repeats repeats[] = {REPEATS_AUTO, REPEATS_SUM, REPEATS_FIRST};
    return (struct read_options){
        .format = SCRIPT_CHOICE(script, 'f', formats),
        .encoding = SCRIPT_CHOICE(script, 'E', encodings),
        .separator = SCRIPT_CHOICE(script, 's', separators),
        .directed = SCRIPT_CHOICE(script, 'd', choices),
        .header = SCRIPT_CHOICE(script, 'h', choices),
        .has_columns = script->has['a'] && script->has['b'],
        .columns = {choose_column(script, 'a'), choose_column(script, 'b'),
                    choose_column(script, 'c')},
        .has_weight_column =
            script->has['a'] && script->has['b'] && script->has['c'] && script->has['w'],
        .prefixes = {SCRIPT_CHOICE(script, 'u', prefixes), SCRIPT_CHOICE(script, 'v', prefixes)},
        .skips_bad_rows = script->has['k'],
        .has_vertex_count = script->has['V'],
        .vertex_count = script->number['V'] & MAX_VERTICES,
        .weighted = script->has['w'],
        .repeats = SCRIPT_CHOICE(script, 'e', repeats),
    };
}

bool load_graph(struct trial *trial, struct bytes text, const struct read_options *options,
                struct read_result *graph)
{
    struct descriptor input = trial_input(trial, text);
    if (!read_graph(&input, options, &trial->budget, &trial->control, graph, &trial->err)) {
        REQUIRE(!graph->ids && !graph->labels && !graph->weights && !graph->edges.blocks);
        return false;
    }
    if (options->batch_for && !graph->ids) {
        REQUIRE(graph->edges.count == 0);
        return true;
    }
    check_graph(trial, graph);
    REQUIRE(options->weighted || !graph->weights);
    REQUIRE(!options->weighted || graph->weights || graph->edges.count == 0);
    REQUIRE(options->directed == CHOICE_AUTO ||
            graph->edges.directed == (options->directed == CHOICE_YES));
    return true;
}
