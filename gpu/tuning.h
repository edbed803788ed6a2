/* The thresholds of the GPU engine. They change speed, never answers. Tests shrink them so that
 * small graphs reach every kernel, and benchmarks sweep them. The defaults are in tuning.c. */
#pragma once

#include "runtime/error.h"

struct tuning {
    uint64_t slice_us;
    uint64_t pass_arcs;
    uint64_t cub_items;
    uint64_t exchange_bytes;
    uint64_t heavy_degree;
    uint64_t cell_vertices;
    uint64_t cell_min_edges;
    uint64_t two_phase_edges;
    uint64_t merge_steps;
    uint64_t head_limit;
    uint64_t table_limit;
    uint64_t tail_limit;
    uint64_t tile_bytes;
    uint64_t task_chunks;
    uint64_t lane_chunks;
    uint64_t bitmap_warps;
    uint64_t core_min_edges;
    uint64_t step_chunks;
    uint64_t square_edges;
    uint64_t words_min_edges;

    uint64_t strip_edges;
    uint64_t block_parts;
    uint64_t middle_bytes;
    uint64_t unit_visits;
    uint64_t marked_visits;
    uint64_t block_times;

    uint64_t hub_row_bytes;
    uint64_t level_nodes;
    uint64_t short_list;
    uint64_t span_steps;
    uint64_t small_clique_list;
    uint64_t frame_words;
    uint64_t cut_bands;
    uint64_t warp_wedges;
    uint64_t wedge_counters;
    uint64_t task_wedges;

    uint64_t leaf_keys;
    uint64_t sort_fanout;
    uint64_t own_sort_keys;
    uint64_t jumping_nodes;
    uint64_t logged_nodes;
    uint64_t long_arcs;
    uint64_t piece_arcs;
    uint64_t source_tiles;
    uint64_t near_offer_bytes;
    uint64_t staged_arcs;
    uint64_t piece_tasks;
    uint64_t stream_block_bytes;
    uint64_t stream_piece_arcs;

    uint64_t heap_percent;
    uint64_t rewrite_items;
    uint64_t failing_allocations;
};

/* The defaults, changed by `text`: NULL or "name=value,name=value". */
bool tuning_parse(struct tuning *tuning, const char *text, struct error *err);
/* The same, but from the present values. */
bool tuning_change(struct tuning *tuning, const char *text, struct error *err);
