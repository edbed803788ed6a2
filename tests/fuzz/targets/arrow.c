/* Arrow IPC. The first part is the data, read as edges unless a switch says otherwise:
 *
 *     l  As labels.     D  As a distribution.     n  As an array of numbers.
 *     P  A stream's first message is padded, so that its file is large enough to be read in parts.
 */
#include "io/read/values.h"
#include "tests/fuzz/load.h"

#include <stdlib.h>
#include <string.h>

enum { PREFIX_BYTES = 8, PADDING_BYTES = 64 << 10, KNOWN_VERTICES = 100 };

static struct bytes padded(struct bytes data, size_t padding)
{
    uint32_t length = UINT32_MAX;
    if (data.length >= PREFIX_BYTES)
        memcpy(&length, data.at + sizeof length, sizeof length);
    size_t end = PREFIX_BYTES + (size_t)length;
    if (end > data.length) {
        end = data.length;
        padding = 0;
    }
    struct bytes file = {calloc(data.length + padding + 1, 1), data.length + padding};
    REQUIRE(file.at);
    memcpy(file.at, data.at, end);
    memcpy(file.at + end + padding, data.at + end, data.length - end);
    length += padding;
    if (padding)
        memcpy(file.at + sizeof length, &length, sizeof length);
    return file;
}

static bool as_edges(struct trial *trial, struct bytes file)
{
    struct read_options options = load_options(trial->script);
    struct read_result graph;
    bool ok = load_graph(trial, file, &options, &graph);
    read_result_free(&graph);
    return ok;
}

static bool as_labels(struct trial *trial, struct bytes file)
{
    struct read_result graph;
    bool ok = load_graph(trial, (struct bytes){"1 2\n", strlen("1 2\n")}, &(struct read_options){0},
                         &graph);
    struct descriptor input = trial_input(trial, file);
    ok = ok && read_labels(&input, NULL, &trial->control, &graph, &trial->err);
    if (ok)
        check_graph(trial, &graph);
    read_result_free(&graph);
    return ok;
}

static bool as_distribution(struct trial *trial, struct bytes file)
{
    struct ids *ids = ids_range(0, KNOWN_VERTICES);
    struct descriptor input = trial_input(trial, file);
    struct read_distribution result;
    bool ok = read_distribution(&input, ids, "start", &trial->budget, &trial->control, &result,
                                &trial->err);
    const struct distribution *shares = &result.distribution;
    if (ok) {
        REQUIRE(shares->count > 0 && shares->vertices[shares->count - 1] < KNOWN_VERTICES);
        trial_note(trial, shares->probabilities, shares->count * sizeof *shares->probabilities);
    }
    read_distribution_free(&result);
    ids_free(ids);
    return ok;
}

static bool as_numbers(struct trial *trial, struct bytes file)
{
    struct descriptor input = trial_input(trial, file);
    struct number_array array;
    bool ok = read_numbers(&input, (struct number_options){NULL}, &trial->budget, &trial->control,
                           &array, &trial->err);
    if (array.count > 0)
        trial_note(trial, array.items, array.count * number_bytes(array.type));
    numbers_free(&array);
    return ok;
}

static bool read_arrow(struct trial *trial)
{
    const bool *has = trial->script->has;
    struct bytes file = padded(trial->script->parts[0], has['P'] ? PADDING_BYTES : 0);
    bool ok = has['l']   ? as_labels(trial, file)
              : has['D'] ? as_distribution(trial, file)
              : has['n'] ? as_numbers(trial, file)
                         : as_edges(trial, file);
    free(file.at);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, read_arrow);
    return 0;
}
