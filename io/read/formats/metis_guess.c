/* Nothing marks a METIS file, so its lines must agree with the sizes in the first. The reader
 * checks all of it again, so a wrong guess from the start of a long text can only fail. */
#include "io/read/formats/format.h"
#include "io/read/formats/metis_lines.h"
#include "io/read/formats/symmetry.h"

/* An edge list does not list so many edges from both ends by chance. */
enum { TELLING_ARCS = 16 };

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
    bool ok = metis_skip_leading(line, &unused);
    while (ok && (ok = metis_next_neighbour(line, &neighbour, &weight, &unused)) && neighbour) {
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

static uint64_t count_vertex_lines(struct lines lines)
{
    struct metis_line line = {0};
    while (lines.at < lines.end)
        metis_line_begin(&line, &lines);
    return line.vertex;
}

bool starts_as_metis(const struct head *head)
{
    struct lines lines = head->lines;
    struct metis_header header;
    struct row row;
    if (!take_metis_header(&lines, &header, &row) || header.edges.count == 0)
        return false;
    bool complete = head->complete && !head->is_cut;
    struct evidence evidence = {.last_vertex = complete ? UINT64_MAX : count_vertex_lines(lines)};
    for (struct metis_line line = {.header = &header}; lines.at < lines.end;) {
        bool ok = !metis_line_begin(&line, &lines) || inspect_line(&line, &evidence);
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
