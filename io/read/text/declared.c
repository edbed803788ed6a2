#include "io/read/text/declared.h"

#include "graph/edges.h"

#include <inttypes.h>
#include <stdio.h>

struct digits digits_of(struct field count)
{
    struct digits digits;
    int room = sizeof digits.text - sizeof "...", length = (int)count.length;
    snprintf(digits.text, sizeof digits.text, "%.*s%s", length < room ? length : room, count.text,
             length > room ? "..." : "");
    return digits;
}

bool field_to_declared(struct field field, uint64_t line, struct declared *declared)
{
    if (!field_to_count(field, &declared->count))
        return false;
    declared->as_written = digits_of(field);
    declared->line = line;
    return true;
}

bool declared_vertices_fit(const struct declared *vertices, struct error *err)
{
    if (vertices->count <= MAX_VERTICES)
        return true;
    error_on_line(err, vertices->line,
                  "the size line declares %s vertices, but a graph can have at most %u; correct "
                  "it, or load the edges as an edge list",
                  vertices->as_written.text, MAX_VERTICES);
    err->kind = ERR_TOO_LARGE;
    return false;
}

bool declared_is_met(const struct declared *declared, uint64_t found, const char *things,
                     struct error *err)
{
    return found == declared->count ||
           error_on_line(err, declared->line,
                         "the size line declares %s %s, but the file has %" PRIu64 "; %s",
                         declared->as_written.text, things, found,
                         found < declared->count
                             ? "check that it is complete, or correct the size line"
                             : "correct the size line");
}
