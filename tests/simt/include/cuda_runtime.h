/* As much of CUDA as gpu/ uses, for the host compiler. A kernel's threads are fibers, blocks run
 * one after another, and a launch has ended when it returns. So this finds wrong logic, bad
 * addresses and missing barriers, but says nothing of memory ordering or speed. */
#pragma once

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
/* One block runs at a time, and ASan guards statics. */
#define __shared__ static

struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};

static inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
    return {x, y, z, w};
}

/* ---- Threads: fibers.cpp */

struct simt_index {
    unsigned x;
};
extern simt_index threadIdx, blockIdx, blockDim, gridDim;

void simt_run(unsigned blocks, unsigned threads, size_t shared_bytes, void (*call)(void *),
              void *closure);

/* With std::function, every .cu file would take longer to compile and to lint. */
template <typename Kernel>
static void simt_launch(unsigned blocks, unsigned threads, size_t shared_bytes, Kernel kernel)
{
    auto call = [](void *closure) { (*static_cast<Kernel *>(closure))(); };
    simt_run(blocks, threads, shared_bytes, call, &kernel);
}

/* The launch's dynamic shared memory. */
extern void *simt_shared;
void __syncthreads();
/* Waits for the lanes in `mask`, and returns what each of them gave, by lane. */
const uint64_t *simt_exchange(unsigned mask, uint64_t value);

/* Advances with each reading, so that slices end. */
uint32_t simt_clock();
#define clock() simt_clock()

static inline void __threadfence()
{
}

/* A lane that has not waited for the others is on its own. */
static inline unsigned __activemask()
{
    return 1U << threadIdx.x % 32;
}

static inline void __syncwarp(unsigned mask)
{
    simt_exchange(mask, 0);
}

template <class T> static inline T __shfl_sync(unsigned mask, T value, int lane)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    memcpy(&value, simt_exchange(mask, bits) + lane, sizeof value);
    return value;
}

template <class T> static inline T __shfl_xor_sync(unsigned mask, T value, int distance)
{
    return __shfl_sync(mask, value, (int)(threadIdx.x % 32) ^ distance);
}

template <class T> static inline T __shfl_up_sync(unsigned mask, T value, int distance)
{
    int lane = (int)(threadIdx.x % 32);
    return __shfl_sync(mask, value, lane < distance ? lane : lane - distance);
}

static inline unsigned __ballot_sync(unsigned mask, bool vote)
{
    const uint64_t *votes = simt_exchange(mask, vote);
    unsigned ballot = 0;
    for (int lane = 0; lane < 32; lane++)
        ballot |= (unsigned)votes[lane] << lane;
    return ballot;
}

static inline unsigned __match_any_sync(unsigned mask, unsigned value)
{
    const uint64_t *values = simt_exchange(mask, value);
    unsigned peers = 0;
    for (int lane = 0; lane < 32; lane++)
        peers |= (unsigned)(values[lane] == value) << lane;
    return peers & mask;
}

static inline unsigned __reduce_add_sync(unsigned mask, unsigned value)
{
    const uint64_t *values = simt_exchange(mask, value);
    unsigned sum = 0;
    for (int lane = 0; lane < 32; lane++)
        sum += mask >> lane & 1 ? (unsigned)values[lane] : 0;
    return sum;
}

static inline unsigned __reduce_or_sync(unsigned mask, unsigned value)
{
    const uint64_t *values = simt_exchange(mask, value);
    unsigned bits = 0;
    for (int lane = 0; lane < 32; lane++)
        bits |= mask >> lane & 1 ? (unsigned)values[lane] : 0;
    return bits;
}

static inline unsigned __reduce_max_sync(unsigned mask, unsigned value)
{
    const uint64_t *values = simt_exchange(mask, value);
    for (int lane = 0; lane < 32; lane++)
        value = values[lane] > value ? (unsigned)values[lane] : value;
    return value;
}

