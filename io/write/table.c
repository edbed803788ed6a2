#include "io/write/table.h"

#include "graph/id_lookup.h"
#include "runtime/arithmetic.h"

bool column_is_text(const struct table *table, const struct column *column)
{
    return column->coding == CODING_LABELS || column->coding == CODING_TEXTS ||
           (column->coding == CODING_COUNTS && table->has_wide_counts) ||
           (column->coding == CODING_IDS && ids_longest_name(table->ids));
}

size_t column_longest_text(const struct table *table, const struct column *column)
{
    return column->coding == CODING_IDS
               ? larger(ids_longest_name(table->ids), INTEGER_TEXT_BYTES - 1)
               : larger(table->longest_label, 1);
}

void column_decode(const struct table *table, const struct chunk *chunk, size_t column,
                   struct row_range range, struct id *out)
{
    const uint32_t *codes = codes_from(chunk, column, range.first);
    if (table->columns[column].coding == CODING_IDS) {
        ids_get_many(table->ids, codes, range.count, out);
        return;
    }
    for (uint64_t i = 0; i < range.count; i++)
        if (table->columns[column].coding != CODING_LABELS)
            out[i] = table->cells[codes[i]];
        else
            out[i] = text_as_name(vector_is_null(chunk->columns[column], range.first + i)
                                      ? ""
                                      : labels_text(table->labels, codes[i]));
}

void column_decode_integers(const struct table *table, const struct chunk *chunk, size_t column,
                            struct row_range range, char *out, size_t stride)
{
    const uint32_t *codes = codes_from(chunk, column, range.first);
    if (table->columns[column].coding == CODING_IDS) {
        ids_get_integers(table->ids, codes, range.count, out, stride);
        return;
    }
    for (uint64_t i = 0; i < range.count; i++)
        memcpy(out + i * stride, &table->cells[codes[i]].integer, sizeof(int64_t));
}
