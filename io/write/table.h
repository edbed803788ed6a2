/* A table on its way to a writer, apart from any format. */
#pragma once

#include "graph/ids.h"
#include "graph/labels.h"
#include "runtime/chunk.h"

#include <string.h>

struct row_range {
    uint64_t first, count;
};

struct table {
    const struct column *columns;
    size_t column_count;
    uint64_t rows;
    const struct ids *ids;       /* For CODING_IDS. */
    const struct labels *labels; /* For CODING_LABELS; NULL if all are null. */
    size_t longest_label;        /* In bytes. */
    const char *heading; /* May be NULL. In a text output, it replaces the names of the columns. */

    /* If set, the columns are plain arrays of numbers: a reply has each under its name here, and
     * .npy keeps their types. Only a text output numbers their rows, under `position_column`. */
    const char *const *arrays;
    const char *position_column;

    /* Either `held` has all the rows that are wanted, or fill() puts those that `chunk` names into
     * its vectors. .npy has no nulls, and takes the value that lies under a null id. */
    const struct chunk *held;
    void (*fill)(void *source, struct chunk *chunk);
    void *source;
};

static inline struct id text_as_name(const char *text)
{
    return (struct id){.name = text, .length = strlen(text)};
}

static inline uint32_t code_at(const struct chunk *chunk, size_t column, uint64_t index)
{
    return (uint32_t)chunk_number(chunk, column, NUMBER_UINT32, index).natural;
}

/* NULL for none. */
static inline const char *label_at(const struct table *table, const struct chunk *chunk,
                                   size_t column, uint64_t index)
{
    return vector_is_null(chunk->columns[column], index)
               ? NULL
               : labels_text(table->labels, code_at(chunk, column, index));
}
