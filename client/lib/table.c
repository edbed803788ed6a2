/* Tables that come as memory files. They are mapped as soon as their reply is whole, which reads
 * nothing, so that replies waiting in the inbox use up none of the process's descriptors. */
#include "client/lib/handle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct mapped_table {
    struct gqd_table table; /* First, so that it is freed by its own address. */
    struct gqd_part parts[MAX_REQUEST_FDS];
};

void gqd_free_table(struct gqd_table *table)
{
    for (size_t i = 0; table && i < table->part_count; i++)
        if (table->parts[i].size)
            munmap((void *)table->parts[i].data, table->parts[i].size);
    free(table);
}

void gqd_close_arrived(struct gqd *gqd, size_t count)
{
    for (size_t i = 0; i < count; i++)
        close(gqd->arrived[i]);
    gqd->arrived_count -= count;
    memmove(gqd->arrived, gqd->arrived + count, gqd->arrived_count * sizeof *gqd->arrived);
}

static bool map_part(struct gqd *gqd, const json_t *described, size_t i, struct gqd_part *part)
{
    json_int_t index, rows, bytes;
    struct stat file;
    if (json_unpack((json_t *)described, "{sI sI sI}", "fd", &index, "rows", &rows, "bytes",
                    &bytes) != 0 ||
        index != (json_int_t)i || rows < 0 || fstat(gqd->arrived[i], &file) != 0 ||
        file.st_size != bytes)
        return gqd_fail(gqd, "bad_reply", "part %zu of a table is not as its reply describes", i);
    /* Private, because before Linux 6.7 a sealed file cannot be mapped as shared, even to read. */
    const void *data = bytes ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, gqd->arrived[i], 0) : "";
    if (data == MAP_FAILED)
        return gqd_fail(gqd, errno == ENOMEM ? "out_of_memory" : "bad_reply",
                        "cannot map part %zu of a table: %s", i, strerror(errno));
    *part = (struct gqd_part){data, bytes, rows};
    return true;
}

bool gqd_map_arrived(struct gqd *gqd, struct message *message)
{
    const json_t *result = json_object_get(message->value, "result");
    const json_t *parts = json_object_get(result, "parts");
    json_int_t count = json_integer_value(json_object_get(result, "fds"));
    if (count == 0)
        return true;
    if (count > MAX_REQUEST_FDS || (size_t)count > gqd->arrived_count ||
        (size_t)count != json_array_size(parts))
        return gqd_fail(gqd, "bad_reply",
                        "a reply announces %lld memory files, lists %zu and came with %zu",
                        (long long)count, json_array_size(parts), gqd->arrived_count);
    struct mapped_table *mapped = malloc(sizeof *mapped);
    if (!mapped)
        return gqd_fail_no_memory(gqd);
    mapped->table = (struct gqd_table){.parts = mapped->parts};
    message->table = &mapped->table;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (!map_part(gqd, json_array_get(parts, i), i, &mapped->parts[i]))
            return false;
        mapped->table.part_count++;
    }
    gqd_close_arrived(gqd, count);
    return true;
}

void gqd_offer_table(struct gqd *gqd, struct gqd_table *table)
{
    gqd_free_table(gqd->offered);
    gqd->offered = table;
}

struct gqd_table *gqd_take_table(struct gqd *gqd)
{
    struct gqd_table *table = gqd->offered;
    gqd->offered = NULL;
    if (!table)
        gqd_fail(gqd, "no_table",
                 "the last reply has no table to take; ask with \"output\": {\"memory\": true}");
    return table;
}
