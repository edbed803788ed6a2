#include "server/methods/handlers.h"
#include "server/methods/input.h"
#include "server/methods/rank/numbers.h"
#include "server/output/delivery.h"

/* Both are in the order of enum number_type. */
static const char *const type_names[] = {"int32",  "uint32",  "float32", "int64",
                                         "uint64", "float64", NULL};
static const char *const short_type_names[] = {"i32", "u32", "f32", "i64", "u64", "f64", NULL};

struct sorting {
    bool wants_order;
    struct number_array keys, order;
    struct sort_job sort;
};

static bool begin(struct job *job)
{
    struct sorting *sorting = job->state;
    sorting->wants_order = input_choice(job->request->params, "order") != CHOICE_NO;
    job->reads = true;
    return input_check_readable(job, "keys") && delivery_begin(job, true, NULL);
}

static bool read_keys(struct job *job)
{
    struct sorting *sorting = job->state;
    struct number_array *keys = &sorting->keys;
    const json_t *params = job->request->params;
    struct row_range range;
    enum number_type wanted =
        param_word(params, "type", type_names, param_word(params, "type", short_type_names, 0));
    if (!numbers_of_parameter(job, "keys", param_value(params, "type") ? &wanted : NULL, keys) ||
        (job->writes && !delivery_range(job, keys->count, &range)))
        return false;
    if (sorting->wants_order &&
        !numbers_new(&sorting->order, NUMBER_UINT32, keys->count, job->host_memory, &job->err))
        return false;
    sorting->sort = (struct sort_job){.type = keys->type,
                                      .descending = param_flag(params, "descending"),
                                      .count = keys->count,
                                      .keys = keys->items,
                                      .order = sorting->order.items};
    return true;
}

static uint64_t bytes(struct job *job)
{
    struct engine *engine = job->engine;
    return engine->ops->sort_bytes(engine, &((struct sorting *)job->state)->sort);
}

static enum step step(struct job *job, struct stream *stream)
{
    struct sorting *sorting = job->state;
    bool ok = control_check(&job->control, &job->err) &&
              stream->engine->ops->sort(stream, &sorting->sort, &job->err);
    return ok ? STEP_DONE : STEP_FAILED;
}

static bool write_keys(struct job *job)
{
    const struct sorting *sorting = job->state;
    const struct sort_job *sort = &sorting->sort;
    struct array_set set = {
        .arrays = {{"keys", "key", sort->type, sort->keys},
                   {"order", "order", NUMBER_UINT32, sort->order}},
        .count = sorting->wants_order ? 2 : 1,
        .length = sort->count,
    };
    return delivery_write_arrays(job, &set);
}

static json_t *finish(struct job *job)
{
    const struct sort_job *sort = &((struct sorting *)job->state)->sort;
    json_t *result = json_pack("{so ss sb}", "count", reply_count(sort->count), "type",
                               type_names[sort->type], "nearly_sorted", sort->was_nearly_sorted);
    delivery_describe_arrays(job, sort->count, result);
    return result;
}

static void release(void *state)
{
    struct sorting *sorting = state;
    numbers_free(&sorting->keys);
    numbers_free(&sorting->order);
}

const struct job_type sort_keys_job = {
    .state_bytes = sizeof(struct sorting),
    .begin = begin,
    .read = read_keys,
    .bytes = bytes,
    .step = step,
    .write = write_keys,
    .finish = finish,
    .release = release,
};
