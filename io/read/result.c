#include "io/read/result.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

size_t skipped_rows_kept(const struct skipped_rows *skipped)
{
    return smaller(skipped->count, SKIPPED_ROWS_KEPT);
}

void skipped_rows_add(struct skipped_rows *skipped, const struct error *row)
{
    size_t at = skipped_rows_kept(skipped);
    for (; at > 0 && skipped->first[at - 1].line > row->line; at--)
        if (at < SKIPPED_ROWS_KEPT)
            skipped->first[at] = skipped->first[at - 1];
    if (at < SKIPPED_ROWS_KEPT)
        skipped->first[at] = *row;
    skipped->count++;
}

void skipped_rows_merge(struct skipped_rows *into, const struct skipped_rows *from)
{
    size_t kept = skipped_rows_kept(from);
    for (size_t i = 0; i < kept; i++)
        skipped_rows_add(into, &from->first[i]);
    into->count += from->count - kept;
}

const char *skipped_row_reason(const struct error *row)
{
    return strchr(row->message, ':') + strlen(": ");
}

void warn_of_skipped_rows(uint64_t edges, struct read_result *result)
{
    uint64_t skipped = result->skipped.count;
    if (skipped > edges)
        snprintf(result->warnings[WARNING_MOST_SKIPPED], sizeof *result->warnings,
                 "%" PRIu64 " of the %" PRIu64 " rows were skipped; check separator, columns and "
                 "encoding",
                 skipped, skipped + edges);
}

void edge_blocks_free(struct edge_list *edges)
{
    for (size_t i = 0; i < edges->block_count; i++) {
        counted_free(edges->blocks[i].edges);
        counted_free(edges->blocks[i].upper);
        counted_free(edges->blocks[i].weights);
    }
    counted_free(edges->blocks);
    *edges = (struct edge_list){0};
}

void read_result_free(struct read_result *result)
{
    edge_blocks_free(&result->edges);
    counted_free(result->rows.runs);
    counted_free(result->rows.ids);
    overlay_free(result->rows.by_edge);
    ids_free(result->ids);
    property_free(result->labels);
    property_free(result->weights);
    *result = (struct read_result){0};
}
