/* A plain account of a graph's ids, labels and weights, to hold versions against. Ids and labels
 * come from fixed lists, and go by their index there, which is also their order. */
#pragma once

#include "io/read/batch.h"
#include "tests/unit/read/load.h"

enum { MODEL_IDS = 96, MODEL_LABELS = 12, MODEL_ROWS = 48, MODEL_NONE = -1 };

struct model {
    bool directed, weighted;
    uint32_t vertices;
    int id_of_vertex[MODEL_IDS], vertex_of_id[MODEL_IDS], label_of_id[MODEL_IDS];
    int weights[MODEL_IDS][MODEL_IDS]; /* By vertex, the lower first if it is undirected. */
};

struct model_rows {
    int count;
    struct {
        int first, second, weight;
    } rows[MODEL_ROWS];
};

struct model_batch {
    struct model_rows deletes, inserts, labels;
};

/* A model and the version that should agree with it. */
struct modelled {
    struct model model;
    struct annotations version;
};

/* Without vertices. Memory is counted in the load's budget. */
void modelled_begin(struct modelled *graph, bool directed, bool weighted, struct load *load);

/* Up to `rows` of each kind, with ids among the first `reach` of a fixed shuffle. */
struct model_batch model_batch_random(const struct model *model, int rows, int reach,
                                      uint64_t *random);
void model_batch_read(const struct model_batch *rows, const struct model *model, struct load *load,
                      struct batch_inputs *batch);

void model_apply(struct model *model, const struct model_batch *rows);
/* The edges of a resolved batch. `old_vertices` is the count before it. */
void model_expect_edges(const struct model *model, uint32_t old_vertices,
                        const struct model_batch *rows, const struct batch_inputs *batch);

/* Reads and resolves the batch, and expects that to succeed. `next` may not be `graph`. */
void modelled_update(const struct modelled *graph, const struct model_batch *rows,
                     struct load *load, struct modelled *next);

/* Makes the places and flat arrays. */
bool annotations_flatten(const struct annotations *version, struct budget *budget,
                         struct control *control, struct error *err);
/* Flattens the version and names the first thing that differs, or gives NULL. Any thread. */
const char *modelled_fault(const struct modelled *graph, struct budget *budget);
void modelled_expect(const struct modelled *graph, struct budget *budget);
