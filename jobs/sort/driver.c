#include "jobs/input.h"
#include "jobs/numbers.h"
#include "jobs/reply_values.h"
#include "jobs/sort/sort.h"
#include "protocol/params.h"

/* Both are in the order of enum number_type. */
static const char *const type_names[] = {"int32",  "uint32",  "float32", "int64",
                                         "uint64", "float64", NULL};
static const char *const short_type_names[] = {"i32", "u32", "f32", "i64", "u64", "f64", NULL};

enum { KEY_COLUMN, ORDER_COLUMN, MOST_COLUMNS };

struct sorting {
    struct number_array keys, order;
    struct mapped unsorted;
    struct sort_job sort;
    struct column columns[MOST_COLUMNS];
};

static bool begin(struct job_context *context)
{
    struct sorting *sorting = context->state;
    struct table *table = &context->table;
    context->args.query = &sorting->sort;
    table->columns =
        memcpy(sorting->columns, table->columns, table->column_count * sizeof *table->columns);
    return true;
}

static bool read_keys(struct job_context *context)
{
    struct sorting *sorting = context->state;
    struct number_array *keys = &sorting->keys;
    const json_t *params = context->params;
    enum number_type wanted =
        param_word(params, "type", type_names, param_word(params, "type", short_type_names, 0));
    struct number_options options = {.mapped = &sorting->unsorted};
    if (param_value(params, "type"))
        options = (struct number_options){&wanted};
    if (!numbers_of_input(context, 0, options, keys) ||
        (input_choice(params, "order") != CHOICE_NO &&
         !numbers_new(&sorting->order, NUMBER_UINT32, keys->count, context->budget, context->err)))
        return false;
    sorting->sort =
        (struct sort_job){.type = keys->type,
                          .descending = param_flag(params, "descending"),
                          .count = keys->count,
                          .keys = keys->items,
                          .unsorted = sorting->unsorted.count ? &sorting->unsorted : NULL,
                          .order = sorting->order.items};
    sorting->columns[KEY_COLUMN].type = keys->type;
    context->rows.columns[KEY_COLUMN].values = keys->items;
    context->rows.columns[ORDER_COLUMN].values = sorting->order.items;
    context->table.rows = keys->count;
    return true;
}

static json_t *describe(const struct job_context *context)
{
    const struct sort_job *sort = context->args.query;
    return json_pack("{so ss sb}", "count", reply_count(sort->count), "type",
                     type_names[sort->type], "nearly_sorted", sort->was_nearly_sorted);
}

static void release(void *state)
{
    struct sorting *sorting = state;
    mapped_free(&sorting->unsorted);
    numbers_free(&sorting->keys);
    numbers_free(&sorting->order);
}

const struct job_driver sort_driver = {
    .state_bytes = sizeof(struct sorting),
    .inputs = {"keys"},
    .begin = begin,
    .read = read_keys,
    .describe = describe,
    .release = release,
};
