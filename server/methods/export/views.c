#include "server/methods/export/views.h"

#include "server/output/delivery.h"

#include <inttypes.h>
#include <stdio.h>

enum { MATRIX_HEADING_BYTES = 128, ROWS_AHEAD = 64 };

static const struct table_column vertex_columns[] = {{"vertex", COLUMN_VERTEX},
                                                     {"label", COLUMN_LABEL}};
static const struct table_column edge_columns[] = {
    {"source", COLUMN_VERTEX}, {"target", COLUMN_VERTEX}, {"weight", COLUMN_REAL}};
static const struct table_column entry_columns[] = {
    {"row", COLUMN_COUNT}, {"column", COLUMN_COUNT}, {"value", COLUMN_REAL}};

/* A table's source is constant, but reading an edge moves a cursor. */
struct view {
    struct export_state *export;
};

static void get_vertex(const void *source, uint64_t row, union cell *cells)
{
    const struct export_state *export = ((const struct view *)source)->export;
    uint32_t place = (uint32_t)(export->range.first + row);
    cells[0].vertex = id_vertex_at(export->places, place);
    cells[1].label = export_label_at(export, place);
}

static struct edge get_places(struct export_state *export, uint64_t row, union cell *weight)
{
    if (export->version->weighted)
        weight->real = edge_rows_weight(&export->edges, export->range.first + row);
    return edge_rows_get(&export->edges, export->range.first + row);
}

/* Targets' ids lie all over memory. Fetched together, they wait for it at the same time. */
static void fetch_ids_ahead(const struct export_state *export, uint64_t row)
{
    struct edge_rows ahead = export->edges; /* With a cursor of its own. */
    for (uint64_t next = row; next < row + ROWS_AHEAD && next < export->version->edges; next++)
        __builtin_prefetch(export_id_at(export, edge_rows_get(&ahead, next).target).name);
}

static void get_edge(const void *source, uint64_t row, union cell *cells)
{
    struct export_state *export = ((const struct view *)source)->export;
    if (row % ROWS_AHEAD == 0)
        fetch_ids_ahead(export, export->range.first + row);
    struct edge edge = get_places(export, row, &cells[2]);
    cells[0].vertex = id_vertex_at(export->places, edge.source);
    cells[1].vertex = id_vertex_at(export->places, edge.target);
}

/* A symmetric matrix is stored by its lower triangle. */
static void get_entry(const void *source, uint64_t row, union cell *cells)
{
    struct export_state *export = ((const struct view *)source)->export;
    struct edge edge = get_places(export, row, &cells[2]);
    bool directed = export->version->directed;
    cells[0].count = 1 + (directed ? edge.source : edge.target);
    cells[1].count = 1 + (directed ? edge.target : edge.source);
}

static size_t longest_label(const struct labels *labels)
{
    size_t longest = 0;
    for (uint32_t label = 0; labels && label < labels->count; label++) {
        size_t length = strlen(labels_text(labels, label));
        longest = length > longest ? length : longest;
    }
    return longest;
}

static enum table_format table_format_of(const struct export_state *export)
{
    const struct version *version = export->version;
    if (export->format == EXPORT_EDGELIST)
        return FORMAT_TSV;
    if (export->format == EXPORT_MTX)
        return FORMAT_BLANKS;
    bool is_integer_pairs =
        !export->per_vertex && !version->weighted && !ids_longest_name(version->annotations.ids);
    return export->format == EXPORT_NPY && is_integer_pairs
               ? FORMAT_NPY_MATRIX
               : format_named(export_formats[export->format]);
}

bool views_write(struct job *job, struct export_state *export)
{
    const struct version *version = export->version;
    bool per_vertex = export->per_vertex;
    struct view view = {export};
    struct table table = {
        .columns = per_vertex ? vertex_columns : edge_columns,
        .column_count = !per_vertex && version->weighted ? 3 : 2,
        .ids = version->annotations.ids,
        .longest_label = per_vertex ? longest_label(labels_of(version->annotations.labels)) : 0,
        .rows = export->range.count,
        .get_row = per_vertex ? get_vertex : get_edge,
        .source = &view,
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
        written.get_row = get_entry;
    } else if (export->format == EXPORT_EDGELIST && !export_has_header(export)) {
        written.heading = "";
    }
    return delivery_write_as(job, &table, export_total_rows(export), table_format_of(export),
                             &written);
}
