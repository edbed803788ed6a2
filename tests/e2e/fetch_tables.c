/* A user of libgqd for test_c_library.py. Standard input is a JSON array of [method, params]. It
 * pipelines all but the last, calls that one, and then receives the rest. Each part of a table is
 * saved as ID.PART, once the handle is gone. It prints the replies, each with its parts' rows. */
#include "client/lib/gqd.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_REQUESTS = 1000, FDS_SEARCHED = 1024, FOREVER = -1 };

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < FDS_SEARCHED; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static void require(const struct gqd *gqd, bool ok)
{
    if (!ok)
        errx(1, "%s: %s", gqd_error_kind(gqd), gqd_error_message(gqd));
}

static json_t *save(const struct gqd_table *table, size_t id)
{
    json_t *rows = json_array();
    for (size_t i = 0; table && i < table->part_count; i++) {
        const struct gqd_part *part = &table->parts[i];
        char name[64];
        snprintf(name, sizeof name, "%zu.%zu", id, i);
        FILE *file = fopen(name, "wb");
        if (!file || fwrite(part->data, 1, part->size, file) != part->size || fclose(file) != 0)
            err(1, "%s", name);
        json_array_append_new(rows, json_integer((json_int_t)part->rows));
    }
    return rows;
}

int main(void)
{
    static json_t *replies[MOST_REQUESTS + 1];
    static struct gqd_table *tables[MOST_REQUESTS + 1];
    json_t *requests = json_loadf(stdin, 0, NULL);
    size_t count = json_array_size(requests);
    int open_before = open_descriptors();
    struct gqd *gqd = gqd_new();
    if (!gqd || count == 0 || count > MOST_REQUESTS)
        errx(1, "give 1 to %d requests", MOST_REQUESTS);
    require(gqd, gqd_connect(gqd, NULL, FOREVER));

    for (size_t id = 1; id <= count; id++) {
        const json_t *request = json_array_get(requests, id - 1);
        const char *method = json_string_value(json_array_get(request, 0));
        const json_t *params = json_array_get(request, 1);
        if (id < count) {
            require(gqd, gqd_send(gqd, method, params, NULL, 0, FOREVER) == (json_int_t)id);
            continue;
        }
        json_t *result = gqd_call(gqd, method, params, NULL, 0, NULL, NULL, FOREVER);
        require(gqd, result);
        replies[id] = json_pack("{so}", "result", result);
        tables[id] = gqd_take_table(gqd);
    }
    for (size_t waiting = count - 1; waiting > 0;) {
        json_t *message = gqd_receive(gqd, FOREVER);
        require(gqd, message);
        json_int_t id = json_integer_value(json_object_get(message, "id"));
        struct gqd_table *table = gqd_take_table(gqd);
        if (id) {
            replies[id] = json_incref(message);
            tables[id] = table;
            waiting--;
        } else if (table) {
            errx(1, "a notification has a table");
        }
        json_decref(message);
    }
    gqd_free(gqd);
    if (open_descriptors() != open_before)
        errx(1, "descriptors were left open");

    for (size_t id = 1; id <= count; id++) {
        json_object_set_new(replies[id], "part_rows", save(tables[id], id));
        json_dumpf(replies[id], stdout, 0);
        putchar('\n');
        json_decref(replies[id]);
        gqd_free_table(tables[id]);
    }
    json_decref(requests);
    return 0;
}
