/* What the parts of graph.export share. */
#pragma once

#include "io/write/table.h"
#include "server/catalog/version.h"
#include "server/methods/export/edge_rows.h"

enum export_format {
    EXPORT_EDGELIST,
    EXPORT_CSV,
    EXPORT_MTX,
    EXPORT_NPY,
    EXPORT_ARROW,
    EXPORT_TSV,
    EXPORT_JSONL,
    EXPORT_JSON,
};

static const char *const export_formats[] = {"edgelist", "csv",   "mtx",  "npy", "arrow",
                                             "tsv",      "jsonl", "json", NULL};

/* Counts of vertices. */
struct losses {
    uint64_t isolated_vertices, names, labels;
};

struct export_state {
    enum export_format format;
    bool has_output, per_vertex;
    const struct version *version;
    struct graph_image *image; /* From the engine, until `edges` are made of it. */
    struct id_places places;
    const struct labels *labels; /* Either may be NULL. */
    const double *weights;
    struct edge_rows edges;
    struct losses lost;
};

static inline bool export_loads_back(const struct export_state *export)
{
    return export->format < EXPORT_JSONL && !(export->per_vertex && export->format == EXPORT_NPY);
}

/* For CSV, TSV or an edge list. graph.load refuses a file with nothing in it. */
static inline bool export_has_header(const struct export_state *export)
{
    return export->format != EXPORT_EDGELIST || export->per_vertex || !export->version->edges;
}

static inline struct id export_id_at(const struct export_state *export, uint32_t place)
{
    return ids_get(export->version->annotations.ids, id_vertex_at(export->places, place));
}

static inline uint32_t export_label_at(const struct export_state *export, uint32_t place)
{
    return export->labels ? export->labels->of_vertex[id_vertex_at(export->places, place)]
                          : NO_LABEL;
}

static inline uint64_t export_total_rows(const struct export_state *export)
{
    return export->per_vertex ? export->version->vertices : export->version->edges;
}
