/* The text formats that list their vertices: Matrix Market, tve, LAD, METIS, DIMACS and adjacency
 * lists. The format is always named, so that no time goes on texts that have turned into edge
 * lists. With the switch m, the graph is then taken as a pattern. */
#include "query/pattern.h"
#include "tests/fuzz/load.h"
#include "tests/fuzz/pattern_checks.h"

static bool take_as_pattern(struct trial *trial, const struct read_result *graph)
{
    struct named_pattern pattern;
    if (!pattern_from_edges(&pattern, &graph->edges, graph->ids, labels_of(graph->labels),
                            &trial->err))
        return false;
    REQUIRE((uint32_t)pattern.shape.vertices == graph->edges.vertices);
    check_pattern(&pattern);
    pattern_free(&pattern);
    return true;
}

static bool load_declared(struct trial *trial)
{
    static const char *const formats[] = {"mtx", "tve", "lad", "metis", "dimacs", "adjlist"};
    struct read_options options = load_options(trial->script);
    options.format = SCRIPT_CHOICE(trial->script, 'f', formats);
    struct read_result graph;
    bool ok = load_graph(trial, trial->script->parts[0], &options, &graph) &&
              (!trial->script->has['m'] || take_as_pattern(trial, &graph));
    read_result_free(&graph);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, load_declared);
    return 0;
}
