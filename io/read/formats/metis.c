/* METIS: "VERTICES EDGES [FMT [NCON]]", then a line for each vertex with its size, its weights and
 * its neighbours, counted from 1. A blank line is a vertex without any. A line's place tells its
 * vertex, so the lines are read in order on one thread. Each edge is listed from both ends, and is
 * kept from its lower end. */
#include "io/read/formats/format.h"
#include "io/read/text/declared.h"
#include "runtime/counted.h"

#include <inttypes.h>
#include <string.h>

struct metis_header {
    struct declared vertices, edges;
    uint64_t leading; /* Numbers before a vertex's neighbours. */
    bool has_edge_weights;
};

/* A line that is being read. These have no limit on their length, since a hub's is long. */
struct metis_line {
    const struct metis_header *header;
    char *at;
    uint64_t number, vertex; /* Both from 1. */
};

/* Takes the first row off `lines`. False unless it is such a header; `row` is then that row. */
static bool take_header(struct lines *lines, struct metis_header *header, struct row *row)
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

/* Starts `line` at the first of `lines`, and moves them on. False if it is a comment. */
static bool begin_line(struct metis_line *line, struct lines *lines)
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

/* Once for each line that is no comment: passes over the vertex's size and weights. */
static bool skip_leading(struct metis_line *line, struct error *err)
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