/* The instruction mma.m16n8k128.and.popc; see gpu/bit_product.cuh. */
static inline void simt_add_common_bits(uint32_t (&sums)[2][2], uint32_t first_left,
                                        uint32_t second_left, uint32_t right)
{
    unsigned lane = threadIdx.x % 32;
    uint64_t lefts[4];
    memcpy(lefts, simt_exchange(~0U, (uint64_t)second_left << 32 | first_left) + lane / 4 * 4,
           sizeof lefts);
    const uint64_t *rights = simt_exchange(~0U, right) + lane % 4 * 8;
    for (int i = 0; i < 8; i++) {
        sums[0][i / 4] += (uint32_t)__builtin_popcountll(lefts[i % 4] & rights[i]);
        sums[1][i / 4] += (uint32_t)__builtin_popcountll(lefts[i % 4] >> 32 & rights[i]);
    }
}

/* ---- Arithmetic and memory. Fibers switch only at barriers, so plain updates are atomic. */

static inline int __popc(uint32_t bits)
{
    return __builtin_popcount(bits);
}

static inline int __popcll(unsigned long long bits)
{
    return __builtin_popcountll(bits);
}

static inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

static inline int __ffsll(long long bits)
{
    return __builtin_ffsll(bits);
}

static inline int __clz(int bits)
{
    return bits ? __builtin_clz((unsigned)bits) : 32;
}

static inline int __clzll(long long bits)
{
    return bits ? __builtin_clzll((unsigned long long)bits) : 64;
}

static inline uint32_t __umulhi(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

static inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, uint32_t distance)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> distance % 32);
}

static inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selectors)
{
    uint32_t bytes = 0;
    for (int i = 0; i < 4; i++)
        bytes |= (uint32_t)(uint8_t)(((uint64_t)high << 32 | low) >> (selectors >> 4 * i & 7) * 8)
                 << 8 * i;
    return bytes;
}

template <class T> static inline T __ldg(const T *address)
{
    return *address;
}
#define __ldcs __ldg
#define __ldcg __ldg

template <class T> static inline T atomicExch(T *address, T value)
{
    T old;
    memcpy(&old, address, sizeof old);
    memcpy(address, &value, sizeof value);
    return old;
}

template <class T> static inline T atomicAdd(T *address, T value)
{
    return atomicExch(address, (T)(*address + value));
}

template <class T> static inline T atomicOr(T *address, T value)
{
    return atomicExch(address, (T)(*address | value));
}

template <class T> static inline T atomicAnd(T *address, T value)
{
    return atomicExch(address, (T)(*address & value));
}

template <class T> static inline T atomicMax(T *address, T value)
{
    return atomicExch(address, *address > value ? *address : value);
}

template <class T> static inline T atomicMin(T *address, T value)
{
    return atomicExch(address, *address < value ? *address : value);
}

template <class T> static inline T atomicCAS(T *address, T expected, T value)
{
    return atomicExch(address, *address == expected ? value : *address);
}

/* ---- The runtime: runtime.cpp */

enum cudaError_t {
    cudaSuccess,
    cudaErrorMemoryAllocation,
    cudaErrorInsufficientDriver,
    cudaErrorIllegalAddress,
    cudaErrorInvalidValue,
    cudaErrorNotSupported,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum {
    cudaStreamNonBlocking,
    cudaDevAttrClockRate,
    cudaEventDisableTiming,
    cudaHostRegisterDefault
};
typedef struct simt_stream *cudaStream_t;
typedef struct simt_event *cudaEvent_t;

struct cudaDeviceProp {
    char name[256];
    int major, multiProcessorCount;
    size_t sharedMemPerBlockOptin;
};

struct cudaFuncAttributes {
};

cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)());
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void *pointer);
cudaError_t cudaMallocHost(void **pointer, size_t bytes);
cudaError_t cudaFreeHost(void *pointer);
cudaError_t cudaMemsetAsync(void *device, int value, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream);
/* False, with the reason left for cudaGetLastError(), if the card would not start the kernel. */
bool simt_accepts_launch(size_t shared_bytes);
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t status);

template <class Kernel>
static inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel, int,
                                                                        size_t)
{
    *blocks = 1;
    return cudaSuccess;
}

/* Unpoisoning also fills the bytes with rubbish, as a new block on a card holds. */
void device_poison(uint64_t address, uint64_t bytes);
void device_unpoison(uint64_t address, uint64_t bytes);
/* Only fills them with rubbish, as a freed block of a heap may come to hold. */
void device_scribble(uint64_t address, uint64_t bytes);
/* From now on a copy on the stream spoils its target at once, and is made only when waited for. */
void device_delay_copies(cudaStream_t stream);
