/* What the benchmark's CUDA programs share. They end at the first error. */
#pragma once

#include <cuda_runtime.h>

extern "C" {
#include "graph/engine.h"
}

#include <algorithm>
#include <stdio.h>
#include <stdlib.h>

[[noreturn]] static inline void fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static inline void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

template <class T> static T *device_array(uint64_t count)
{
    T *array;
    check(cudaMalloc(&array, (count + 1) * sizeof(T)));
    return array;
}

template <class T> static T read_item(const T *device)
{
    T item;
    check(cudaMemcpy(&item, device, sizeof item, cudaMemcpyDeviceToHost));
    return item;
}

/* Of five runs after a first. */
template <class Work> static double median_ms(Work work)
{
    enum { RUNS = 5 };
    double times[RUNS + 1];
    for (double &time : times) {
        check(cudaDeviceSynchronize());
        time = -now_ms();
        work();
        check(cudaDeviceSynchronize());
        time += now_ms();
        check(cudaGetLastError());
    }
    std::sort(times + 1, times + 1 + RUNS);
    return times[1 + RUNS / 2];
}
