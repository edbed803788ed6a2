#include "tests/unit/engine/keys.h"

#include "tests/unit/suite.h"

#include <math.h>
#include <string.h>

enum { KEYS_PER_SWAP = 200, REPEATS = 150, KEYS_PER_OUTLIER = 500 };

const char *key_shape_name(enum key_shape shape)
{
    static const char *const names[KEY_SHAPES] = {
        "uniform",
        "random bits",
        "all equal",
        "two values",
        "Zipf",
        "sorted",
        "reversed",
        "reversed with repeats",
        "nearly sorted",
        "nearly sorted with repeats",
        "sorted with a displaced block",
        "nearly sorted with special values",
        "clusters with outliers",
        "special values",
        "zeros",
    };
    return names[shape];
}

static void put_bits(const struct sort_job *job, uint32_t index, uint64_t bits)
{
    if (number_bytes(job->type) == sizeof(uint64_t))
        ((uint64_t *)job->keys)[index] = bits;
    else
        ((uint32_t *)job->keys)[index] = bits;
}

static uint64_t top_bit(enum number_type type)
{
    return UINT64_C(1) << (8 * number_bytes(type) - 1);
}

/* A key that rises with `level`, which must fit the signed integer of the key's width. */
static uint64_t bits_of_level(enum number_type type, int64_t level)
{
    if (type == NUMBER_FLOAT32) {
        float value = (float)level / 8;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    uint64_t bits = level;
    if (type == NUMBER_FLOAT64) {
        double value = (double)level / 8;
        memcpy(&bits, &value, sizeof bits);
    }
    return type == NUMBER_UINT32 || type == NUMBER_UINT64 ? bits + top_bit(type) : bits;
}

/* As integers, these include both ends of the signed and the unsigned range. */
static uint64_t special_bits(enum number_type type, uint64_t *state)
{
    bool wide = number_bytes(type) == sizeof(uint64_t);
    uint64_t infinity = wide ? UINT64_C(0x7ff) << 52 : UINT64_C(0xff) << 23;
    uint64_t quiet_nan = infinity | infinity >> 1;
    const uint64_t magnitudes[] = {0,
                                   1,
                                   infinity - 1,
                                   infinity,
                                   infinity + 1,
                                   quiet_nan,
                                   top_bit(type) - 2,
                                   top_bit(type) - 1};
    uint64_t sign = random_below(state, 2) * top_bit(type);
    return sign | magnitudes[random_below(state, sizeof magnitudes / sizeof *magnitudes)];
}

static uint64_t bits_in_order(const struct sort_job *job, uint32_t place, uint32_t repeats)
{
    int64_t step = number_bytes(job->type) == sizeof(uint64_t) ? 1000000007 : 7;
    int64_t level = ((int64_t)(place / repeats) - job->count / repeats / 2) * step;
    return bits_of_level(job->type, job->descending ? -level : level);
}

/* Moves a fiftieth of the places from near the end to near the start. */
static uint32_t displaced(uint32_t index, uint32_t count)
{
    uint32_t length = count / 50, to = count / 7, from = count - count / 5 - length;
    if (index < to || index >= from + length)
        return index;
    return index < to + length ? from + (index - to) : index - length;
}

static uint64_t draw_bits(const struct sort_job *job, enum key_shape shape, uint32_t index,
                          uint64_t *state)
{
    enum number_type type = job->type;
    uint64_t random = random_next(state);
    switch (shape) {
    case KEYS_UNIFORM:
        return bits_of_level(type, (int64_t)random >> (64 - 8 * number_bytes(type)));
    case KEYS_EQUAL:
        return bits_of_level(type, -42);
    case KEYS_TWO_VALUES:
        return bits_of_level(type, random >> 63 ? -5 : 1000000);
    case KEYS_ZIPF:
        return bits_of_level(type, (int64_t)exp2(20 * (double)(random >> 11) * 0x1p-53));
    case KEYS_SORTED:
    case KEYS_NEARLY_SORTED:
        return bits_in_order(job, index, 1);
    case KEYS_REVERSED:
        return bits_in_order(job, job->count - 1 - index, 1);
    case KEYS_REVERSED_REPEATS:
        return bits_in_order(job, job->count - 1 - index, 3);
    case KEYS_NEARLY_SORTED_REPEATS:
        return bits_in_order(job, index, REPEATS);
    case KEYS_DISPLACED_BLOCK:
        return bits_in_order(job, displaced(index, job->count), 2);
    case KEYS_NEARLY_SORTED_SPECIALS:
        return random_below(state, KEYS_PER_SWAP) ? bits_in_order(job, index, REPEATS)
                                                  : special_bits(type, state);
    case KEYS_CLUSTERS:
        if (random_below(state, KEYS_PER_OUTLIER) == 0)
            return random;
        return bits_of_level(type, (int64_t)random_below(state, 3) * 900000 - 700000) +
               random_below(state, 300);
    case KEYS_SPECIALS:
        return special_bits(type, state);
    case KEYS_ZEROS:
        return (random >> 63) * top_bit(type);
    default:
        return random;
    }
}

void keys_fill(const struct sort_job *job, enum key_shape shape, uint64_t seed)
{
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = 0; i < job->count; i++)
        put_bits(job, i, draw_bits(job, shape, i, &state));
    if (shape != KEYS_NEARLY_SORTED && shape != KEYS_NEARLY_SORTED_REPEATS)
        return;
    for (uint32_t done = 0; done < job->count; done += KEYS_PER_SWAP) {
        uint32_t a = random_below(&state, job->count), b = random_below(&state, job->count);
        uint64_t bits = key_bits_at(job->keys, job->type, a);
        put_bits(job, a, key_bits_at(job->keys, job->type, b));
        put_bits(job, b, bits);
    }
}
