/* What the benchmark's CUDA programs share. They end at the first error. */
#pragma once

#include <cuda_runtime.h>

extern "C" {
#include "graph/model.h"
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

template <class... Parameters, class... Arguments>
static void launch_threads(void (*kernel)(Parameters...), uint64_t threads, Arguments... arguments)
{
    const unsigned block = 256;
    kernel<<<(unsigned)((threads + block - 1) / block), block>>>(arguments...);
    check(cudaGetLastError());
}

/* By the card's clock, from before the first kernel that `work` launches to after the last. */
template <class Work> static double kernels_ms(Work work)
{
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    check(cudaDeviceSynchronize());
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float ms;
    check(cudaEventElapsedTime(&ms, start, end));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
    return ms;
}

/* Of five measurements after a first. */
template <class Measure> static double median_of(Measure measure)
{
    enum { RUNS = 5 };
    double figures[RUNS + 1];
    for (double &figure : figures)
        figure = measure();
    std::sort(figures + 1, figures + 1 + RUNS);
    return figures[1 + RUNS / 2];
}

/* By the host's clock. */
template <class Work> static double median_ms(Work work)
{
    return median_of([&] {
        check(cudaDeviceSynchronize());
        double started = now_ms();
        work();
        check(cudaDeviceSynchronize());
        check(cudaGetLastError());
        return now_ms() - started;
    });
}
