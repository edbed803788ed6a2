#include "tests/unit/match/world.h"

#include "query/mask.h"
#include "query/pattern.h"
#include "tests/unit/suite.h"

#include <string.h>

struct world world_random(uint64_t *random, int vertices, int percent_joined, bool directed,
                          int labels)
{
    struct world world = {.vertices = vertices, .directed = directed};
    for (int high = 0; high < vertices; high++) {
        bool labelled = labels && random_below(random, 8);
        world.labels[high] = labelled ? (uint32_t)random_below(random, labels) : NO_LABEL;
        for (int low = 0; low < high; low++) {
            if ((int)random_below(random, 100) >= percent_joined)
                continue;
            world.joined[low] |= mask_of(high);
            world.joined[high] |= mask_of(low);
            uint64_t ways = directed ? 1 + random_below(random, 3) : 0;
            world.arcs[low] |= ways & 1 ? mask_of(high) : 0;
            world.arcs[high] |= ways & 2 ? mask_of(low) : 0;
        }
    }
    return world;
}

static bool pair_holds(const struct world *world, const struct pattern *pattern, const int *map,
                       int from, int to)
{
    bool joined = mask_has(world->joined[map[from]], map[to]);
    bool arc = mask_has(world->arcs[map[from]], map[to]);
    if (!mask_has(pattern->joined[from], to))
        return !pattern->induced || !joined;
    if (mask_has(pattern->arcs[from], to))
        return arc;
    return joined && !(pattern->induced && arc && mask_has(pattern->arcs[to], from));
}

/* Beside the pattern's lower vertices. */
static bool vertex_holds(const struct world *world, const struct pattern *pattern, const int *map,
                         int vertex)
{
    uint32_t label = pattern->labels[vertex], pin = pattern->pins[vertex];
    if ((label != NO_LABEL && label != world->labels[map[vertex]]) ||
        (pin != NO_PIN && pin != (uint32_t)map[vertex]))
        return false;
    for (int other = 0; other < vertex; other++)
        if (map[other] == map[vertex] || !pair_holds(world, pattern, map, vertex, other) ||
            !pair_holds(world, pattern, map, other, vertex))
            return false;
    return true;
}

bool world_holds(const struct world *world, const struct pattern *pattern, const int *map)
{
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        if (!vertex_holds(world, pattern, map, vertex))
            return false;
    return true;
}

static uint64_t count_maps(const struct world *world, const struct pattern *pattern, int *map,
                           int vertex)
{
    if (vertex == pattern->vertices)
        return 1;
    uint64_t maps = 0;
    for (map[vertex] = 0; map[vertex] < world->vertices; map[vertex]++)
        if (vertex_holds(world, pattern, map, vertex))
            maps += count_maps(world, pattern, map, vertex + 1);
    return maps;
}

uint64_t world_embeddings(const struct world *world, const struct pattern *pattern)
{
    int map[MAX_PATTERN_VERTICES];
    return count_maps(world, pattern, map, 0);
}

static bool keeps_vertex(const struct pattern *pattern, const int *map, int vertex)
{
    int image = map[vertex];
    if (pattern->labels[vertex] != pattern->labels[image] ||
        (pattern->pins[vertex] != NO_PIN && image != vertex))
        return false;
    for (int other = 0; other < vertex; other++)
        if (map[other] == image ||
            mask_has(pattern->joined[vertex], other) !=
                mask_has(pattern->joined[image], map[other]) ||
            mask_has(pattern->arcs[vertex], other) != mask_has(pattern->arcs[image], map[other]) ||
            mask_has(pattern->arcs[other], vertex) != mask_has(pattern->arcs[map[other]], image))
            return false;
    return true;
}

static uint64_t extend_symmetries(const struct pattern *pattern, int *map, int vertex,
                                  int (*found)[MAX_PATTERN_VERTICES])
{
    if (vertex == pattern->vertices) {
        if (found)
            memcpy(*found, map, vertex * sizeof *map);
        return 1;
    }
    uint64_t count = 0;
    for (map[vertex] = 0; map[vertex] < pattern->vertices; map[vertex]++)
        if (keeps_vertex(pattern, map, vertex))
            count += extend_symmetries(pattern, map, vertex + 1, found ? found + count : NULL);
    return count;
}

uint64_t list_symmetries(const struct pattern *pattern, int (*found)[MAX_PATTERN_VERTICES])
{
    int map[MAX_PATTERN_VERTICES];
    return extend_symmetries(pattern, map, 0, found);
}

struct pattern pattern_without_edges(int vertices)
{
    struct pattern pattern = {.vertices = vertices};
    for (int vertex = 0; vertex < vertices; vertex++) {
        pattern.labels[vertex] = NO_LABEL;
        pattern.pins[vertex] = NO_PIN;
    }
    return pattern;
}

struct pattern pattern_of_pairs(int vertices, uint64_t pairs)
{
    struct pattern pattern = pattern_without_edges(vertices);
    for (int high = 1; high < vertices; high++)
        for (int low = 0; low < high; low++, pairs >>= 1)
            if (pairs & 1)
                pattern_join(&pattern, low, high, false);
    return pattern;
}

struct pattern pattern_of_text(const char *text)
{
    struct named_pattern named;
    struct error err = {0};
    bool parsed = pattern_parse(&named, text, &err);
    ck_assert_msg(parsed, "%s", err.message);
    struct pattern pattern = named.shape;
    for (int vertex = 0; vertex < pattern.vertices; vertex++)
        if (named.labels[vertex])
            pattern.labels[vertex] = named.labels[vertex][0] - '0';
    pattern_free(&named);
    return pattern;
}

struct pattern pattern_shuffled(uint64_t *random, const struct pattern *pattern)
{
    int image[MAX_PATTERN_VERTICES] = {0};
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        int other = (int)random_below(random, vertex + 1);
        image[vertex] = image[other];
        image[other] = vertex;
    }
    struct pattern shuffled = {.vertices = pattern->vertices, .induced = pattern->induced};
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        shuffled.labels[image[vertex]] = pattern->labels[vertex];
        shuffled.pins[image[vertex]] = pattern->pins[vertex];
        for (uint64_t rest = pattern->joined[vertex]; rest;) {
            int other = mask_take(&rest);
            pattern_join(&shuffled, image[vertex], image[other],
                         mask_has(pattern->arcs[vertex], other));
        }
    }
    return shuffled;
}

struct match_plan must_plan(const struct plan_request *request)
{
    struct match_plan plan;
    struct control control = {0};
    struct error err;
    ck_assert(plan_match(&plan, request, &control, &err));
    return plan;
}

uint64_t must_fit(const struct count *count)
{
    uint64_t value;
    ck_assert(count_to_uint64(count, &value));
    return value;
}

void assert_count(const struct count *count, const char *digits)
{
    char text[COUNT_DIGITS + 1];
    count_format(count, text);
    ck_assert_str_eq(text, digits);
}
