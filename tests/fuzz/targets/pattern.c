/* A pattern's text, and the plan for it. The switches describe the job:
 *
 *     i  induced     l  a listing     s  no formula     nN  vertices to pin, as a mask
 *     vN  the graph's vertices     eN  its edges
 *     d  a decomposition too, if the pattern is small     o  for the first vertex's orbit */
#include "query/pattern.h"
#include "query/decompose/counted.h"
#include "query/mask.h"
#include "query/plan.h"
#include "tests/fuzz/decomposition_checks.h"
#include "tests/fuzz/pattern_checks.h"
#include "tests/fuzz/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DECOMPOSED_VERTICES = 7 };

static void write_word(FILE *out, const char *word)
{
    fputc('"', out);
    for (; *word; word++)
        fprintf(out, *word == '"' ? "%c\"" : "%c", *word);
    fputc('"', out);
}

static void write_link(FILE *out, const struct named_pattern *pattern, int from, int to)
{
    write_word(out, pattern->names[from]);
    fputs(mask_has(pattern->shape.arcs[from], to) ? "->" : "-", out);
    write_word(out, pattern->names[to]);
    fputc(',', out);
}

static struct bytes as_text(const struct named_pattern *pattern)
{
    const struct pattern *shape = &pattern->shape;
    struct bytes text;
    FILE *out = open_memstream(&text.at, &text.length);
    REQUIRE(out);
    for (int vertex = 0; vertex < shape->vertices; vertex++) {
        write_word(out, pattern->names[vertex]);
        if (pattern->labels[vertex]) {
            fputc(':', out);
            write_word(out, pattern->labels[vertex]);
        }
        fputc('\n', out);
    }
    for (int from = 0; from < shape->vertices; from++)
        for (uint64_t ends = shape->arcs[from] | (shape->joined[from] & mask_below(from)); ends;)
            write_link(out, pattern, from, mask_take(&ends));
    fclose(out);
    return text;
}

