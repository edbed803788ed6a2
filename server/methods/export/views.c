#include "server/methods/export/views.h"

#include "runtime/arithmetic.h"
#include "server/output/delivery.h"
#include "server/output/options.h"

#include <inttypes.h>
#include <stdio.h>

enum { MATRIX_HEADING_BYTES = 128 };

static const struct column entry_columns[] = {
    {"row", NUMBER_UINT32}, {"column", NUMBER_UINT32}, {"value", NUMBER_FLOAT64}};

static void fill_vertices(void *source, struct chunk *chunk)
{
    const struct export_state *export = source;
    uint32_t *vertices = chunk->columns[0].values, *labels = chunk->columns[1].values;
    for (uint64_t row = 0; row < chunk->count; row++) {
        vertices[row] = id_vertex_at(export->places, (uint32_t)(chunk->first + row));
        labels[row] = export_label_at(export, (uint32_t)(chunk->first + row));
        vector_set_null(chunk->columns[1], row, labels[row] == NO_LABEL);
    }
}

static void fill_places(const struct export_state *export, struct chunk *chunk,
                        size_t source_column)
{
    edge_rows_get(&export->edges, chunk->first, chunk->count, chunk->columns[source_column].values,
                  chunk->columns[!source_column].values,
                  export->version->weighted ? chunk->columns[2].values : NULL);
}

static void fill_edges(void *source, struct chunk *chunk)
{
    const struct export_state *export = source;
    fill_places(export, chunk, 0);
    for (size_t i = 0; export->places.vertex_at && i < 2; i++) {
        uint32_t *ends = chunk->columns[i].values;
        for (uint64_t row = 0; row < chunk->count; row++)
            ends[row] = export->places.vertex_at[ends[row]];
    }
}

/* A symmetric matrix is stored by its lower triangle. */
static void fill_entries(void *source, struct chunk *chunk)
{
    const struct export_state *export = source;
    fill_places(export, chunk, !export->version->directed);
    uint32_t *rows = chunk->columns[0].values, *columns = chunk->columns[1].values;
    for (uint64_t row = 0; row < chunk->count; row++) {
        rows[row]++;
        columns[row]++;
    }
}

static size_t longest_label(const struct labels *labels)
{
    size_t longest = 0;
    for (uint32_t label = 0; labels && label < labels->count; label++) {
        size_t length = strlen(labels_text(labels, label));
        longest = larger(length, longest);
    }
    return longest;
}

static enum table_format table_format_of(const struct export_state *export,
                                         const struct table *table)
{
    const struct version *version = export->version;
    if (export->format == EXPORT_EDGELIST)
        return FORMAT_EDGE_LIST;
    if (export->format == EXPORT_MTX)
        return FORMAT_BLANKS;
    bool is_integer_pairs =
        !export->per_vertex && !version->weighted && !ids_longest_name(version->annotations.ids);
    return export->format == EXPORT_NPY && is_integer_pairs
               ? FORMAT_NPY_MATRIX
               : output_format_named(export_formats[export->format], table);
}

bool views_write(struct job *job, struct export_state *export)
{
    const struct version *version = export->version;
    bool per_vertex = export->per_vertex;
    struct table table = {
        .columns = method_table(job->method, job->request->params)->columns,
        .column_count = !per_vertex && version->weighted ? 3 : 2,
        .ids = version->annotations.ids,
        .labels = export->labels,
        .longest_label = per_vertex ? longest_label(export->labels) : 0,
        .rows = export_total_rows(export),
        .fill = per_vertex ? fill_vertices : fill_edges,
        .source = export,
    };
    struct table written = table;
    char heading[MATRIX_HEADING_BYTES];
    if (export->format == EXPORT_MTX) {
        snprintf(heading, sizeof heading,
                 "%%%%MatrixMarket matrix coordinate %s %s\n%" PRIu32 " %" PRIu32 " %" PRIu64 "\n",
                 version->weighted ? "real" : "pattern",
                 version->directed ? "general" : "symmetric", version->vertices, version->vertices,
                 version->edges);
        written.heading = heading;
        written.columns = entry_columns;
        written.fill = fill_entries;
    } else if (export->format == EXPORT_EDGELIST && !export_has_header(export)) {
        written.heading = "";
    }
    return delivery_write_as(job, &table, table_format_of(export, &table), &written);
}
