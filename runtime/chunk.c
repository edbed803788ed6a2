#include "runtime/chunk.h"

#include "runtime/counted.h"

static uint64_t in_whole_words(uint64_t bits)
{
    return (bits + 63) / 64 * sizeof(uint64_t);
}

/* Returns the bytes of all vectors, and points them into the chunk's memory if it has any. */
static uint64_t lay_out(struct chunk *chunk, const struct column *columns, size_t width)
{
    uint8_t *memory = chunk->memory;
    uint64_t bytes = 0;
    for (size_t i = 0; i < width; i++) {
        enum number_type type = columns ? columns[i].type : NUMBER_UINT32;
        uint64_t values = in_whole_words(chunk->capacity * number_bytes(type) * 8);
        uint64_t validity = columns && columns[i].is_nullable ? in_whole_words(chunk->capacity) : 0;
        if (memory)
            chunk->columns[i] =
                (struct vector){memory + bytes, validity ? memory + bytes + values : NULL};
        bytes += values + validity;
    }
    return bytes;
}

bool chunk_open(struct chunk *chunk, const struct column *columns, size_t width, uint64_t capacity,
                struct budget *budget, struct error *err)
{
    chunk->capacity = capacity;
    uint64_t bytes = lay_out(chunk, columns, width);
    if (!budget_check(budget, bytes + COUNTED_OVERHEAD, "the table", err) ||
        !(chunk->memory = counted_alloc(budget, bytes, err)))
        return false;
    lay_out(chunk, columns, width);
    return true;
}

void chunk_close(struct chunk *chunk)
{
    counted_free(chunk->memory);
}
