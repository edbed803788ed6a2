/* Keys and lists of 2^scale items, made on the card. */
#pragma once

#include "bench/timing.cuh"

extern "C" {
#include "graph/shape_fault.h"
}

#include <cub/device/device_radix_sort.cuh>
#include <string.h>

enum { THREADS = 256 };

static inline __device__ uint64_t item_index()
{
    return (uint64_t)blockIdx.x * THREADS + threadIdx.x;
}

static inline __device__ uint64_t random_bits(uint64_t i)
{
    return (uint64_t)(generator_uniform(2 * i) * 0x1p32) << 32 |
           (uint64_t)(generator_uniform(2 * i + 1) * 0x1p32);
}

static inline int find_name(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    fail("there is no such input");
}

enum key_shape { UNIFORM, NEARLY_SORTED, REVERSED, EQUAL, FEW_VALUES, ZIPF, ALL_SIZES, KEY_SHAPES };
static const char *const key_shape_names[] = {"uniform",    "nearly-sorted", "reversed", "equal",
                                              "few-values", "zipf",          "all-sizes"};

static __global__ void fill_keys(int shape, int scale, uint64_t *keys)
{
    uint64_t i = item_index(), bits = random_bits(i);
    uint64_t rising = i << (64 - scale) | bits >> scale;
    uint64_t of_shape[] = {bits,
                           rising,
                           ~rising,
                           7,
                           random_bits(bits % 16),
                           (uint64_t)exp2(scale * generator_uniform(i)), /* Chance 1/k for k. */
                           bits >> (int)(64 * generator_uniform(~i))};
    keys[i] = of_shape[shape];
}

/* One swap for every 100 keys. Each has places of its own, since the map is a permutation. */
static __global__ void swap_some(int scale, uint64_t *keys)
{
    if (item_index() >= (1U << scale) / 100)
        return;
    uint32_t pair = 2 * (uint32_t)item_index();
    uint64_t *a = keys + kron_shuffle(pair, scale), *b = keys + kron_shuffle(pair + 1, scale);
    uint64_t held = *a;
    *a = *b;
    *b = held;
}

static inline void make_keys(const char *name, int scale, uint64_t *keys)
{
    int shape = find_name(key_shape_names, KEY_SHAPES, name);
    fill_keys<<<(1U << scale) / THREADS, THREADS>>>(shape, scale, keys);
    if (shape == NEARLY_SORTED)
        swap_some<<<(1U << scale) / THREADS, THREADS>>>(scale, keys);
}

static __global__ void number_items(uint32_t *numbers)
{
    numbers[item_index()] = (uint32_t)item_index();
}

enum layout { RANDOM, ORDERED, STRIDED, LAYOUTS };
static const char *const layout_names[] = {"random", "ordered", "strided"};

static __global__ void link_nodes(int layout, int scale, const uint32_t *shuffled,
                                  uint32_t *successors)
{
    const uint32_t stride = 1001;
    auto node = [&](uint32_t rank) {
        return layout == RANDOM ? shuffled[rank]
                                : (layout == STRIDED ? stride : 1) * rank % (1U << scale);
    };
    uint32_t rank = (uint32_t)item_index();
    successors[node(rank)] = (rank + 1) >> scale ? NO_NODE : node(rank + 1);
}

/* One list through all the nodes. */
static inline void make_list(const char *name, int scale, uint32_t *successors)
{
    uint32_t count = 1U << scale;
    cub::DoubleBuffer<uint64_t> keys(device_array<uint64_t>(count), device_array<uint64_t>(count));
    cub::DoubleBuffer<uint32_t> nodes(device_array<uint32_t>(count), device_array<uint32_t>(count));
    make_keys("uniform", scale, keys.Current());
    number_items<<<count / THREADS, THREADS>>>(nodes.Current());
    size_t bytes;
    check(cub::DeviceRadixSort::SortPairs(NULL, bytes, keys, nodes, count));
    char *scratch = device_array<char>(bytes);
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, nodes, count));
    link_nodes<<<count / THREADS, THREADS>>>(find_name(layout_names, LAYOUTS, name), scale,
                                             nodes.Current(), successors);
    for (void *array : {(void *)keys.Current(), (void *)keys.Alternate(), (void *)nodes.Current(),
                        (void *)nodes.Alternate(), (void *)scratch})
        check(cudaFree(array));
}
