/* A set of vertices as a strictly rising list. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct span {
    const uint32_t *ids;
    uint32_t length;
};

/* Where two sets meet: the k-th common id has index in_a[k] in one and in_b[k] in the other. */
struct matches {
    uint32_t *in_a, *in_b;
};

/* How many ids are less than `id`. The steps do not branch, as their outcome is a coin toss. */
static inline uint32_t span_count_below(struct span span, uint32_t id)
{
    if (span.length == 0)
        return 0;
    const uint32_t *low = span.ids;
    for (uint32_t length = span.length; length > 1; length -= length / 2)
        low = low[length / 2] < id ? low + length / 2 : low;
    return (uint32_t)(low - span.ids) + (*low < id);
}

static inline bool span_contains(struct span span, uint32_t id)
{
    uint32_t index = span_count_below(span, id);
    return index < span.length && span.ids[index] == id;
}

static inline struct span span_skip(struct span span, uint32_t count)
{
    return (struct span){span.ids + count, span.length - count};
}

/* The ids from `id` on. */
static inline struct span span_from(struct span span, uint32_t id)
{
    return span.length && span.ids[0] < id ? span_skip(span, span_count_below(span, id)) : span;
}

static inline struct span span_below(struct span span, uint32_t id)
{
    if (span.length && span.ids[span.length - 1] >= id)
        span.length = span_count_below(span, id);
    return span;
}
