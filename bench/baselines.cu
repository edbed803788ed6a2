/* Times what gqd's ranking and sorting are held against, and prints JSON.
 *
 *     baselines sort SHAPE SCALE FILE     CUB's radix sort, without and with a payload
 *     baselines list LAYOUT SCALE FILE    Wyllie's pointer jumping, and one gather along the list
 *     baselines spmv KIND SCALE           cuSPARSE's product with a generated graph's matrix
 *
 * The first two leave their input in FILE as .npy, and give the answer a third of the way along. */
#include "bench/inputs.cuh"

#include "gpu/graph/graph.cuh"

extern "C" {
#include "gpu/gpu.h"
}

#include <cusparse.h>
#include <inttypes.h>

template <class T>
static void save_npy(const char *path, const char *type, const T *device, uint32_t count)
{
    enum { HEAD_BYTES = 128, PREAMBLE_BYTES = 10 };
    char shape[HEAD_BYTES];
    snprintf(shape, sizeof shape, "{'descr': '%s', 'fortran_order': False, 'shape': (%u,), }", type,
             count);
    T *host = (T *)malloc(count * sizeof(T));
    FILE *file = fopen(path, "wb");
    if (!host || !file)
        fail("cannot save the input");
    check(cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDeviceToHost));
    fprintf(file, "\x93NUMPY\x01%c%c%c%-*s\n", 0, HEAD_BYTES - PREAMBLE_BYTES, 0,
            HEAD_BYTES - PREAMBLE_BYTES - 1, shape);
    if (fwrite(host, sizeof(T), count, file) != count || fclose(file) != 0)
        fail("cannot save the input");
    free(host);
}

static void time_sort(const char *shape, int scale, const char *path)
{
    uint32_t count = 1U << scale;
    uint64_t *keys = device_array<uint64_t>(count), *sorted = device_array<uint64_t>(count);
    uint32_t *numbers = device_array<uint32_t>(count), *order = device_array<uint32_t>(count);
    make_keys(shape, scale, keys);
    number_items<<<count / THREADS, THREADS>>>(numbers);
    save_npy(path, "<u8", keys, count);

    size_t bytes;
    check(cub::DeviceRadixSort::SortPairs(NULL, bytes, keys, sorted, numbers, order, count));
    char *scratch = device_array<char>(bytes);
    double keys_ms = median_ms(
        [&] { check(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count)); });
    double pairs_ms = median_ms([&] {
        check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted, numbers, order, count));
    });
    printf("{\"keys_ms\": %.3f, \"pairs_ms\": %.3f, \"key\": %" PRIu64 ", \"order\": %u}\n",
           keys_ms, pairs_ms, read_item(sorted + count / 3), read_item(order + count / 3));
}

/* A node so many steps further on. */
struct alignas(8) hop {
    uint32_t node, steps;
};

static __global__ void first_hops(const uint32_t *successors, struct hop *hops)
{
    uint32_t next = successors[item_index()];
    hops[item_index()] = {next, next != NO_NODE};
}

static __global__ void double_hops(const struct hop *hops, struct hop *doubled)
{
    struct hop hop = hops[item_index()];
    if (hop.node != NO_NODE) {
        struct hop onward = hops[hop.node];
        hop = {onward.node, hop.steps + onward.steps};
    }
    doubled[item_index()] = hop;
}

static __global__ void gather(const uint32_t *successors, uint32_t *seconds)
{
    uint32_t next = successors[item_index()];
    seconds[item_index()] = next == NO_NODE ? next : successors[next];
}

static void time_list(const char *layout, int scale, const char *path)
{
    uint32_t count = 1U << scale, blocks = count / THREADS;
    uint32_t *successors = device_array<uint32_t>(count), *seconds = device_array<uint32_t>(count);
    struct hop *hops[] = {device_array<struct hop>(count), device_array<struct hop>(count)};
    make_list(layout, scale, successors);
    save_npy(path, "<i4", successors, count);

    double gather_ms = median_ms([&] { gather<<<blocks, THREADS>>>(successors, seconds); });
    double wyllie_ms = median_ms([&] {
        first_hops<<<blocks, THREADS>>>(successors, hops[0]);
        for (int round = 0; round < scale; round++)
            double_hops<<<blocks, THREADS>>>(hops[round % 2], hops[1 - round % 2]);
    });
    printf("{\"gather_ms\": %.3f, \"wyllie_ms\": %.3f, \"rank\": %u}\n", gather_ms, wyllie_ms,
           count - 1 - read_item(hops[scale % 2] + count / 3).steps);
}

static void check(cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        fail(cusparseGetErrorString(status));
}

static __global__ void narrow_offsets(struct csr graph, int *offsets)
{
    if (item_index() <= graph.vertices)
        offsets[item_index()] = (int)graph.offsets[item_index()];
}

static float *some_values(uint64_t count)
{
    float *array = device_array<float>(count);
    check(cudaMemset(array, 0x3f, count * sizeof *array)); /* Each is about 0.75. */
    return array;
}

static void time_product(const char *kind, int scale)
{
    struct error err;
    struct control control = {};
    struct generator generator = {strcmp(kind, "kron") ? GENERATOR_RGG : GENERATOR_KRON, scale, 16};
    struct engine *engine = gpu_engine_open(0, NULL, &err);
    struct stream *stream = engine ? engine->ops->stream_open(engine, &err) : NULL;
    if (stream)
        stream->control = &control;
    struct graph *made = stream ? engine->ops->generate(stream, &generator, &err) : NULL;
    if (!made)
        fail(err.message);
    struct csr graph = lists_of(made).base;
    int *offsets = device_array<int>(graph.vertices + 1);
    narrow_offsets<<<graph.vertices / THREADS + 1, THREADS>>>(graph, offsets);

    cusparseHandle_t library;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    check(cusparseCreate(&library));
    check(cusparseCreateCsr(&matrix, graph.vertices, graph.vertices, (int64_t)graph.arcs, offsets,
                            (void *)graph.neighbours, some_values(graph.arcs), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    check(cusparseCreateDnVec(&x, graph.vertices, some_values(graph.vertices), CUDA_R_32F));
    check(cusparseCreateDnVec(&y, graph.vertices, some_values(graph.vertices), CUDA_R_32F));
    const float one = 1, zero = 0;
    auto call = [&](auto function, auto last) {
        check(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y,
                       CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
    };
    size_t bytes;
    call(cusparseSpMV_bufferSize, &bytes);
    void *scratch = device_array<char>(bytes);
    call(cusparseSpMV_preprocess, scratch);
    printf("{\"product_ms\": %.3f}\n", median_ms([&] { call(cusparseSpMV, scratch); }));
}

int main(int argc, char **argv)
{
    int scale = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (scale < 10 || scale > 30)
        fail("the scale must be from 10 to 30; see the top of bench/baselines.cu");
    if (argc == 5 && strcmp(argv[1], "sort") == 0)
        time_sort(argv[2], scale, argv[4]);
    else if (argc == 5 && strcmp(argv[1], "list") == 0)
        time_list(argv[2], scale, argv[4]);
    else if (argc == 4 && strcmp(argv[1], "spmv") == 0)
        time_product(argv[2], scale);
    else
        fail("see the top of bench/baselines.cu");
    return EXIT_SUCCESS;
}
