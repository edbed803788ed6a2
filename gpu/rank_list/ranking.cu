/* One node of every 32 is a splitter, at a hashed place, so that whatever the layout the walks
 * between splitters are short. A thread walks from its splitter, and from each head among its 32
 * nodes, to the next splitter. The splitters then form lists 32 times shorter, which are ranked
 * the same way, and each node adds its splitter's rank to its own distance from it.
 *
 * A write to a random place costs the card twice what a read does. So the walk of a large input
 * does not write a node's result in place: it appends it to a log for that node's region, and a
 * second pass places one region at a time, within the L2 cache. */
#include "gpu/rank_list/ranking.cuh"

#include "gpu/slice.cuh"

enum {
    GROUP = 32, /* Nodes for each splitter, and for each word of a bitmap. */
    JUMPING_THREADS = 1024,
    REGION_BITS = 14,
    DISTANCE_BITS = 32 - REGION_BITS,
    GROUPS_PER_LAUNCH = 1 << 23,
};

template <class Rank> static __device__ Rank unreached()
{
    Rank rank;
    memset(&rank, 0xff, sizeof rank);
    return rank;
}

template <class Rank> static __device__ bool is_unreached(Rank rank)
{
    uint64_t bits = UINT64_MAX;
    memcpy(&bits, &rank, sizeof rank);
    return bits == UINT64_MAX;
}

struct link_totals {
    uint64_t links, marked;
    uint32_t lowest_fault[FAULT_CYCLE + 1];
};

/* Marks the nodes that have a predecessor. EXACT also finds one with two, and is slower. */
template <bool EXACT>
static __global__ void mark_successors(const uint32_t *successors, uint32_t count, uint32_t *marks,
                                       struct link_totals *totals)
{
    uint64_t links = 0;
    for (uint64_t node = thread_index(); node < count; node += gridDim.x * blockDim.x) {
        uint32_t next = __ldcs(successors + node), bit = 1U << next % GROUP;
        links += next < count;
        if (next < count && !EXACT)
            atomicOr(&marks[next / GROUP], bit);
        else if (next < count && atomicOr(&marks[next / GROUP], bit) & bit)
            atomicMin(&totals->lowest_fault[FAULT_TWO_PREDECESSORS], next);
        else if (next >= count && next != NO_NODE)
            atomicMin(&totals->lowest_fault[FAULT_OUT_OF_RANGE], (uint32_t)node);
    }
    warp_add(&totals->links, links);
}

static __global__ void count_marks(const uint32_t *marks, uint32_t words,
                                   struct link_totals *totals)
{
    uint64_t marked = 0;
    for (uint64_t i = thread_index(); i < words; i += gridDim.x * blockDim.x)
        marked += __popc(marks[i]);
    warp_add(&totals->marked, marked);
}

template <class Rank>
static __global__ void find_unreached(lists<Rank> input, struct link_totals *totals)
{
    uint32_t lowest = NO_NODE;
#pragma unroll 4
    for (uint64_t node = thread_index(); node < input.count; node += gridDim.x * blockDim.x)
        lowest = smaller(lowest, is_unreached(input.ranks[node]) ? (uint32_t)node : NO_NODE);
    if (lowest != NO_NODE)
        atomicMin(&totals->lowest_fault[FAULT_CYCLE], lowest);
}

/* Wyllie's pointer jumping, towards the heads. A node on a cycle never runs out of predecessors. */
template <class Rank>
static __global__ void __launch_bounds__(JUMPING_THREADS) jump_pointers(lists<Rank> input)
{
    __shared__ uint32_t before[JUMPING_THREADS];
    __shared__ Rank sums[JUMPING_THREADS];
    uint32_t node = threadIdx.x, next = node < input.count ? input.successors[node] : NO_NODE;
    before[node] = NO_NODE;
    sums[node] = input.starts && node < input.count ? input.starts[node] : 0;
    __syncthreads();
    if (next != NO_NODE) {
        before[next] = node;
        sums[next] = input.weights ? input.weights[node] : 1;
    }
    __syncthreads();
    for (uint32_t reach = 1; reach < input.count; reach *= 2) {
        uint32_t far = before[node], farther = far != NO_NODE ? before[far] : NO_NODE;
        Rank sum = far != NO_NODE ? sums[far] + sums[node] : sums[node];
        __syncthreads();
        before[node] = farther;
        sums[node] = sum;
        __syncthreads();
    }
    if (node < input.count)
        input.ranks[node] = before[node] == NO_NODE ? sums[node] : unreached<Rank>();
}

