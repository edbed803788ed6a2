#include "gpu/tuning.h"

#include "runtime/tuning_value.h"

#include <string.h>

struct threshold {
    const char *name;
    size_t offset;
    uint64_t standard, min, max;
};

#define FIELD(name) #name, offsetof(struct tuning, name)

static const struct threshold thresholds[] = {
    /* How long a launch keeps taking work. Another job waits this long for the card. */
    {FIELD(slice_us), 4000, 1, 100000},
    /* Arcs sorted at once while building a graph, at 16 bytes of scratch each. */
    {FIELD(pass_arcs), 1 << 27, 2, INT32_MAX},
    /* The most in one scan or selection. CUB may count them in an int, and rounds that up. */
    {FIELD(cub_items), 1 << 30, 2, 1 << 30},
    /* What ranks exchange in one call: enough to hide its latency. All must have the same. */
    {FIELD(exchange_bytes), 16 << 20, 16, 1 << 30},
    /* From this degree on, a vertex has enough edges to pay for a bitmap. */
    {FIELD(heavy_degree), 48, 1, UINT32_MAX},
    /* Light vertices are numbered in connected cells of about this size... */
    {FIELD(cell_vertices), 1024, 1, 1 << 24},
    /* ...once the graph's lists are too large to stay in the L2 cache. */
    {FIELD(cell_min_edges), 1 << 22, 0, UINT64_MAX},
    /* Below this many edges, sorting them into bins costs more launches than it saves. */
    {FIELD(two_phase_edges), 1 << 19, 0, UINT64_MAX},
    /* The longest merge left to a single thread. */
    {FIELD(merge_steps), 64, 0, 1 << 20},
    /* Vertices below this have a bit in the bitmap, and fit 16 bits in a packed list. */
    {FIELD(head_limit), 65535, 1, 65535},
    /* The most of a list's other vertices that go in the hash table: half its slots. */
    {FIELD(table_limit), 512, 0, 512},
    /* The largest count of tail chunks that a visit can hold. */
    {FIELD(tail_limit), 4095, 1, 4095},
    /* Packed lists are worked through in tiles of this size, which stay in the L2 cache. */
    {FIELD(tile_bytes), 32 << 20, 16, UINT64_C(1) << 40},
    /* The most chunks in a block's task: enough to pay for its bitmap, and well within a slice. */
    {FIELD(task_chunks), 16384, 1, 1 << 24},
    /* A visit gets as many lanes as leave each about this many chunks. */
    {FIELD(lane_chunks), 2, 1, 1024},
    /* Warps that share one bitmap. */
    {FIELD(bitmap_warps), 4, 1, 8},
    /* A smaller graph gets no dense core, whose launch would take longer than it saves. */
    {FIELD(core_min_edges), 1 << 20, 0, UINT64_MAX},
    /* The product of two of the core's squares takes as long as streaming this many chunks. */
    {FIELD(step_chunks), 1800, 0, 1 << 20},
    /* A panel has this many edges for each square, which holds the core to 4 bytes an edge. */
    {FIELD(square_edges), 2048, 1, 1 << 16},
    /* A smaller graph's light lists are not packed in words: their merge is over too soon. */
    {FIELD(words_min_edges), 1 << 20, 0, UINT64_MAX},

    /* The most edges in a strip of an out-of-core graph. Copying one takes about a slice. */
    {FIELD(strip_edges), 1 << 25, 1, 1 << 28},
    /* The parts that its vertices are dealt into. 0 takes the number that copies the least. */
    {FIELD(block_parts), 0, 0, 64},
    /* The largest block of middle vertices. 32 bits must number its 16-bit items. */
    {FIELD(middle_bytes), UINT64_C(1) << 33, 1, UINT64_C(1) << 33},
    /* Visits in a unit of a triple of blocks. More would leave the card idle as a triple ends. */
    {FIELD(unit_visits), 512, 1, 1024},
    /* A middle vertex with this many of them has its list marked. The others' are searched. */
    {FIELD(marked_visits), 12, 1, 1025},
    /* To see where such a count spends its time: 1 prints that on standard error. */
    {FIELD(block_times), 0, 0, 1},

    /* Memory for the hubs' rows of bits, for each edge of the graph. */
    {FIELD(hub_row_bytes), 16, 0, 1024},
    /* Partial matches held at once, over all levels. It bounds the time of one launch. */
    {FIELD(level_nodes), 1 << 24, 1, 1 << 24},
    /* A thread counts this many candidates by itself. Longer lists are shared out. */
    {FIELD(short_list), 48, 0, 1024},
    /* Candidates that a lane counts before its group takes another span. */
    {FIELD(span_steps), 128, 1, 4096},
    /* Up to this length, an oriented list's cliques are counted in single words. */
    {FIELD(small_clique_list), 32, 1, 32},
    /* A warp's stack of clique candidates stays in shared memory up to this size. */
    {FIELD(frame_words), 128, 0, 128},
    /* In a shared count of cliques, so many bands for each block are handed out in strips. */
    {FIELD(cut_bands), 2, 0, 1 << 20},
    /* The most wedges that a warp counts in its own table. */
    {FIELD(warp_wedges), 384, 0, 384},
    /* Words of a block's wedge table. */
    {FIELD(wedge_counters), 8192, 8, 8192},
    /* Beyond this many, a vertex's wedges are split among blocks. */
    {FIELD(task_wedges), 1 << 19, 1, UINT64_C(1) << 40},

    /* The most keys that a block sorts in shared memory. */
    {FIELD(leaf_keys), 4096, 32, 4096},
    /* The most buckets that one round of the sort makes of a range. */
    {FIELD(sort_fanout), 512, 2, 512},
    /* From this many 64-bit keys on, our sort beats the radix sort. The indexes' keys, whose
     * hubs crowd its leaves, are an exception. */
    {FIELD(own_sort_keys), 1 << 24, 0, UINT64_MAX},
    /* Lists with up to this many nodes in all are ranked by pointer jumping, in one block. */
    {FIELD(jumping_nodes), 1024, 1, 1024},
    /* From this many nodes on, ranks overflow the L2 cache, and are written through a log. */
    {FIELD(logged_nodes), 1 << 22, 0, UINT64_MAX},
    /* A vertex with more arcs coming in has them summed in pieces, of at most the next size. */
    {FIELD(long_arcs), 512, 1, 1 << 16},
    {FIELD(piece_arcs), 512, 2, 1 << 16},
    /* Tiles of vertices whose scores those pieces read from shared memory. */
    {FIELD(source_tiles), 16, 0, 32},
    /* Shared memory for the hubs' scores. The L1 cache gets the rest, and needs some. */
    {FIELD(near_offer_bytes), 160 << 10, 8, 1 << 20},
    /* What the hubs leave of that holds up to so many scores for each warp's short lists. */
    {FIELD(staged_arcs), 768, 0, 2048},
    /* Tasks get fewer pieces until each multiprocessor has this many, so that all end together. */
    {FIELD(piece_tasks), 4, 0, 1024},
    /* The largest block of an out-of-core graph's arcs for PageRank: about a slice's time on the
       bus. */
    {FIELD(stream_block_bytes), 128 << 20, 64, 1 << 30},
    /* The most of a list in such a block that one group of lanes sums. */
    {FIELD(stream_piece_arcs), 256, 1, 1 << 16},

    /* How far beyond its flat size a graph may grow before an update folds it. */
    {FIELD(heap_percent), 45, 0, 1 << 24},
    /* Entries of changed lists that a warp writes, having searched once for the first. */
    {FIELD(rewrite_items), 1024, 1, 1 << 20},
    /* To test what a shortage does: unless this is 0, about one allocation in so many fails. */
    {FIELD(failing_allocations), 0, 0, UINT32_MAX},
};