/* `*neighbour` is 0 at the end of the line. `weight` is set only if the file has edge weights. */
static bool next_neighbour(struct metis_line *line, uint64_t *neighbour, struct field *weight,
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

struct metis {
    struct metis_header header;
    bool directed, weighted;
    struct collector collector;
    uint64_t arcs, balance, weight_balance;
    uint32_t *lower_balances; /* For each vertex so far, of its arcs to lower ones. */
};

static bool read_header(struct head *head, const struct read_options *options,
                        struct metis_header *header, struct error *err)
{
    struct row row;
    if (!take_header(&head->lines, header, &row))
        return !row.start || (row.fields == 0 && !row.fault)
                   ? error_no_rows(err)
                   : error_on_line(err, row.line,
                                   "a METIS file starts with 'VERTICES EDGES [FMT [NCON]]', where "
                                   "FMT is up to three digits 0 or 1, but this one starts with %s; "
                                   "correct it, or give another format",
                                   quote_line(row.start).text);
    if (options->weighted && !header->has_edge_weights)
        return error_on_line(err, row.line,
                             "this METIS file has no edge weights; give one whose fmt ends in 1%s",
                             weights_alternative(options));
    return declared_vertices_fit(&header->vertices, err);
}

static bool add_arc(struct metis *metis, const struct metis_line *line, uint64_t neighbour,
                    struct field weight_text, struct error *err)
{
    struct collector *collector = &metis->collector;
    double weight = 0;
    if (metis->weighted) {
        if (!collector_read_weight(collector, weight_text, line->number, &weight, err))
            return false;
        uint64_t bits;
        memcpy(&bits, &weight, sizeof bits);
        metis->weight_balance += arc_balance(line->vertex, neighbour, bits);
    }
    if (neighbour < line->vertex && !metis->directed)
        return true;
    if (collector->next == collector->end && !collector_make_room(collector, err))
        return false;
    *collector->next++ = (struct edge){(uint32_t)line->vertex - 1, (uint32_t)neighbour - 1};
    /* Runs of weights are put in order by this number, and one line can have several. */
    return !metis->weighted || collector_weigh(collector, weight, metis->arcs, err);
}

static bool note_balance(struct metis *metis, uint64_t vertex, uint64_t balance, struct error *err)
{
    if (!COUNTED_GROW(metis->collector.into->budget, metis->lower_balances, vertex, err))
        return false;
    metis->lower_balances[vertex - 1] = (uint32_t)balance;
    return true;
}

static bool read_vertex(struct metis *metis, struct metis_line *line, struct error *err)
{
    if (!skip_leading(line, err))
        return false;
    if (line->vertex > metis->header.vertices.count)
        return true;
    uint64_t neighbour, lower_balance = 0;
    for (struct field weight = {0}; next_neighbour(line, &neighbour, &weight, err);) {
        if (neighbour == 0)
            return note_balance(metis, line->vertex, lower_balance, err);
        uint64_t balance = arc_balance(line->vertex, neighbour, 0);
        metis->balance += balance;
        lower_balance += neighbour < line->vertex ? balance : 0;
        metis->arcs++;
        if (!add_arc(metis, line, neighbour, weight, err))
            break;
    }
    return false;
}

static bool read_vertices(struct metis *metis, struct head *head, struct error *err)
{
    const struct declared *vertices = &metis->header.vertices;
    struct metis_line line = {.header = &metis->header};
    head_take_long_lines(head);
    do {
        if (!head_fill(head, err))
            return false;
        while (head->lines.at < head->lines.end)
            if (begin_line(&line, &head->lines) && !read_vertex(metis, &line, err))
                return false;
    } while (!head->complete);
    /* An empty last line that has no line end cannot be seen. */
    if (line.vertex + 1 == vertices->count && metis->header.leading == 0)
        return note_balance(metis, vertices->count, 0, err);
    return line.vertex >= vertices->count ||
           declared_is_met(vertices, line.vertex, "vertices", err);
}

static bool refuse_asymmetry(struct metis *metis, const struct edge_list *edges, struct error *err)
{
    uint32_t *balances = metis->lower_balances, vertex = 1;
    for (size_t b = 0; b < edges->block_count; b++) {
        for (size_t i = 0; i < edges->blocks[b].count; i++) {
            struct edge edge = edges->blocks[b].edges[i];
            if (edge.source < edge.target)
                balances[edge.target] += (uint32_t)arc_balance(edge.source + 1, edge.target + 1, 0);
        }
    }
    while (vertex < metis->header.vertices.count && balances[vertex - 1] == 0)
        vertex++;
    return error_set(err, ERR_BAD_INPUT,
                     "the neighbours of vertex %u are not the vertices that list it, but METIS "
                     "lists each edge from both ends; correct them, remove blank lines that are "
                     "not vertices, or give format=edgelist if each row is an edge",
                     vertex);
}

static bool check_edges(struct metis *metis, const struct collection *collection, struct error *err)
{
    if (metis->balance != 0)
        return refuse_asymmetry(metis, &collection->edges, err);
    if (metis->weight_balance != 0)
        return error_set(err, ERR_BAD_INPUT,
                         "an edge has a different weight at each of its ends, which METIS forbids; "
                         "correct the weights, or list the arcs as CSV");
    return declared_is_met(&metis->header.edges, metis->arcs / 2, "edges", err) &&
           decimal_marks_check(&collection->marks, SEPARATOR_BLANKS, err);
}

bool read_metis(struct head *head, const struct read_options *options,
                struct collection *collection, struct read_result *result, struct error *err)
{
    struct metis metis = {.directed = options->directed == CHOICE_YES,
                          .weighted = options->weighted,
                          .collector.into = collection};
    bool ok = read_header(head, options, &metis.header, err) && read_vertices(&metis, head, err) &&
              collector_flush(&metis.collector, err);
    collector_close(&metis.collector);
    ok = ok && check_edges(&metis, collection, err);
    counted_free(metis.lower_balances);
    collection->edges.directed = metis.directed;
    return ok &&
           declare_vertices(collection, 1, (uint32_t)metis.header.vertices.count, result, err) &&
           finish_rows(collection, options, result, err);
}

/* Nothing marks a METIS file, so its lines must agree with the sizes in the first. The reader
 * checks all of it again, so a wrong guess from the start of a long text can only fail. */

/* An edge list does not list so many edges from both ends by chance. */
enum { TELLING_ARCS = 16 };
enum { FIRST_LINES = 256 };

struct evidence {
    uint64_t last_vertex; /* Whose line is in the sample. */
    uint64_t arcs, listing_vertices, highest_degree;
    uint64_t inner_arcs, balance; /* Of the arcs between vertices up to the last. */
};

static bool inspect_line(struct metis_line *line, struct evidence *evidence)
{
    struct error unused;
    struct field weight;
    uint64_t neighbour, degree = 0;
    bool ok = skip_leading(line, &unused);
    while (ok && (ok = next_neighbour(line, &neighbour, &weight, &unused)) && neighbour) {
        degree++;
        if (neighbour <= evidence->last_vertex) {
            evidence->inner_arcs++;
            evidence->balance += arc_balance(line->vertex, neighbour, 0);
        }
    }
    evidence->arcs += degree;
    evidence->listing_vertices += degree > 0;
    if (degree > evidence->highest_degree)
        evidence->highest_degree = degree;
    return ok;
}

/* As nearly every edge list does, which spares counting all its lines. */
static bool soon_fails(const struct metis_header *header, struct lines lines)
{
    struct evidence evidence = {0};
    for (struct metis_line line = {.header = header};
         lines.at < lines.end && line.vertex < FIRST_LINES;)
        if (begin_line(&line, &lines) && !inspect_line(&line, &evidence))
            return true;
    return false;
}

static uint64_t count_vertex_lines(struct lines lines)
{
    struct metis_line line = {0};
    while (lines.at < lines.end)
        begin_line(&line, &lines);
    return line.vertex;
}

bool starts_as_metis(const struct head *head)
{
    struct lines lines = head->lines;
    struct metis_header header;
    struct row row;
    if (!take_header(&lines, &header, &row) || header.edges.count == 0)
        return false;
    bool complete = head->complete && !head->is_cut;
    if (!head->is_cut && soon_fails(&header, lines))
        return false;
    struct evidence evidence = {.last_vertex = complete ? UINT64_MAX : count_vertex_lines(lines)};
    for (struct metis_line line = {.header = &header}; lines.at < lines.end;) {
        bool ok = !begin_line(&line, &lines) || inspect_line(&line, &evidence);
        /* No table has such a row. Its last number may have lost digits. */
        if (head->is_cut && line.at + 1 == lines.end)
            return evidence.highest_degree >= TELLING_ARCS;
        if (!ok)
            return false;
    }
    uint64_t edges = header.edges.count, degree = evidence.highest_degree;
    if (evidence.balance != 0 || evidence.arcs / 2 > edges)
        return false;
    if (complete)
        return evidence.arcs / 2 == edges;
    /* Rows of one length are an edge list's, without further evidence. */
    return evidence.arcs != evidence.listing_vertices * degree ||
           degree * header.vertices.count == 2 * edges || evidence.inner_arcs >= TELLING_ARCS;
}
