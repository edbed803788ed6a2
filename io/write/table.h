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
    const struct id *cells;      /* For CODING_TEXTS and CODING_COUNTS. */
    size_t longest_label;        /* Or name among the cells, in bytes. */
    bool has_wide_counts;
    const char *heading; /* May be NULL. In a text output, it replaces the names of the columns. */

    /* If set, the columns are plain arrays of numbers: a reply has each under its name here, and
     * .npy keeps their types. Other outputs number their rows, under `position_column`. */
    const char *const *arrays;
    const char *position_column;

    /* Either `held` has all the rows that are wanted, or fill() puts those that `chunk` names into
     * its vectors, on several threads at once. Under a null id lies some vertex, which .npy takes.
     */
    const struct chunk *held;
    void (*fill)(void *source, struct chunk *chunk);
    void *source;
};

static inline struct id text_as_name(const char *text)
{
    return (struct id){.name = text, .length = strlen(text)};
}

/* Vertices and labels are never numbered by their rows, so their vectors have values. */
static inline const uint32_t *codes_from(const struct chunk *chunk, size_t column, uint64_t index)
{
    return (const uint32_t *)chunk->columns[column].values + index;
}

/* Whether it holds labels or texts, or ids or counts of which any is a name. */
bool column_is_text(const struct table *table, const struct column *column);

/* Bounds the bytes of a cell of such a column. */
size_t column_longest_text(const struct table *table, const struct column *column);

/* The values of a coded column; a null label is an empty name. Here and in the writers, a
 * range counts from the chunk's first row. */
void column_decode(const struct table *table, const struct chunk *chunk, size_t column,
                   struct row_range range, struct id *out);

/* The same for a coded column that is not text, as int64_t that lie `stride` bytes apart. */
void column_decode_integers(const struct table *table, const struct chunk *chunk, size_t column,
                            struct row_range range, char *out, size_t stride);

/* So many cells stay in the first cache, and are enough for their fetches to overlap. */
enum { DECODED_CELLS = 512 };
