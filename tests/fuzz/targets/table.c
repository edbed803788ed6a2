/* Edge lists, CSV and TSV, and the refusal of other formats. */
#include "runtime/utf8.h"
#include "tests/fuzz/load.h"

#include <string.h>

static void note_sentence(struct trial *trial, const char *text)
{
    REQUIRE(utf8_valid(text, strlen(text)));
    trial_note(trial, text, strlen(text));
}

static bool load_table(struct trial *trial)
{
    struct read_options options = load_options(trial->script);
    options.could_skip_bad_rows = true;
    struct read_result graph;
    if (!load_graph(trial, trial->script->parts[0], &options, &graph))
        return false;

    const struct skipped_rows *skipped = &graph.skipped;
    REQUIRE(skipped->count == 0 || (options.skips_bad_rows && graph.edges.count > 0));
    trial_note(trial, &skipped->count, sizeof skipped->count);
    trial_note(trial, &graph.headers_repeated, sizeof graph.headers_repeated);
    for (size_t i = 0; i < skipped_rows_kept(skipped); i++) {
        REQUIRE(skipped->first[i].line > (i ? skipped->first[i - 1].line : 0));
        note_sentence(trial, skipped->first[i].message);
    }
    for (size_t i = 0; i < graph.column_count; i++)
        note_sentence(trial, graph.columns[i].name);
    for (size_t i = 0; i < READ_WARNINGS; i++)
        note_sentence(trial, graph.warnings[i]);
    read_result_free(&graph);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, load_table);
    return 0;
}
