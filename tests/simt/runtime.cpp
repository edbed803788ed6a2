/* The CUDA runtime and virtual memory calls, on host memory.
 *
 * SIMT_FAULT_FILE names a file whose existence is a device fault: from then on every wait fails,
 * as it does on a card. SIMT_CARD_BYTES makes the card smaller than it claims to be, as if another
 * process had taken the rest. SIMT_REFUSES and SIMT_MAJOR are described in docs/development.md. */
#include <cuda_runtime.h>

extern "C" {
#include "gpu/memory/mapping.h"
}

#include <atomic>
#include <deque>
#include <mutex>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

static const size_t CLAIMED_BYTES = (size_t)2 << 30;
/* With simt_clock(), makes the default slice about forty tasks long. */
static const int KILOHERTZ = 1000;
static const int MULTIPROCESSORS = 3;
/* The least that a block can have on any supported card. */
static const size_t SHARED_BYTES = 99 << 10;

static std::atomic<bool> faulted;
static std::atomic<uint64_t> mapped_bytes;
static thread_local cudaError_t last_error;

/* SIMT_REFUSES=CALL refuses every such call, and CALL:N every Nth. */
static bool refuses(const char *call)
{
    static std::atomic<uint64_t> calls;
    const char *setting = getenv("SIMT_REFUSES");
    if (!setting || strncmp(setting, call, strlen(call)) != 0)
        return false;
    const char *colon = strchr(setting, ':');
    return !colon || ++calls % strtoull(colon + 1, NULL, 10) == 0;
}

static cudaError_t status_of_context()
{
    return faulted ? cudaErrorIllegalAddress : cudaSuccess;
}

bool simt_accepts_launch(size_t shared_bytes)
{
    if (shared_bytes <= SHARED_BYTES && !refuses("launch"))
        return true;
    last_error = cudaErrorInvalidValue;
    return false;
}

struct delayed_copy {
    char *to;
    const char *from;
    size_t bytes;
};

struct simt_stream {
    bool delays;
    std::mutex lock;
    std::deque<delayed_copy> waiting;
    uint64_t asked;
};

struct simt_event {
    simt_stream *stream; /* NULL if there is nothing to wait for. */
    uint64_t copies;
};

static void make_copies(simt_stream *stream, uint64_t total)
{
    for (; !stream->waiting.empty() && stream->asked - stream->waiting.size() < total;
         stream->waiting.pop_front()) {
        const delayed_copy &copy = stream->waiting.front();
        memcpy(copy.to, copy.from, copy.bytes);
    }
}

static cudaError_t wait_for(simt_stream *stream, uint64_t copies)
{
    if (stream) {
        std::lock_guard<std::mutex> guard(stream->lock);
        make_copies(stream, copies);
    }
    return status_of_context();
}

cudaError_t cudaSetDevice(int)
{
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int)
{
    const char *major = getenv("SIMT_MAJOR");
    *properties = {"SIMT emulator on the CPU, for tests", major ? atoi(major) : 8, MULTIPROCESSORS,
                   SHARED_BYTES};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, int, int)
{
    *value = KILOHERTZ;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, void (*)())
{
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = CLAIMED_BYTES;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    *stream = new simt_stream();
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    const char *trigger = getenv("SIMT_FAULT_FILE");
    if (trigger && access(trigger, F_OK) == 0)
        faulted = true;
    return wait_for(stream, UINT64_MAX);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    *event = new simt_event();
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    std::lock_guard<std::mutex> guard(stream->lock);
    *event = {stream->delays ? stream : NULL, stream->asked};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return wait_for(event->stream, event->copies);
}

cudaError_t cudaHostRegister(void *, size_t, unsigned)
{
    return refuses("register") ? last_error = cudaErrorNotSupported : cudaSuccess;
}

cudaError_t cudaHostUnregister(void *)
{
    return refuses("register") ? last_error = cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    *pointer = refuses("host-memory") ? NULL : malloc(bytes);
    return *pointer ? cudaSuccess : last_error = cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *pointer)
{
    free(pointer);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *device, int value, size_t bytes, cudaStream_t)
{
    memset(device, value, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream)
{
    if (!stream || !stream->delays) {
        memcpy(to, from, bytes);
        return cudaSuccess;
    }
    std::lock_guard<std::mutex> guard(stream->lock);
    device_scribble((uint64_t)to, bytes);
    stream->waiting.push_back({(char *)to, (const char *)from, bytes});
    stream->asked++;
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    if (width > to_pitch || width > from_pitch)
        return cudaErrorInvalidValue;
    for (size_t row = 0; row < height; row++)
        cudaMemcpyAsync((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width,
                        kind, stream);
    return cudaSuccess;
}

void device_delay_copies(cudaStream_t stream)
{
    stream->delays = true;
}

cudaError_t cudaGetLastError()
{
    return faulted ? status_of_context() : std::exchange(last_error, cudaSuccess);
}

const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorIllegalAddress ? "a simulated fault" : "a simulated refusal";
}

void device_poison(uint64_t address, uint64_t bytes)
{
    __asan_poison_memory_region((void *)address, bytes);
}

void device_unpoison(uint64_t address, uint64_t bytes)
{
    __asan_unpoison_memory_region((void *)address, bytes);
    device_scribble(address, bytes);
}

void device_scribble(uint64_t address, uint64_t bytes)
{
    memset((void *)address, 0xa5, bytes);
}

bool mapping_reserve(uint64_t bytes, uint64_t *address, struct error *err)
{
    if (refuses("reserve"))
        return error_set(err, ERR_OUT_OF_MEMORY, "the emulated card reserves no addresses");
    void *range = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *address = (uint64_t)range;
    return range != MAP_FAILED || error_no_host_memory(err);
}

void mapping_release(uint64_t address, uint64_t bytes)
{
    munmap((void *)address, bytes);
}

bool mapping_map(uint64_t address, uint64_t bytes, struct error *err)
{
    if (refuses("map"))
        return error_set(err, ERR_BUSY, "the emulated card maps no memory");
    const char *card_bytes = getenv("SIMT_CARD_BYTES");
    if (card_bytes && mapped_bytes + bytes > strtoull(card_bytes, NULL, 10))
        return error_set(err, ERR_OUT_OF_MEMORY, "the emulated card is out of memory");
    if (mprotect((void *)address, bytes, PROT_READ | PROT_WRITE) != 0)
        return error_no_host_memory(err);
    mapped_bytes += bytes;
    device_poison(address, bytes);
    return true;
}

void mapping_unmap(uint64_t address, uint64_t bytes)
{
    __asan_unpoison_memory_region((void *)address, bytes);
    madvise((void *)address, bytes, MADV_DONTNEED);
    mprotect((void *)address, bytes, PROT_NONE);
    mapped_bytes -= bytes;
}