template <class Rank> struct level {
    lists<Rank> input;
    uint32_t groups, seed;
    const uint32_t *marks;

    /* The splitters' lists. */
    uint32_t *successors;
    Rank *weights, *starts, *ranks;

    /* Without a log, each node's splitter; NO_NODE where its rank is final already. */
    uint32_t *owners;
    /* A splitter above a place in the region and a distance. One from a head has its rank there. */
    uint64_t *log;
    uint32_t *log_lengths;
};

template <class Rank>
static __device__ uint32_t splitter_of(const level<Rank> &level, uint32_t group)
{
    uint32_t hash = (group ^ level.seed) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return smaller(group * GROUP + (hash >> 27), level.input.count - 1);
}

/* In an orderly layout a warp's walks are in few regions, and those in each share an atomic. */
static __device__ uint32_t append_to(uint32_t *lengths, uint32_t region)
{
    uint32_t peers = __match_any_sync(__activemask(), region), first = 0;
    uint32_t earlier = __popc(peers & ((1U << warp_lane()) - 1));
    if (earlier == 0)
        first = atomicAdd(&lengths[region], (uint32_t)__popc(peers));
    return (peers & (peers - 1) ? __shfl_sync(peers, first, __ffs((int)peers) - 1) : first) +
           earlier;
}

template <bool LOGGED, class Rank>
static __device__ void record_node(const level<Rank> &level, uint32_t node, uint32_t owner,
                                   Rank sum)
{
    if (LOGGED && (uint32_t)sum >> DISTANCE_BITS == 0) {
        uint32_t region = node >> REGION_BITS;
        uint32_t place = (region << REGION_BITS) + append_to(level.log_lengths, region);
        level.log[place] = (uint64_t)owner << 32 | node << DISTANCE_BITS | (uint32_t)sum;
    } else if (LOGGED) { /* As likely as 2^18 nodes in a row without a splitter. */
        level.log_lengths[divide_up(level.input.count, 1 << REGION_BITS)] = 1;
    } else {
        level.owners[node] = owner;
        level.input.ranks[node] = sum;
    }
}

/* One loop serves all of a thread's walks, so that the lanes of a warp do not wait for each other's
 * to end. No node has two predecessors, so a walk can only close a cycle at its own splitter. */
template <bool LOGGED, class Rank>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    walk_sublists(const __grid_constant__ level<Rank> level, uint32_t first_group,
                  uint32_t end_group)
{
    const lists<Rank> &input = level.input;
    uint32_t group = first_group + (uint32_t)thread_index(), stride = gridDim.x * blockDim.x;
    uint32_t heads = 0, node = NO_NODE, owner = NO_NODE;
    Rank sum = 0;
    for (group -= stride;;) {
        if (node == NO_NODE && heads) {
            node = group * GROUP + __ffs((int)heads) - 1;
            heads &= heads - 1;
            owner = NO_NODE;
            sum = input.starts ? input.starts[node] : 0;
        } else if (node == NO_NODE) {
            if ((group += stride) >= end_group)
                return;
            node = splitter_of(level, owner = group);
            sum = 0;
            heads = ~level.marks[group] &
                    WHOLE_WARP >> (GROUP - smaller<uint32_t>(input.count - group * GROUP, GROUP));
            if (heads >> node % GROUP & 1)
                level.starts[group] = input.starts ? input.starts[node] : 0;
            heads &= ~(1U << node % GROUP);
        }
        uint32_t next = __ldg(input.successors + node);
        record_node<LOGGED>(level, node, owner, sum);
        sum += input.weights ? input.weights[node] : 1;
        node = next;
        if (next != NO_NODE && next != splitter_of(level, next / GROUP))
            continue;
        if (owner != NO_NODE) {
            level.successors[owner] = next == NO_NODE ? NO_NODE : next / GROUP;
            level.weights[owner] = sum;
        } else if (next != NO_NODE) {
            level.starts[next / GROUP] = sum;
        }
        node = NO_NODE;
    }
}

