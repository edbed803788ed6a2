#include "gpu/pagerank/team.cuh"

#include "gpu/copies.cuh"
#include "gpu/exchange.cuh"
#include "gpu/fingerprint.cuh"
#include "gpu/pagerank/table.cuh"

/* A row reads its offsets, degree and score, and writes a score and a contribution. */
enum { ARCS_PER_ROW = 4 };

/* The first of [low, high) that is not `is_before`, or else `high`. */
template <class IsBefore>
static __device__ uint64_t first_not(uint64_t low, uint64_t high, IsBefore is_before)
{
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (is_before(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static __global__ void cut_rows(const __grid_constant__ struct pull_csr pull, uint32_t ranks,
                                uint64_t *starts)
{
    uint64_t rank = thread_index();
    if (rank > ranks)
        return;
    auto cost_before = [&](uint64_t row) { return pull.offsets[row] + ARCS_PER_ROW * row; };
    uint64_t cost = cost_before(pull.vertices) * rank / ranks;
    starts[rank] =
        first_not(0, pull.vertices, [&](uint64_t row) { return cost_before(row) < cost; });
}

/* A thread for each tile, whose pieces are in the order of their rows. */
static __global__ void find_own_pieces(const __grid_constant__ struct pull_csr pull, uint32_t first,
                                       uint32_t end, struct own_rows *own)
{
    uint32_t tile = threadIdx.x;
    auto first_piece = [&](uint32_t row) {
        return first_not(pull.tile_starts[tile], pull.tile_starts[tile + 1],
                         [&](uint64_t i) { return pull.pieces[i].sum < pull.piece_starts[row]; });
    };
    own->first_piece[tile] = first_piece(first);
    own->end_piece[tile] = first_piece(end);
    if (tile == 0) {
        own->first = first;
        own->end = end;
    }
}

static struct own_rows all_rows(const struct pull_csr *pull)
{
    struct own_rows own = {0, pull->vertices};
    for (int tile = 0; tile <= MAX_SOURCE_TILES; tile++) {
        own.first_piece[tile] = pull->tile_starts[tile];
        own.end_piece[tile] = pull->tile_starts[tile + 1];
    }
    return own;
}

struct own_rows team_join(struct gpu_stream *stream, struct row_team *team,
                          struct partition partition, const struct pull_csr *pull)
{
    if (partition.ranks == 0)
        return all_rows(pull);
    uint64_t cuts = (uint64_t)partition.ranks + 1;
    *team = {partition, host_zeroed<uint64_t>(stream, cuts), host_zeroed<uint64_t>(stream, cuts),
             host_zeroed<struct block_sums>(stream, partition.ranks)};
    if (!team->row_starts || !team->sum_starts || !team->sums)
        return {};
    for (uint64_t rank = 0; rank < cuts; rank++)
        team->sum_starts[rank] = rank * sizeof *team->sums;

    struct arrays scratch = {};
    uint64_t *starts = arrays_add<uint64_t>(stream, &scratch, cuts);
    struct own_rows *found = arrays_add<struct own_rows>(stream, &scratch, 1);
    launch_each(stream, cut_rows, cuts, *pull, partition.ranks, starts);
    stream_download(stream, team->row_starts, starts, cuts * sizeof *starts);
    launch(stream, find_own_pieces, 1, MAX_SOURCE_TILES + 1, *pull,
           (uint32_t)team->row_starts[partition.rank],
           (uint32_t)team->row_starts[partition.rank + 1], found);
    struct own_rows own = stream_read(stream, found);
    arrays_free(stream, &scratch);
    return own;
}

uint64_t team_bytes(struct partition partition)
{
    return partition.ranks
               ? (partition.ranks + UINT64_C(1)) * sizeof(uint64_t) + sizeof(struct own_rows)
               : 0;
}

/* The cuts follow from the offsets. Ranks need not agree on how each sums its own rows. */
uint64_t team_fingerprint(struct gpu_stream *stream, const struct row_team *team,
                          const struct iteration *it)
{
    uint64_t print =
        fingerprint_add_all(fingerprint_start("gpu pagerank"),
                            {team->partition.ranks, it->is_double, stream->tuning->exchange_bytes});
    return fingerprint_add_numbering(stream, print, it->pull.vertices, it->pull.vertex_at,
                                     it->pull.offsets);
}

struct iteration_state team_exchange(struct gpu_stream *stream, const struct row_team *team,
                                     const struct iteration *it)
{
    struct peers *peers = stream->base.peers;
    struct iteration_state own = stream_read(stream, it->state);
    team->sums[team->partition.rank] = {own.lost, own.residual};
    if (!stream->failed && !peers->gather(peers, team->sums, team->sum_starts, stream->err))
        stream_fail(stream);
    exchange_gather(stream, team->partition, it->scores, score_bytes(it->is_double),
                    team->row_starts);

    struct iteration_state whole = {0, 0, own.iterations};
    for (uint32_t rank = 0; rank < team->partition.ranks; rank++) {
        whole.lost += team->sums[rank].lost;
        whole.residual += team->sums[rank].residual;
    }
    whole.has_converged = whole.residual < it->tolerance;
    iteration_adopt(stream, it, whole);
    return whole;
}

void team_free(struct row_team *team)
{
    free(team->row_starts);
    free(team->sum_starts);
    free(team->sums);
}