enum { THRESHOLD_COUNT = sizeof thresholds / sizeof *thresholds };

static void set(struct tuning *tuning, const struct threshold *threshold, uint64_t value)
{
    memcpy((char *)tuning + threshold->offset, &value, sizeof value);
}

static const struct threshold *find(const char *name, size_t length)
{
    for (size_t i = 0; i < THRESHOLD_COUNT; i++)
        if (strlen(thresholds[i].name) == length && memcmp(thresholds[i].name, name, length) == 0)
            return &thresholds[i];
    return NULL;
}

bool tuning_parse(struct tuning *tuning, const char *text, struct error *err)
{
    for (size_t i = 0; i < THRESHOLD_COUNT; i++)
        set(tuning, &thresholds[i], thresholds[i].standard);
    return tuning_change(tuning, text, err);
}

bool tuning_change(struct tuning *tuning, const char *text, struct error *err)
{
    while (text && *text) {
        size_t length = strcspn(text, "=,");
        const struct threshold *threshold = find(text, length);
        if (!threshold || text[length] != '=')
            return error_set(err, ERR_INVALID_PARAMS, "%s is no tuning of the form name=value",
                             quote(text, length).text);
        uint64_t value;
        if (!tuning_value_read(text + length + 1, threshold->name, threshold->min, threshold->max,
                               &value, err))
            return false;
        set(tuning, threshold, value);
        text += strcspn(text, ",");
        text += *text == ',';
    }
    return true;
}