static bool same_word(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static void check_round_trip(const struct named_pattern *pattern)
{
    struct bytes text = as_text(pattern);
    struct named_pattern again;
    struct error err;
    if (pattern_parse(&again, text.at, &err)) {
        REQUIRE(again.shape.vertices == pattern->shape.vertices);
        for (int vertex = 0; vertex < again.shape.vertices; vertex++)
            REQUIRE(again.shape.joined[vertex] == pattern->shape.joined[vertex] &&
                    again.shape.arcs[vertex] == pattern->shape.arcs[vertex] &&
                    same_word(again.names[vertex], pattern->names[vertex]) &&
                    same_word(again.labels[vertex], pattern->labels[vertex]));
    } else {
        REQUIRE(text.length > MAX_PATTERN_TEXT_BYTES);
    }
    pattern_free(&again);
    free(text.at);
}

/* The step must ask of the earlier levels just what the pattern asks of `vertex`. */
static void check_step(const struct match_search *search, const struct match_step *step, int levels,
                       const struct pattern *pattern, int vertex)
{
    uint64_t joined = 0, arc_from = 0, arc_to = 0, earlier = mask_below(levels);
    for (int level = 0; level < levels; level++) {
        int other = search->vertex_at[level];
        joined |= (uint64_t)mask_has(pattern->joined[vertex], other) << level;
        arc_from |= (uint64_t)mask_has(pattern->arcs[other], vertex) << level;
        arc_to |= (uint64_t)mask_has(pattern->arcs[vertex], other) << level;
    }
    REQUIRE(step->joined == joined && step->arc_from == arc_from && step->arc_to == arc_to);
    REQUIRE(step->apart == (pattern->induced ? earlier & ~joined : 0));
    REQUIRE(mask_within(step->no_arc_from | step->no_arc_to, joined));
    REQUIRE(mask_within(step->below | step->distinct, earlier));
    REQUIRE(step->label == pattern->labels[vertex] && step->pin == pattern->pins[vertex]);
    REQUIRE(step->min_degree <= (uint32_t)mask_size(pattern->joined[vertex]));
    REQUIRE(step->reuse >= -1 && step->reuse < levels);
}

static void check_search(const struct match_search *search, const struct plan_request *request)
{
    const struct pattern *pattern = request->pattern;
    const struct match_tail *tail = &search->tail;
    uint64_t mapped = 0;
    for (int level = 0; level < search->levels; level++)
        mapped |= mask_of(search->vertex_at[level]);
    REQUIRE(search->levels == pattern->vertices && mapped == mask_below(pattern->vertices));
    REQUIRE(search->visited + (int)(tail->chosen[0] + tail->chosen[1]) == search->levels);
    REQUIRE(request->listing == (search->visited == search->levels));
    for (int level = 0; level < search->visited; level++)
        check_step(search, &search->steps[level], level, pattern, search->vertex_at[level]);
    for (int i = 0, level = search->visited; i < 2 && tail->chosen[i]; level += tail->chosen[i++])
        check_step(search, &tail->sets[i], search->visited, pattern, search->vertex_at[level]);
}

/* Returns the number of symmetries that the plan allows for. */
static struct count plan_and_check(const struct plan_request *request)
{
    struct match_plan plan;
    struct error err;
    REQUIRE(plan_match(&plan, request, &(struct control){0}, &err));
    REQUIRE(!plan.formula || !(request->listing || request->search_only));
    if (plan.formula) {
        require_sentence(formula_name(plan.formula));
        require_sentence(formula_method(plan.formula));
    }
    check_search(&plan.search, request);
    struct count one = count_of(1);
    return plan_embeddings(&plan, &one);
}

static struct pattern numbered_backwards(const struct pattern *pattern)
{
    struct pattern turned = {.vertices = pattern->vertices, .induced = pattern->induced};
    int last = pattern->vertices - 1;
    for (int vertex = 0; vertex <= last; vertex++) {
        turned.labels[last - vertex] = pattern->labels[vertex];
        turned.pins[last - vertex] = pattern->pins[vertex];
        for (uint64_t ends = pattern->joined[vertex]; ends;) {
            int end = mask_take(&ends);
            pattern_join(&turned, last - vertex, last - end, mask_has(pattern->arcs[vertex], end));
        }
    }
    return turned;
}

/* The symmetries are the pattern's own, whatever its numbering and the order that is chosen. */
static void check_plans(const struct script *script, const struct named_pattern *named)
{
    uint32_t vertices = script->number['v'] % MAX_VERTICES + 1;
    const uint32_t sizes[] = {1, vertices / 16 + 1, vertices / 2 + 1};
    struct labels labels = {.count = COUNT(sizes), .sizes = sizes};
    struct pattern pattern = named->shape;
    struct plan_request request = {.pattern = &pattern,
                                   .listing = script->has['l'],
                                   .search_only = script->has['s'],
                                   .vertices = vertices,
                                   .edges = script->number['e'],
                                   .labels = &labels};
    pattern.induced = script->has['i'];
    for (int vertex = 0; vertex < pattern.vertices; vertex++) {
        if (named->labels[vertex])
            pattern.labels[vertex] = (unsigned char)*named->labels[vertex] % labels.count;
        if (mask_has(script->number['n'], vertex))
            pattern.pins[vertex] = (uint32_t)vertex % vertices;
        request.directed |= pattern.arcs[vertex] != 0;
    }
    struct count symmetries = plan_and_check(&request);
    if (script->has['d'] && pattern.vertices <= MOST_DECOMPOSED_VERTICES)
        check_decomposition(&pattern, script->has['o'] ? 0 : NO_SUCH_VERTEX);
    pattern = numbered_backwards(&pattern);
    request.listing = !request.listing;
    struct count again = plan_and_check(&request);
    REQUIRE(memcmp(&symmetries, &again, sizeof again) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct script script;
    script_read(&script, data, size);
    struct named_pattern pattern;
    struct error err = {0};
    if (pattern_parse(&pattern, script.parts[0].at, &err)) {
        check_pattern(&pattern);
        check_round_trip(&pattern);
        check_plans(&script, &pattern);
        pattern_free(&pattern);
    } else {
        require_explained(&err);
        REQUIRE(pattern.shape.vertices == 0 && !pattern.names[0]);
    }
    script_free(&script);
    return 0;
}
