#include "gpu/graph/rows.cuh"

#include "gpu/graph/numbering.cuh"
#include "gpu/graph/upload.cuh"
#include "gpu/graph/weights.cuh"

/* Both ends of every row are sorted at once, and a sort takes fewer than 2^31 keys. */
static const uint64_t MOST_ROWS = (UINT64_C(1) << 30) - 1;

uint64_t gpu_build_rows_bytes(struct engine *engine, const struct edge_list *edges,
                              const struct row_work *work)
{
    const struct tuning *tuning = &((struct gpu_engine *)engine)->tuning;
    uint64_t rows = edges->count;
    if (rows < tuning->least_raw_rows || rows > MOST_ROWS)
        return UINT64_MAX;
    uint64_t scratch = larger(work->id_bits ? numbering_bytes(tuning, rows, work) : 0,
                              work->weighted ? merging_bytes(tuning, rows, work) : 0);
    return larger(rows * sizeof(struct edge) + scratch + ARRAYS_SLACK_BYTES,
                  gpu_build_bytes(engine, edges));
}

struct graph *gpu_build_rows(struct stream *base, const struct edge_list *edges,
                             struct row_work *work, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct arrays scratch = {};
    struct edge *rows = arrays_add<struct edge>(stream, &scratch, edges->count);
    upload_edges(stream, rows, edges);
    struct raw_edges raw = {rows, edges->count, edges->vertices, edges->directed};
    if (work->id_bits)
        raw.vertices = number_ends(stream, rows, edges, work);
    if (work->weighted)
        merge_row_weights(stream, raw, edges, work);
    return graph_from_edges(stream, raw, &scratch);
}
