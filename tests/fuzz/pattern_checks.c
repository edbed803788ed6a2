#include "tests/fuzz/pattern_checks.h"

#include "query/mask.h"
#include "runtime/utf8.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static bool is_word(const char *text)
{
    return *text && utf8_valid(text, strlen(text));
}

void check_pattern(const struct named_pattern *pattern)
{
    const struct pattern *shape = &pattern->shape;
    REQUIRE(shape->vertices >= 1 && shape->vertices <= MAX_PATTERN_VERTICES);
    for (int vertex = 0; vertex < shape->vertices; vertex++) {
        REQUIRE(is_word(pattern->names[vertex]));
        REQUIRE(!pattern->labels[vertex] || is_word(pattern->labels[vertex]));
        REQUIRE(shape->labels[vertex] == NO_LABEL && shape->pins[vertex] == NO_PIN);
        REQUIRE(mask_within(shape->joined[vertex], mask_below(shape->vertices) & ~mask_of(vertex)));
        REQUIRE(mask_within(shape->arcs[vertex], shape->joined[vertex]));
        for (int other = 0; other < vertex; other++) {
            REQUIRE(strcmp(pattern->names[vertex], pattern->names[other]) != 0);
            REQUIRE(mask_has(shape->joined[vertex], other) ==
                    mask_has(shape->joined[other], vertex));
        }
    }
}