template <class Rank>
static __device__ Rank final_rank(const level<Rank> &level, uint32_t owner, Rank distance)
{
    Rank base = owner == NO_NODE ? 0 : level.ranks[owner];
    return is_unreached(base) ? base : base + distance;
}

template <class Rank> static __global__ void add_offsets(const __grid_constant__ level<Rank> level)
{
    uint64_t node = thread_index();
    if (node < level.input.count && !is_unreached(level.input.ranks[node]))
        level.input.ranks[node] = final_rank(level, level.owners[node], level.input.ranks[node]);
}

/* A block for each region, which it puts together in shared memory. */
template <class Rank>
static __global__ void __launch_bounds__(JUMPING_THREADS)
    replay_log(const __grid_constant__ level<Rank> level)
{
    Rank *ranks = dynamic_shared<Rank>();
    uint32_t first = blockIdx.x << REGION_BITS, length = level.log_lengths[blockIdx.x];
    uint32_t nodes = smaller(level.input.count - first, 1U << REGION_BITS);
    for (uint32_t i = threadIdx.x; length < nodes && i < nodes; i += blockDim.x)
        ranks[i] = unreached<Rank>();
    __syncthreads();
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < length; i += blockDim.x) {
        uint64_t entry = __ldcs(level.log + first + i);
        ranks[(uint32_t)entry >> DISTANCE_BITS] =
            final_rank(level, (uint32_t)(entry >> 32), (Rank)(entry & ((1U << DISTANCE_BITS) - 1)));
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < nodes; i += blockDim.x)
        level.input.ranks[first + i] = ranks[i];
}

template <bool LOGGED, class Rank>
static void walk(struct gpu_stream *stream, const level<Rank> &level)
{
    for (uint64_t first = 0; first < level.groups && !stream->failed; first += GROUPS_PER_LAUNCH) {
        uint32_t end = (uint32_t)smaller<uint64_t>(first + GROUPS_PER_LAUNCH, level.groups);
        if (first)
            stream_wait(stream);
        launch(stream, walk_sublists<LOGGED, Rank>,
               resident_blocks(stream, walk_sublists<LOGGED, Rank>, BLOCK_THREADS,
                               (uint32_t)divide_up(end - first, BLOCK_THREADS)),
               BLOCK_THREADS, level, (uint32_t)first, end);
    }
}

/* False if a distance did not fit its entry. */
template <class Rank>
static bool walk_into_log(struct gpu_stream *stream, level<Rank> *level, struct arrays *scratch)
{
    uint32_t regions = (uint32_t)divide_up(level->input.count, 1 << REGION_BITS);
    level->log = arrays_add<uint64_t>(stream, scratch, level->input.count);
    level->log_lengths = arrays_add_zeroed<uint32_t>(stream, scratch, regions + 1);
    walk<true>(stream, *level);
    if (stream->failed || !stream_read(stream, level->log_lengths + regions))
        return true;
    arrays_remove(stream, scratch, level->log);
    level->log = NULL;
    return false;
}

