/* Every type of key is sorted as an unsigned number with the same order. 32-bit keys go to the
 * radix sort, whose four passes take less time than our splitting. */
#include "gpu/copies.cuh"
#include "gpu/job.cuh"
#include "gpu/sort/sort.cuh"

extern "C" {
#include "jobs/sort/sort.h"
}

template <class Key> static const Key SIGN = (Key)1 << (8 * sizeof(Key) - 1);
template <class Key>
static const Key INFINITY_BITS = (Key)(sizeof(Key) == 4 ? 0x7f800000 : 0x7ff0000000000000);

/* How keys are turned into unsigned numbers, and back. */
template <class Key> struct coding {
    Key sign, infinity, flip;
    bool is_real, merges_zeros;

    __device__ bool is_nan(Key key) const
    {
        return (key & ~sign) > infinity;
    }

    __device__ Key encode(Key key) const
    {
        if (!is_real)
            return key ^ flip;
        if (is_nan(key))
            return ~(Key)0;
        if (merges_zeros && key == sign)
            key = 0;
        return (key & sign ? ~key : key | sign) ^ flip;
    }

    /* Every NaN comes back as one of them. */
    __device__ Key decode(Key code) const
    {
        code ^= flip;
        return !is_real ? code : code & sign ? code ^ sign : ~code;
    }
};

template <class Key>
static __global__ void encode_keys(coding<Key> coding, const Key *from, uint32_t count, Key *to)
{
    uint64_t i = thread_index();
    if (i < count)
        to[i] = coding.encode(from[i]);
}

/* Zeros and NaNs have lost some bits, which are fetched from `originals` if there are any. */
template <class Key>
static __global__ void decode_keys(coding<Key> coding, uint32_t count, const Key *originals,
                                   const uint32_t *order, Key *keys)
{
    uint64_t i = thread_index();
    if (i >= count)
        return;
    Key key = coding.decode(keys[i]);
    keys[i] = originals && (key == 0 || coding.is_nan(key)) ? originals[order[i]] : key;
}

static __global__ void number_keys(uint32_t count, uint32_t *order)
{
    uint64_t i = thread_index();
    if (i < count)
        order[i] = (uint32_t)i;
}

static void sort_codes(struct gpu_stream *stream, struct sort_job *job,
                       double_array<uint64_t> *keys, double_array<uint32_t> *order, uint64_t flip)
{
    job->was_nearly_sorted = adaptive_sort(stream, keys, order, job->count, flip);
}

static void sort_codes(struct gpu_stream *stream, struct sort_job *job,
                       double_array<uint32_t> *keys, double_array<uint32_t> *order, uint32_t)
{
    if (order)
        sort_pairs(stream, keys, order, job->count, 32);
    else
        sort_keys(stream, keys, job->count, 32);
}

static void upload_keys(struct gpu_stream *stream, char *device, const struct sort_job *job)
{
    const struct mapped *from = job->unsorted;
    if (!from || stream->failed)
        return stream_upload(stream, device, job->keys,
                             (uint64_t)job->count * number_bytes(job->type));
    struct copy_range ranges[MAX_MAPPED_RUNS];
    for (size_t i = 0; i < from->count; i++)
        ranges[i] = {device + from->runs[i].start, from->runs[i].bytes, from->runs[i].length};
    stream_upload_ranges(stream, ranges, from->count);
}

template <class Key> static void sort_typed(struct gpu_stream *stream, struct sort_job *job)
{
    uint32_t count = job->count;
    bool is_signed = number_is_signed(job->type);
    coding<Key> coding = {SIGN<Key>, INFINITY_BITS<Key>,
                          (Key)((is_signed ? SIGN<Key> : 0) ^ (job->descending ? ~(Key)0 : 0)),
                          number_is_real(job->type), job->order != NULL};
    /* Our sort flips bits as it reads, which spares integers two passes. */
    bool is_coded = coding.is_real || (coding.flip && sizeof(Key) < sizeof(uint64_t));

    struct arrays scratch = {};
    double_array<Key> keys = double_array_add<Key>(stream, &scratch, count);
    double_array<uint32_t> order =
        double_array_add<uint32_t>(stream, &scratch, job->order ? count : 0);
    Key *originals = coding.is_real && job->order ? arrays_add<Key>(stream, &scratch, count) : NULL;
    Key *input = originals ? originals : keys.current;
    upload_keys(stream, (char *)input, job);
    launch_each(stream, encode_keys<Key>, is_coded ? count : 0, coding, input, count, keys.current);
    launch_each(stream, number_keys, job->order ? count : 0, count, order.current);
    if (!stream->failed)
        sort_codes(stream, job, &keys, job->order ? &order : NULL, is_coded ? 0 : coding.flip);
    launch_each(stream, decode_keys<Key>, is_coded ? count : 0, coding, count, originals,
                order.current, keys.current);
    stream_download(stream, job->keys, keys.current, count * sizeof(Key));
    stream_download(stream, job->order, order.current, job->order ? count * sizeof *job->order : 0);
    arrays_free(stream, &scratch);
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct sort_job *job = (const struct sort_job *)args->query;
    uint64_t count = job->count, key = number_bytes(job->type);
    uint64_t each =
        2 * key + (job->order ? 2 * sizeof(uint32_t) + number_is_real(job->type) * key : 0);
    return count * each + ARRAYS_SLACK_BYTES +
           (key == sizeof(uint64_t)
                ? adaptive_sort_bytes(&((struct gpu_engine *)engine)->tuning, count)
                : primitive_scratch_bytes(count));
}

static void compute(struct gpu_stream *stream, const struct job_args *args)
{
    struct sort_job *job = (struct sort_job *)args->query;
    job->was_nearly_sorted = false;
    control_report(stream->base.control, "sorting", 0, 0);
    (number_bytes(job->type) == sizeof(uint64_t) ? sort_typed<uint64_t>
                                                 : sort_typed<uint32_t>)(stream, job);
}

extern "C" const struct job_impl gpu_sort = {bytes, gpu_compute<compute>};
