#include "cpu/sort/keys.h"

#include "cpu/runtime/arrays.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/buckets.h"
#include "cpu/sort/nearly.h"

static struct key_format format_of(const struct sort_job *job)
{
    bool wide = number_bytes(job->type) == sizeof(uint64_t);
    bool is_signed = job->type != NUMBER_UINT32 && job->type != NUMBER_UINT64;
    uint64_t sign = UINT64_C(1) << (wide ? 63 : 31);
    return (struct key_format){
        .wide = wide,
        .real = job->type == NUMBER_FLOAT32 || job->type == NUMBER_FLOAT64,
        .zeros_tie = job->order != NULL,
        .sign = sign,
        .infinity = wide ? UINT64_C(0x7ff0000000000000) : 0x7f800000,
        .flip = (is_signed ? sign : 0) ^ (job->descending ? sign | (sign - 1) : 0),
    };
}

uint64_t keys_sort_bytes(const struct cpu_tuning *tuning, enum number_type type, uint32_t count,
                         bool with_order)
{
    return array_bytes(count, number_bytes(type)) +
           (with_order ? array_bytes(count, sizeof(uint32_t)) : 0) +
           larger(nearly_sort_bytes(tuning, count), buckets_bytes(tuning, count));
}

static void number_positions(void *context, struct team_range range)
{
    uint32_t *positions = context;
    for (uint64_t i = range.begin; i < range.end; i++)
        positions[i] = i;
}

bool keys_sort(struct call *call, struct sort_job *job)
{
    struct arrays scratch = {0};
    struct columns home = {format_of(job), job->keys, job->order};
    struct columns spare = {
        home.format, .keys = arrays_add(call, &scratch, job->count, number_bytes(job->type))};
    if (job->order) {
        spare.positions = arrays_add(call, &scratch, job->count, sizeof *spare.positions);
        team_for(call, job->count, number_positions, job->order);
    }
    job->was_nearly_sorted = nearly_sort(call, &home, &spare, job->count);
    if (!job->was_nearly_sorted)
        buckets_sort(call, &home, &spare, 0, job->count);
    arrays_free(call, &scratch);
    return !call->failed;
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct sort_job *job = args->query;
    return keys_sort_bytes(&cpu_engine_of(engine)->tuning, job->type, job->count,
                           job->order != NULL);
}

static bool compute(struct stream *stream, const struct job_args *args, struct error *err)
{
    struct sort_job *job = args->query;
    struct call call = call_on(stream, err);
    control_report(call.control, "sorting", 0, 0);
    return (!job->unsorted || mapped_copy(job->unsorted, job->keys, call.control, err)) &&
           keys_sort(&call, job);
}

const struct job_impl cpu_sort = {bytes, compute};