/* The input is lists and cycles. A node on a cycle is left unreached. `marks` may be NULL. */
template <class Rank>
static void rank_level(struct gpu_stream *stream, lists<Rank> input, const uint32_t *marks,
                       uint32_t seed, struct link_totals *totals)
{
    if (input.count <= stream->tuning->jumping_nodes) {
        launch(stream, jump_pointers<Rank>, input.count > 0,
               (uint32_t)divide_up(input.count, WARP_THREADS) * WARP_THREADS, input);
        return;
    }
    struct arrays scratch = {};
    uint32_t groups = (uint32_t)divide_up(input.count, GROUP);
    if (!marks) {
        uint32_t *made = arrays_add_zeroed<uint32_t>(stream, &scratch, groups);
        launch_strided(stream, mark_successors<false>, input.count, input.successors, input.count,
                       made, totals);
        marks = made;
    }
    level<Rank> level = {input, groups, seed, marks};
    level.successors = arrays_add<uint32_t>(stream, &scratch, groups);
    level.weights = arrays_add<Rank>(stream, &scratch, groups);
    level.starts = arrays_add<Rank>(stream, &scratch, groups);
    level.ranks = arrays_add<Rank>(stream, &scratch, groups);
    bool is_plain = sizeof(Rank) == sizeof(uint32_t) && !input.weights && !input.starts;
    if (!is_plain || input.count < stream->tuning->logged_nodes ||
        !walk_into_log(stream, &level, &scratch)) {
        level.owners = arrays_add<uint32_t>(stream, &scratch, input.count);
        stream_fill(stream, input.ranks, 0xff, input.count * sizeof(Rank));
        walk<false>(stream, level);
    }
    rank_level<Rank>(stream, {level.successors, groups, level.weights, level.starts, level.ranks},
                     NULL, seed * 0x2c1b3c6dU + 1, totals);
    if (level.log)
        launch_shared(stream, replay_log<Rank>, divide_up(input.count, 1 << REGION_BITS),
                      JUMPING_THREADS, sizeof(Rank) << REGION_BITS, level);
    else
        launch_each(stream, add_offsets<Rank>, input.count, level);
    arrays_free(stream, &scratch);
}

static struct shape_fault first_fault(const struct link_totals &totals)
{
    for (int kind = FAULT_OUT_OF_RANGE; kind <= FAULT_CYCLE; kind++)
        if (totals.lowest_fault[kind] != NO_NODE)
            return {(enum fault_kind)kind, totals.lowest_fault[kind]};
    return {};
}

template <class Rank> struct list_report rank_lists(struct gpu_stream *stream, lists<Rank> input)
{
    struct arrays scratch = {};
    uint32_t groups = (uint32_t)divide_up(input.count, GROUP);
    uint32_t *marks = arrays_add_zeroed<uint32_t>(stream, &scratch, groups);
    struct link_totals *totals = arrays_add_zeroed<struct link_totals>(stream, &scratch, 1);
    if (totals)
        stream_fill(stream, totals->lowest_fault, 0xff, sizeof totals->lowest_fault);
    launch_strided(stream, mark_successors<false>, input.count, input.successors, input.count,
                   marks, totals);
    launch_strided(stream, count_marks, groups, marks, groups, totals);
    struct link_totals found = stream_read(stream, totals);
    uint32_t heads = input.count - (uint32_t)found.links;
    if (found.marked < found.links) {
        stream_zero(stream, marks, groups * sizeof *marks);
        launch_strided(stream, mark_successors<true>, input.count, input.successors, input.count,
                       marks, totals);
    } else if (!stream->failed && first_fault(found).kind == FAULT_NONE) {
        /* A fresh seed means that no input can be made to miss the splitters. Real sums are rounded
         * where the splitters fall, so theirs is fixed, and their ranks repeat exactly. */
        uint32_t seed = (Rank)0.5 > 0 ? 1 : (uint32_t)(uint64_t)(now_ms() * 1e6);
        rank_level(stream, input, marks, seed, totals);
        launch_strided(stream, find_unreached<Rank>, input.count, input, totals);
    }
    found = stream_read(stream, totals);
    arrays_free(stream, &scratch);
    return {heads, stream->failed ? shape_fault{} : first_fault(found)};
}

template struct list_report rank_lists(struct gpu_stream *, lists<uint32_t>);
template struct list_report rank_lists(struct gpu_stream *, lists<uint64_t>);
template struct list_report rank_lists(struct gpu_stream *, lists<double>);

uint64_t ranking_bytes(uint64_t nodes, size_t rank_bytes)
{
    uint64_t bytes =
        nodes * (rank_bytes == sizeof(uint32_t) ? sizeof(uint64_t) : sizeof(uint32_t)) +
        (nodes >> REGION_BITS) * sizeof(uint32_t) + ARRAYS_SLACK_BYTES;
    do { /* Each splitter has marks, a successor, an owner and three ranks. */
        nodes = divide_up(nodes, GROUP);
        bytes += nodes * (3 * sizeof(uint32_t) + 3 * rank_bytes) + ARRAYS_SLACK_BYTES;
    } while (nodes > 1);
    return bytes;
}
