#include "tests/unit/engine/open/open.h"

#include "gpu/gpu.h"
#include "tests/unit/suite.h"

/* The checked build is the one that runs on the emulator. A card also gets the large graphs. */
#ifdef __SANITIZE_ADDRESS__
#define EMULATED true
#define PASS_ARCS "3000"
#else
#define EMULATED false
#define PASS_ARCS "30000"
#endif

/* Between them, these send graphs of a few hundred edges down every path. */
static const char *const tunings[] = {
    "",

    /* Every part of a packed list, several tiles, tasks and passes, and slices cut short. */
    "heavy_degree=4,head_limit=20,table_limit=6,tail_limit=3,tile_bytes=512,task_chunks=256,"
    "merge_steps=4,two_phase_edges=0,slice_us=300,bitmap_warps=1,"
    /* No hub rows, every list streamed, matrices for all roots, and wedges in windows and parts. */
    "hub_row_bytes=0,short_list=0,span_steps=2,small_clique_list=2,frame_words=0,warp_wedges=6,"
    "wedge_counters=16,task_wedges=200,small_level=0,"
    /* Cliques are walked, unless they are large. */
    "pivot_size=10,pivot_percent=0,"
    /* A search with memory to spare follows a second plan, and lanes share a group's lists. */
    "patience_us=0,group_lane_items=2,"
    /* Decompositions are planned as for a large graph, and their tables leave shared memory. */
    "list_price_percent=300000,near_table_bytes=2,borrows_kernels=0,"
    /* Deep recursion in lists, with a log, and pieces for all but the shortest lists. */
    "jumping_nodes=2,logged_nodes=0,long_arcs=6,piece_arcs=4,near_offer_bytes=64,"
    /* Ranks exchange a table or their scores in several windows. */
    "exchange_bytes=1000,"
    /* Scans and selections come in pieces. */
    "cub_items=" PASS_ARCS ","
    /* Updates never fold, and a warp writes less than an entry for each stream. */
    "heap_percent=10000000,rewrite_items=20,"
    /* Indexes are inherited, but soon given up. */
    "carried_min_edges=0,carried_percent=8,carried_lookups=20,"
    "pass_arcs=" PASS_ARCS,

    /* Light vertices in cells, and dense parts of more than one chunk. */
    "heavy_degree=24,head_limit=200,cell_vertices=16,cell_min_edges=0,lane_chunks=1,bitmap_warps=2,"
    /* Totals come from a dense core, and from light lists in words. */
    "core_min_edges=0,step_chunks=1,square_edges=1,words_min_edges=0,"
    /* Short and long lists side by side, and stacks that are saved from shared memory. */
    "slice_us=500,short_list=6,small_clique_list=7,warp_wedges=40,wedge_counters=64,"
    /* Most cliques are counted by pivoting, with few candidates in registers. */
    "pivot_size=8,pivot_least_steps=0,pivot_percent=1000,narrow_candidates=5,pivot_round_cycles=0,"
    /* One block grows some levels of a search, and hands over at others. */
    "small_level=12,"
    /* One that takes a second slice may start again. */
    "patience_us=1,"
    /* Our sort builds the graphs, with several rounds for a few thousand keys. */
    "own_sort_keys=0,leaf_keys=512,sort_fanout=5,long_arcs=30,piece_arcs=40,"
    "staged_arcs=300,piece_tasks=0,"
    /* Inherited indexes serve for long. */
    "carried_min_edges=0,carried_percent=1000,carried_lookups=100000,"
    /* Small graphs use the heap for a few batches, and then fold. */
    "heap_percent=1500",
};

bool test_engine_is_slow(void)
{
    return EMULATED;
}

int test_engine_variants(void)
{
    return sizeof tunings / sizeof *tunings;
}

struct engine *open_test_engine(int variant, uint64_t budget)
{
    struct error err;
    struct engine *engine = gpu_engine_open(budget, tunings[variant], &err);
    ck_assert_msg(engine, "%s", err.message);
    return engine;
}
