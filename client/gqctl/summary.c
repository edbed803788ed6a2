#include "client/gqctl/summary.h"

#include "client/gqctl/connection.h"
#include "client/gqctl/json_text.h"
#include "client/gqctl/output.h"
#include "client/gqctl/render.h"
#include "client/gqctl/text.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *method, *key;
} sources[] = {
    {"server.info", "info"},
    {"server.stats", "stats"},
    {"graph.list", "graphs"},
    {"job.list", "jobs"},
};

bool summary_is_asked(const struct options *options)
{
    return options->word_count == 1 && strcmp(options->words[0], "status") == 0;
}

/* Each result under its key; a list stands for the result that holds it. NULL on failure. */
static json_t *gather(struct gqd *gqd)
{
    json_t *all = json_object();
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        json_t *result = gqd_call(gqd, sources[i].method, NULL, NULL, 0, NULL, NULL, NO_TIMEOUT);
        if (!result) {
            json_decref(all);
            return NULL;
        }
        json_t *list = json_object_get(result, sources[i].key);
        json_object_set(all, sources[i].key, json_is_array(list) ? list : result);
        json_decref(result);
    }
    return all;
}

static json_t *member(const json_t *object, const char *group, const char *key)
{
    return json_object_get(json_object_get(object, group), key);
}

static struct amount size_of(const json_t *bytes)
{
    return amount_of_bytes(json_number_value(bytes));
}

static struct amount duration_of(const json_t *ms)
{
    return amount_of_ms(json_number_value(ms));
}

static json_t *usage_of(const json_t *used, const json_t *budget)
{
    return json_sprintf("%s of %s", size_of(used).text, size_of(budget).text);
}

static json_t *columns_of(const json_t *row, const char *const *keys)
{
    json_t *chosen = json_object();
    for (; *keys; keys++)
        json_object_set(chosen, *keys, json_object_get(row, *keys));
    return chosen;
}

static json_t *graph_rows(const json_t *graphs)
{
    static const char *const keys[] = {"graph",    "version", "vertices", "edges",
                                       "location", "owner",   NULL};
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(graphs); i++) {
        const json_t *graph = json_array_get(graphs, i);
        json_t *row = columns_of(graph, keys);
        json_object_set_new(row, "size",
                            json_string(size_of(json_object_get(graph, "bytes")).text));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *unfinished_job_rows(const json_t *jobs)
{
    static const char *const keys[] = {"job", "method", "graph", "state", "progress", NULL};
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        const char *state = json_string_value(json_object_get(job, "state"));
        if (!state || (strcmp(state, "queued") != 0 && strcmp(state, "running") != 0))
            continue;
        json_t *row = columns_of(job, keys);
        json_object_set_new(row, "elapsed",
                            json_string(duration_of(json_object_get(job, "elapsed_ms")).text));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *job_counts(const json_t *stats)
{
    return json_sprintf("%.0f running, %.0f queued; %.0f done, %.0f failed, %.0f cancelled",
                        json_number_value(member(stats, "jobs", "running")),
                        json_number_value(member(stats, "jobs", "queued")),
                        json_number_value(member(stats, "jobs", "done")),
                        json_number_value(member(stats, "jobs", "failed")),
                        json_number_value(member(stats, "jobs", "cancelled")));
}

static json_t *condense(const json_t *all)
{
    const json_t *info = json_object_get(all, "info"), *stats = json_object_get(all, "stats");
    const json_t *device = json_array_get(json_object_get(info, "devices"), 0);
    return json_pack(
        "{sO? sO? sO? sO? ss so so so so so}", "gqd", json_object_get(info, "version"), "engine",
        json_object_get(info, "engine"), "device", json_object_get(device, "name"), "healthy",
        json_object_get(info, "healthy"), "up",
        duration_of(json_object_get(stats, "uptime_ms")).text, "memory",
        usage_of(member(stats, "memory", "used"), member(stats, "memory", "budget")), "host memory",
        usage_of(member(stats, "memory", "host_used"), member(info, "limits", "host_memory_bytes")),
        "jobs", job_counts(stats), "graphs", graph_rows(json_object_get(all, "graphs")),
        "unfinished", unfinished_job_rows(json_object_get(all, "jobs")));
}

static enum status write_summary(FILE *stream, json_t *all, bool is_for_people)
{
    if (!is_for_people) {
        json_text_write(stream, all);
        return STATUS_DONE;
    }
    json_t *condensed = condense(all);
    bool ok = condensed && render_result(stream, NULL, condensed, SIZE_MAX);
    json_decref(condensed);
    return ok ? STATUS_DONE : fail_no_memory();
}

enum status summary_show(struct gqd *gqd, const struct options *options)
{
    enum status status = connection_open(gqd, options);
    if (status != STATUS_DONE)
        return status;
    json_t *all = gather(gqd);
    if (!all)
        return fail_as_client(gqd, NULL);
    struct output output;
    status = output_open_for(&output, options->output, OUTPUT_RESULT);
    if (status == STATUS_DONE)
        status = write_summary(output.stream, all, !options->json && isatty(fileno(output.stream)));
    status = output_close(&output, status);
    if (status == STATUS_DONE && !json_is_true(member(all, "info", "healthy")))
        status = fail(STATUS_FAILED, "the daemon is not healthy; see its log");
    json_decref(all);
    return status;
}
