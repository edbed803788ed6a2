/* triangle_blocks_index: the strips, and the order in which their triples are counted.
 * Triples go by middle block and then by strip. Each has a unit for every `unit_visits` edges of
 * its edge block, so the units are known without loading anything. */
#pragma once

#include "gpu/triangles/out_of_core/blocks.cuh"

struct middle_block {
    uint32_t row_part, column_part;
    uint64_t first_strip, end_strip; /* Not all strips, if that would not fit. */
    uint64_t first_unit;
};

struct schedule {
    struct index base;
    struct strips strips;
    struct middle_block *middles;
    uint64_t middle_count;
    uint64_t *units_before; /* [parts][strips + 1]: within a middle block with that row part. */
    uint64_t units, fingerprint;

    /* The largest: edge block; edge and source blocks together; middle block. */
    uint64_t most_visits, stream_bytes, middle_bytes;
};

struct triple {
    const struct middle_block *middle;
    const struct strip *strip;
    uint64_t first_unit, end_unit;
};

/* Builds it if need be. NULL if the stream has failed. */
const struct schedule *schedule_get(struct gpu_stream *stream, struct out_of_core_graph *graph);

/* What a run takes on the card. */
uint64_t schedule_run_bytes(const struct schedule *schedule);

struct triple triple_of_unit(const struct schedule *schedule, uint64_t unit);
