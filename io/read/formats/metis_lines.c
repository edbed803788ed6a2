#include "io/read/formats/metis_lines.h"

#include <inttypes.h>

bool take_metis_header(struct lines *lines, struct metis_header *header, struct row *row)
{
    enum { VERTICES, EDGES, FMT, NCON, FIELDS };
    struct field fields[FIELDS] = {0};
    struct error unused;
    *row = (struct row){0};
    while (row->fields == 0 && lines->at < lines->end)
        if (!split_at_blanks(lines, fields, FIELDS, row, &unused))
            return false;
    uint64_t fmt = 0, ncon = 0;
    if (row->fields > FIELDS ||
        !field_to_declared(fields[VERTICES], row->line, &header->vertices) ||
        !field_to_declared(fields[EDGES], row->line, &header->edges) ||
        (row->fields > FMT && !field_to_count(fields[FMT], &fmt)) ||
        (row->fields > NCON && !field_to_count(fields[NCON], &ncon)))
        return false;
    uint64_t sizes = fmt / 100, vertex_weights = fmt / 10 % 10, edge_weights = fmt % 10;
    header->leading = sizes + vertex_weights * (ncon ? ncon : 1);
    header->has_edge_weights = edge_weights;
    return sizes <= 1 && vertex_weights <= 1 && edge_weights <= 1 &&
           ncon <= (vertex_weights ? INT32_MAX : 1);
}

bool metis_line_begin(struct metis_line *line, struct lines *lines)
{
    const char dos_end_of_file = 0x1a;
    line->at = line_content(lines);
    line->number = lines->number;
    lines_skip(lines);
    bool is_vertex = !is_comment_mark(*line->at) && *line->at != dos_end_of_file;
    line->vertex += is_vertex;
    return is_vertex;
}

/* Empty at the end of the line. `*count` is UINT64_MAX unless the word is a few digits. */
static inline struct field next_word(struct metis_line *line, uint64_t *count)
{
    enum { MOST_DIGITS = 19 };
    char *start = line->at;
    while (is_blank(*start))
        start++;
    char *at = start;
    uint64_t value = 0;
    for (; is_digit(*at) && at - start < MOST_DIGITS; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    for (; !is_blank(*at) && !is_line_end(*at); at++)
        value = UINT64_MAX;
    *count = value;
    line->at = at;
    return (struct field){start, (size_t)(at - start), false};
}

static bool take_number(struct metis_line *line, const char *what, struct field *word,
                        struct error *err)
{
    uint64_t count;
    *word = next_word(line, &count);
    if (word->length > 0 && (count != UINT64_MAX || field_is_number(*word)))
        return true;
    return error_on_line(err, line->number,
                         "the size line's fmt calls for %s, but vertex %" PRIu64 " has %s there; "
                         "correct one of them",
                         what, line->vertex, word->length ? quote_field(*word).text : "nothing");
}

bool metis_skip_leading(struct metis_line *line, struct error *err)
{
    if (line->vertex > line->header->vertices.count)
        return is_line_end(*line->at) ||
               error_on_line(err, line->number,
                             "%s follows the last of the %s declared vertices; correct the size "
                             "line, or remove blank lines that are not vertices",
                             quote_line(line->at).text, line->header->vertices.as_written.text);
    struct field unused;
    for (uint64_t i = 0; i < line->header->leading; i++)
        if (!take_number(line, "a size or a weight before the neighbours", &unused, err))
            return false;
    return true;
}

bool metis_next_neighbour(struct metis_line *line, uint64_t *neighbour, struct field *weight,
                          struct error *err)
{
    const struct metis_header *header = line->header;
    struct field word = next_word(line, neighbour);
    if (word.length == 0)
        return true;
    if (*neighbour == 0 || *neighbour > header->vertices.count)
        return error_on_line(err, line->number,
                             "the neighbour %s is not a whole number from 1 to %s; correct it or "
                             "the size line (METIS counts from 1)",
                             quote_field(word).text, header->vertices.as_written.text);
    if (*neighbour == line->vertex)
        return error_on_line(err, line->number,
                             "vertex %" PRIu64 " lists itself, which METIS forbids; remove the "
                             "loop, or a blank line above that is not a vertex",
                             line->vertex);
    return !header->has_edge_weights ||
           take_number(line, "a weight after each neighbour", weight, err);
}
