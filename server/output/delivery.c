#include "server/output/delivery.h"

#include "server/jobs/graph_wait.h"
#include "server/output/sink.h"

/* Also the size of a write of .npy arrays, beside which the system calls cost little. */
enum { ROWS_PER_REPORT = 1 << 16 };

static bool has(const struct job *job, const char *parameter)
{
    return param_value(job->request->params, parameter);
}

bool delivery_begin(struct job *job, bool has_table, const char *how_to_get_one)
{
    static const char *const parameters[] = {"top", "offset", "output", "output_format"};
    for (size_t i = 0; !has_table && i < sizeof parameters / sizeof *parameters; i++)
        if (has(job, parameters[i]))
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "'%s' applies to rows, and there are none; %s", parameters[i],
                             how_to_get_one);
    job->writes = has_table && !job->only_estimate;
    return sink_check(job);
}

static bool replies_with_rows(const struct job *job)
{
    return !has(job, "output") || has(job, "top");
}

static struct row_range reply_range(const struct job *job, uint64_t total_rows)
{
    uint64_t offset = (uint64_t)param_integer(job->request->params, "offset", 0);
    uint64_t top = (uint64_t)param_integer(job->request->params, "top", INT64_MAX);
    uint64_t first = offset < total_rows ? offset : total_rows;
    return (struct row_range){first, top < total_rows - first ? top : total_rows - first};
}

bool delivery_range(struct job *job, uint64_t total_rows, struct row_range *range)
{
    struct row_range replied = reply_range(job, total_rows);
    *range = has(job, "output") ? (struct row_range){0, total_rows} : replied;
    return !replies_with_rows(job) || sink_check_reply_rows(job, replied.count);
}

bool delivery_begin_by_vertex(struct job *job, struct row_range *range)
{
    if (!delivery_begin(job, true, NULL))
        return false;
    job->version = job_acquire_graph(job, job->graph);
    return job->version &&
           (job->only_estimate || delivery_range(job, job->version->vertices, range));
}

static bool send_rows(struct job *job, enum table_format format, const struct table *table,
                      struct row_range range)
{
    struct sink sink;
    bool ok = sink_open(&sink, job, format, table, range.count);
    for (uint64_t done = 0; ok && done < range.count; done += ROWS_PER_REPORT) {
        uint64_t left = range.count - done;
        control_report(&job->control, "writing", done, range.count);
        ok = sink_add(&sink, (struct row_range){range.first + done,
                                                left < ROWS_PER_REPORT ? left : ROWS_PER_REPORT});
    }
    ok = ok && sink_finish(&sink);
    sink_close(&sink);
    return ok;
}

static bool send_output(struct job *job, enum table_format format, const struct table *table)
{
    if (send_rows(job, format, table, (struct row_range){0, table->rows}))
        return true;
    text_release(job->rows);
    job->rows = NULL;
    return false;
}

bool delivery_write_as(struct job *job, const struct table *table, uint64_t total_rows,
                       enum table_format format, const struct table *written)
{
    if (!has(job, "output"))
        return send_rows(job, FORMAT_JSON_ROWS, table, (struct row_range){0, table->rows});
    if (replies_with_rows(job) &&
        !send_rows(job, FORMAT_JSON_ROWS, table, reply_range(job, total_rows)))
        return false;
    return send_output(job, format, written);
}

bool delivery_write(struct job *job, const struct table *table, uint64_t total_rows)
{
    return delivery_write_as(job, table, total_rows, sink_output_format(job->request->params),
                             table);
}

bool delivery_write_arrays(struct job *job, const struct array_set *set)
{
    struct array_view view;
    for (size_t i = 0; replies_with_rows(job) && i < set->count; i++)
        if (!send_rows(job, FORMAT_JSON_COLUMN, arrays_view_one(&view, set, i),
                       reply_range(job, set->length)))
            return false;
    return !has(job, "output") ||
           send_output(job, sink_output_format(job->request->params), arrays_view_all(&view, set));
}

void delivery_describe(const struct job *job, uint64_t total_rows, json_t *result)
{
    json_object_set_new(result, "total_rows", reply_count(total_rows));
    if (has(job, "output"))
        json_object_set_new(result, "rows_written", reply_count(total_rows));
}

void delivery_describe_arrays(const struct job *job, uint64_t length, json_t *result)
{
    uint64_t first = reply_range(job, length).first;
    delivery_describe(job, length, result);
    if (first && replies_with_rows(job))
        json_object_set_new(result, "offset", reply_count(first));
}
