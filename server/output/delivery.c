#include "server/output/delivery.h"

#include "runtime/arithmetic.h"
#include "server/output/options.h"
#include "server/output/sink.h"

static bool has(const struct job *job, const char *parameter)
{
    return param_value(job->request->params, parameter);
}

bool delivery_begin(struct job *job, bool has_table, const char *how_to_get_one)
{
    static const char *const parameters[] = {"top", "offset", "output", "output_format",
                                             "output_compression"};
    for (size_t i = 0; !has_table && i < sizeof parameters / sizeof *parameters; i++)
        if (has(job, parameters[i]))
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "'%s' applies to rows, and there are none; %s", parameters[i],
                             how_to_get_one);
    job->writes = has_table && !job->only_estimate;
    return output_check(job);
}

static bool replies_with_rows(const struct job *job)
{
    return !has(job, "output") || has(job, "top");
}

static struct row_range reply_range(const struct job *job, uint64_t total_rows)
{
    uint64_t offset = (uint64_t)param_integer(job->request->params, "offset", 0);
    uint64_t top = (uint64_t)param_integer(job->request->params, "top", INT64_MAX);
    uint64_t first = smaller(offset, total_rows);
    return (struct row_range){first, smaller(top, total_rows - first)};
}

bool delivery_range(struct job *job, uint64_t total_rows, struct row_range *range)
{
    struct row_range replied = reply_range(job, total_rows);
    *range = has(job, "output") ? (struct row_range){0, total_rows} : replied;
    return !replies_with_rows(job) || sink_check_reply_rows(replied.count, false, &job->err);
}

static bool send_rows(struct job *job, enum table_format format, const struct table *table,
                      struct row_range range)
{
    const struct chunk *chunk = table->fill ? NULL : table->held;
    range.first -= chunk ? chunk->first : 0;
    control_report(&job->control, "writing", 0, range.count);
    struct sink sink;
    bool ok = sink_open(&sink, job, format, table, range.count, &job->err) &&
              sink_add(&sink, chunk, range, &job->err) && sink_finish(&sink, &job->err);
    sink_close(&sink);
    return ok;
}

static bool send_reply(struct job *job, const struct table *table)
{
    struct row_range range = reply_range(job, table->rows);
    if (!table->arrays)
        return send_rows(job, FORMAT_JSON_ROWS, table, range);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column column = {table->arrays[i], table->columns[i].type};
        struct chunk chunk = {.columns = {table->held->columns[i]}};
        if (!send_rows(job, FORMAT_JSON_COLUMN, &(struct table){&column, 1, .held = &chunk}, range))
            return false;
    }
    return true;
}

static bool send_output(struct job *job, enum table_format format, const struct table *table)
{
    struct row_range all = {0, table->rows};
    if (!table->position_column || format_is_npy(format))
        return send_rows(job, format, table, all);
    struct column columns[MAX_COLUMNS] = {{table->position_column, NUMBER_UINT64}};
    struct chunk chunk = {0};
    memcpy(columns + 1, table->columns, table->column_count * sizeof *columns);
    memcpy(chunk.columns + 1, table->held->columns, table->column_count * sizeof *chunk.columns);
    return send_rows(job, format, &(struct table){columns, table->column_count + 1, .held = &chunk},
                     all);
}

bool delivery_write_as(struct job *job, const struct table *table, enum table_format format,
                       const struct table *written)
{
    if ((!replies_with_rows(job) || send_reply(job, table)) &&
        (!has(job, "output") || send_output(job, format, written)))
        return true;
    text_release(job->rows);
    job->rows = NULL;
    return false;
}

bool delivery_write(struct job *job, const struct table *table)
{
    return delivery_write_as(job, table, output_format(job->request->params, table), table);
}

void delivery_describe(const struct job *job, const struct table *table, json_t *result)
{
    uint64_t first = reply_range(job, table->rows).first;
    json_object_set_new(result, "total_rows", reply_count(table->rows));
    if (has(job, "output"))
        json_object_set_new(result, "rows_written", reply_count(table->rows));
    if (table->arrays && first && replies_with_rows(job))
        json_object_set_new(result, "offset", reply_count(first));
}
