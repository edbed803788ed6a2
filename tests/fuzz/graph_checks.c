#include "tests/fuzz/graph_checks.h"

#include "runtime/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A few bytes can declare two billion vertices, so beyond this many only a sample is checked. */
enum { MOST_CHECKED_IDS = 1024 };

static void require_text(const char *text, size_t length)
{
    REQUIRE(length > 0 && length <= MAX_ID_TEXT_BYTES);
    REQUIRE(utf8_valid(text, length) && !memchr(text, '\0', length));
}

static bool precedes(struct id one, struct id other)
{
    if (!one.name || !other.name)
        return !one.name && (other.name || one.integer < other.integer);
    int order = memcmp(one.name, other.name, one.length < other.length ? one.length : other.length);
    return order < 0 || (order == 0 && one.length < other.length);
}

static void check_id(struct trial *trial, const struct ids *ids, uint32_t vertex)
{
    struct id id = ids_get(ids, vertex);
    uint32_t found;
    REQUIRE(ids_find(ids, id, &found) && found == vertex);
    REQUIRE(vertex == 0 || !ids_are_in_order(ids) || precedes(ids_get(ids, vertex - 1), id));
    if (id.name) {
        require_text(id.name, id.length);
        REQUIRE(id.length <= ids_longest_name(ids));
        trial_note(trial, id.name, id.length);
    } else {
        trial_note(trial, &id.integer, sizeof id.integer);
    }
}

void check_ids(struct trial *trial, const struct ids *ids)
{
    uint32_t count = ids_count(ids), stride = 1 + count / MOST_CHECKED_IDS;
    REQUIRE(count <= MAX_VERTICES);
    for (uint32_t back = 0; back < count; back += stride)
        check_id(trial, ids, count - 1 - back);
}

void check_labels(struct trial *trial, const struct labels *labels, uint32_t vertices)
{
    if (!labels)
        return;
    REQUIRE(labels->count > 0);
    uint32_t *sizes = calloc(labels->count, sizeof *sizes);
    REQUIRE(sizes);
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t label = labels->of_vertex[vertex];
        if (label != NO_LABEL) {
            REQUIRE(label < labels->count);
            sizes[label]++;
        }
    }
    for (uint32_t label = 0; label < labels->count; label++) {
        const char *text = labels_text(labels, label);
        require_text(text, strlen(text));
        REQUIRE(labels_find(labels, text) == label);
        REQUIRE(sizes[label] > 0 && sizes[label] == labels->sizes[label]);
        trial_note(trial, text, strlen(text));
    }
    trial_note(trial, labels->of_vertex, vertices * sizeof *labels->of_vertex);
    free(sizes);
}

void check_weights(struct trial *trial, const struct property *weights)
{
    if (!weights)
        return;
    long double total = 0;
    for (uint64_t i = 0; i < weights->length; i++) {
        REQUIRE(weights_of(weights)[i] >= 0);
        total += weights_of(weights)[i];
    }
    REQUIRE(isfinite((double)total));
    trial_note(trial, weights_of(weights), weights->length * sizeof *weights_of(weights));
}

void check_edges(struct trial *trial, const struct edge_list *edges)
{
    uint64_t count = 0;
    for (size_t b = 0; b < edges->block_count; b++) {
        for (size_t i = 0; i < edges->blocks[b].count; i++, count++) {
            struct edge edge = edges->blocks[b].edges[i];
            REQUIRE(edge.source < edges->vertices && edge.target < edges->vertices);
            trial_note(trial, &edge, sizeof edge);
        }
    }
    REQUIRE(count == edges->count);
}

static int compare_keys(const void *one, const void *other)
{
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

/* Without loops and repeats. */
static uint64_t count_simple_edges(const struct edge_list *edges)
{
    uint64_t *keys = calloc(edges->count + 1, sizeof *keys), count = 0, distinct = 0;
    REQUIRE(keys);
    for (size_t b = 0; b < edges->block_count; b++) {
        for (size_t i = 0; i < edges->blocks[b].count; i++) {
            uint64_t from = edges->blocks[b].edges[i].source, to = edges->blocks[b].edges[i].target;
            if (from != to)
                keys[count++] = edges->directed || from < to ? from << 32 | to : to << 32 | from;
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint64_t i = 0; i < count; i++)
        distinct += i == 0 || keys[i] != keys[i - 1];
    free(keys);
    return distinct;
}

void check_graph(struct trial *trial, const struct read_result *graph)
{
    REQUIRE(ids_count(graph->ids) == graph->edges.vertices && ids_are_in_order(graph->ids));
    REQUIRE(!graph->weights || graph->weights->length == count_simple_edges(&graph->edges));
    REQUIRE(utf8_valid(graph->separator, strlen(graph->separator)));
    check_ids(trial, graph->ids);
    check_edges(trial, &graph->edges);
    check_labels(trial, labels_of(graph->labels), graph->edges.vertices);
    check_weights(trial, graph->weights);
}
