#include "gpu/copies.cuh"
#include "gpu/kernel.cuh"
#include "gpu/memory/arrays.cuh"

extern "C" {
#include "tests/unit/gpu/copier.h"
}

#include <string.h>
#include <vector>

/* A thread takes many words, since an emulated one is dear. */
enum { WORDS_PER_THREAD = 256 };

static __global__ void add_one(uint32_t *words, uint64_t count)
{
    uint64_t first = thread_index() * WORDS_PER_THREAD;
    for (uint64_t i = first; i < smaller(first + WORDS_PER_THREAD, count); i++)
        words[i]++;
}

bool add_one_staged(struct stream *base, const uint32_t *from, uint32_t *to,
                    const uint64_t *lengths, size_t ranges, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    uint64_t count = 0;
    for (size_t i = 0; i < ranges; i++)
        count += lengths[i];
    struct arrays arrays = {};
    uint32_t *device = arrays_add<uint32_t>(stream, &arrays, count);
    std::vector<struct copy_range> up, down;
    for (uint64_t i = 0, at = 0; device && i < ranges; at += lengths[i++]) {
        up.push_back({device + at, from + at, lengths[i] * sizeof *from});
        down.push_back({to + at, device + at, lengths[i] * sizeof *from});
    }
    staged_upload(stream, up.data(), up.size());
    launch_each(stream, add_one, divide_up(count, WORDS_PER_THREAD), device, count);
    stream_wait(stream);
    staged_download(stream, down.data(), down.size());
    arrays_free(stream, &arrays);
    return stream_end(stream);
}

bool add_one_pinned(struct stream *base, uint32_t *words, uint64_t count, struct budget *budget,
                    struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    uint32_t *pinned = (uint32_t *)pinned_alloc(stream, budget, count * sizeof *words);
    if (!pinned)
        return stream_end(stream);
    memcpy(pinned, words, count * sizeof *words);
    struct arrays arrays = {};
    uint32_t *device = arrays_add<uint32_t>(stream, &arrays, count);
    stream_upload(stream, device, pinned, count * sizeof *words);
    launch_each(stream, add_one, divide_up(count, WORDS_PER_THREAD), device, count);
    stream_download(stream, pinned, device, count * sizeof *words);
    memcpy(words, pinned, count * sizeof *words);
    pinned_free(pinned);
    arrays_free(stream, &arrays);
    return stream_end(stream);
}
