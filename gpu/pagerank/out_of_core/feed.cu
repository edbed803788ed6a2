#include "gpu/pagerank/out_of_core/feed.cuh"

#include "gpu/copies.cuh"

enum {
    /* Two slots then leave most of the room to blocks that stay. */
    SLOTS_IN_ROOM = 8,
    /* With less, an iteration would be nearly all launches, and the job is refused. */
    LEAST_SLOT_BYTES = 16 << 10,
    /* A block's last offset, and what aligns the next block. */
    BLOCK_EXTRA_BYTES = 2 * sizeof(uint64_t),
};

struct block_limit feed_costs(bool is_weighted)
{
    return {0, sizeof(uint64_t), sizeof(uint32_t) + (is_weighted ? sizeof(double) : 0)};
}

static uint64_t round_down_to_word(uint64_t bytes)
{
    return bytes - bytes % sizeof(uint64_t);
}

static uint64_t bytes_of(struct row_block block, struct block_limit costs)
{
    return round_down_to_word(block.rows * costs.per_row + block.arcs * costs.per_arc +
                              BLOCK_EXTRA_BYTES - 1);
}

uint64_t feed_slot_bytes(const struct tuning *tuning, const struct graph_image *image,
                         bool is_weighted, uint64_t room)
{
    uint64_t all = bytes_of({0, image->vertices, 0, image->arcs}, feed_costs(is_weighted));
    uint64_t wanted = smaller(room / SLOTS_IN_ROOM, all + BLOCK_EXTRA_BYTES);
    return round_down_to_word(
        smaller(larger<uint64_t>(wanted, LEAST_SLOT_BYTES), tuning->stream_block_bytes));
}

uint64_t feed_bytes(const struct tuning *tuning, const struct graph_image *image, bool is_weighted,
                    uint64_t room)
{
    uint64_t slots = 2 * feed_slot_bytes(tuning, image, is_weighted, room);
    uint64_t all = bytes_of({0, image->vertices, 0, image->arcs}, feed_costs(is_weighted));
    /* The room of the slots is ample for the few bytes that each block adds. */
    return larger(smaller(all + slots, room), slots);
}

static void make_ready(struct gpu_stream *stream, struct feed *feed, struct row_block extent)
{
    bool stays = feed->position < feed->kept_bytes;
    uint64_t place = stays ? feed->position : feed->kept_bytes + feed->free_slot * feed->slot_bytes;
    uint64_t weighed = feed->from.probabilities ? extent.arcs : 0;
    uint64_t *offsets = (uint64_t *)(feed->memory + place);
    double *probabilities = (double *)(offsets + extent.rows + 1);
    uint32_t *sources = (uint32_t *)(probabilities + weighed);
    feed->block = {extent, offsets, feed->from.probabilities ? probabilities : NULL, sources};
    if (stays && feed->has_gone_round)
        return;
    const struct graph_image *image = feed->from.in_arcs;
    struct copy_range ranges[] = {
        {offsets, image->offsets + extent.first_row, (extent.rows + 1) * sizeof *offsets},
        {sources, image->neighbours + extent.first_arc, extent.arcs * sizeof *sources},
        {probabilities, weighed ? feed->from.probabilities + extent.first_arc : NULL,
         weighed * sizeof *probabilities}};
    staged_upload(stream, ranges, 3);
    feed->free_slot ^= !stays;
}

static struct row_block first_block(const struct feed *feed)
{
    return block_at_row(feed->from.in_arcs, feed->first_row, feed->end_row, feed->limit);
}

/* Decides which blocks stay, and returns the bytes for those and the slots. */
static uint64_t divide_room(struct feed *feed, uint64_t room)
{
    uint64_t all = 0, slots = 2 * feed->slot_bytes;
    for (struct row_block block = first_block(feed); block.rows && all <= room;
         block = block_after(feed->from.in_arcs, block, feed->end_row, feed->limit))
        if ((all += bytes_of(block, feed->limit)) + slots <= room)
            feed->kept_bytes = all;
    return all <= room ? feed->kept_bytes = all : feed->kept_bytes + slots;
}

struct feed feed_open(struct gpu_stream *stream, struct out_of_core_pull from, uint32_t first_row,
                      uint32_t end_row, uint64_t room, struct arrays *arrays)
{
    bool is_weighted = from.probabilities != NULL;
    struct feed feed = {from, first_row, end_row, feed_costs(is_weighted)};
    feed.slot_bytes = feed_slot_bytes(stream->tuning, from.in_arcs, is_weighted, room);
    feed.limit.total = feed.slot_bytes - BLOCK_EXTRA_BYTES;
    uint64_t bytes =
        divide_room(&feed, feed_bytes(stream->tuning, from.in_arcs, is_weighted, room));
    feed.memory = arrays_add<char>(stream, arrays, bytes);
    if (stream_wait(stream) && first_row < end_row)
        make_ready(stream, &feed, first_block(&feed));
    return feed;
}

bool feed_advance(struct gpu_stream *stream, struct feed *feed)
{
    if (feed->first_row == feed->end_row)
        return true;
    struct row_block done = feed->block.extent;
    struct row_block next = block_after(feed->from.in_arcs, done, feed->end_row, feed->limit);
    bool starts_again = next.rows == 0;
    feed->position = starts_again ? 0 : feed->position + bytes_of(done, feed->limit);
    feed->has_gone_round |= starts_again;
    make_ready(stream, feed, starts_again ? first_block(feed) : next);
    stream_wait(stream);
    return starts_again;
}
