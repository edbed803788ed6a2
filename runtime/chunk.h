/* Consecutive rows of a table, as typed columns in Arrow's layout. */
#pragma once

#include "runtime/budget.h"
#include "runtime/column.h"

enum { MAX_COLUMNS = 80 };

/* One column's part of a chunk. */
struct vector {
    void *values;      /* NULL where each value is the number of its row. */
    uint8_t *validity; /* A bit for each row, which is 0 for a null. NULL if there are none. */
};

struct chunk {
    uint64_t first, count; /* Its rows, numbered as in the table. */
    uint64_t capacity;
    struct vector columns[MAX_COLUMNS];
    void *memory; /* What chunk_open() took. */
};

/* Gives a zeroed chunk room for `capacity` rows of these columns, or of vertices if `columns` is
 * NULL. The vectors follow one another in memory, so those of one size lie equally far apart. */
bool chunk_open(struct chunk *chunk, const struct column *columns, size_t width, uint64_t capacity,
                struct budget *budget, struct error *err);
/* Accepts one that was never opened. */
void chunk_close(struct chunk *chunk);

static inline bool vector_is_null(struct vector vector, uint64_t index)
{
    return vector.validity && !(vector.validity[index / 8] >> index % 8 & 1);
}

static inline void vector_set_null(struct vector vector, uint64_t index, bool is_null)
{
    uint8_t bit = (uint8_t)(1U << index % 8), *byte = &vector.validity[index / 8];
    *byte = is_null ? *byte & ~bit : *byte | bit;
}

/* A number of any type, widened to the member for its kind. */
union number {
    int64_t integer;
    uint64_t natural;
    double real;
};

static inline union number number_at(enum number_type type, const void *values, uint64_t index)
{
    union number number;
    if (type == NUMBER_UINT32)
        number.natural = ((const uint32_t *)values)[index];
    else if (type == NUMBER_INT32)
        number.integer = ((const int32_t *)values)[index];
    else if (type == NUMBER_FLOAT32)
        number.real = ((const float *)values)[index];
    else if (type == NUMBER_FLOAT64)
        number.real = ((const double *)values)[index];
    else
        number.natural = ((const uint64_t *)values)[index];
    return number;
}

static inline union number chunk_number(const struct chunk *chunk, size_t column,
                                        enum number_type type, uint64_t index)
{
    if (chunk->columns[column].values)
        return number_at(type, chunk->columns[column].values, index);
    union number row;
    row.natural = chunk->first + index;
    return row;
}
