#include "graph/read/foreign.h"

#include "graph/read/format.h"
#include "graph/read/sample.h"

#include <string.h>
#include <strings.h>

enum { LEADING_FIELDS = 5 };

/* A row split at blanks. */
struct words {
    struct field word[LEADING_FIELDS]; /* Empty where the row has no more. */
    uint64_t count_in[LEADING_FIELDS];
    uint32_t length;
    bool all_counts;
    uint64_t line;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool refuse_binary(const struct lines *start, const char *formats, struct error *err)
{
    static const struct {
        const char *magic, *name;
    } signatures[] = {
        {"\x93NUMPY", "a NumPy array (npy)"},      {"\x89HDF", "an HDF5 file"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook"}, {"PAR1\x15", "a Parquet file"},
        {"7z\xbc\xaf", "a 7-Zip archive"},         {"\x04\x22\x4d\x18", "compressed with LZ4"},
    };
    const char *text = start->at;
    size_t length = (size_t)(start->end - text);
    for (size_t i = 0; length && i < sizeof signatures / sizeof *signatures; i++)
        if (starts_with(text, signatures[i].magic))
            return error_set(err, ERR_BAD_INPUT,
                             "the input is %s, which cannot be read; save it as %s",
                             signatures[i].name, formats);
    bool has_mark = length > 2 && (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"));
    bool alternates =
        length > 4 && !text[0] == !text[2] && !text[1] == !text[3] && !text[0] != !text[1];
    if (has_mark || alternates)
        return error_set(err, ERR_BAD_INPUT,
                         "the input is UTF-16 or UTF-32 text; save it as UTF-8, or convert it with "
                         "iconv");
    const char *nul = memchr(text, '\0', length);
    return !nul || error_at_line(err, 1 + count_line_ends(text, (size_t)(nul - text)),
                                 "there is a NUL byte, so the input is damaged or is not UTF-8 "
                                 "text; check that it is the right file, and export it again");
}

/* Takes the next row that has any words; `length` is 0 if there is none. */
static struct words next_words(struct lines *lines)
{
    struct words words = {.all_counts = true};
    while (words.length == 0 && lines->at < lines->end) {
        struct row row = row_begin(lines, SEPARATOR_BLANKS);
        for (struct field field; row_next(&row, &field); words.length++) {
            uint64_t count;
            words.all_counts &= field_to_count(field, &count);
            if (words.length < LEADING_FIELDS) {
                words.word[words.length] = field;
                words.count_in[words.length] = count;
            }
        }
        words.line = row.line;
        *lines = row.rest;
    }
    return words;
}

/* "c" comments, then "p KIND VERTICES EDGES". */
static bool is_dimacs(struct lines lines)
{
    struct words words;
    do
        words = next_words(&lines);
    while (field_is_word(words.word[0], "c"));
    return words.length == 4 && field_is_word(words.word[0], "p") &&
           !field_is_number(words.word[1]) && field_is_number(words.word[2]) &&
           field_is_number(words.word[3]);
}

static bool has_tag(const char *text, const char *tags)
{
    text += *text == '"';
    return *text && strchr(tags, *text | ' ') && text[1] && strchr(" \t,;|\"", text[1]);
}

/* Rows tagged v and e, in a file that does not start as tve does: it has a title, no header or
 * other separators. As an edge list it would be a star round each tag. */
static bool has_tve_rows(struct lines lines)
{
    uint64_t titles = 0, vertices = 0, edges = 0;
    for (; lines.at < lines.end; lines_skip(&lines)) {
        const char *text = line_content(&lines);
        struct row row = row_begin(&lines, SEPARATOR_BLANKS);
        if (row.ended || is_only_separators(&row))
            continue;
        if (!has_tag(text, "tve")) {
            if (vertices + edges > 0 || ++titles > MOST_TITLE_ROWS)
                return false;
        } else if (has_tag(text, "ve")) {
            if (!is_digit(text[2 + strspn(text + 2, " \t,;|\"")]))
                return false;
            ++*(has_tag(text, "v") ? &vertices : &edges);
        }
    }
    return vertices >= 2 && vertices + edges > titles;
}

/* A count of vertices, then for each its degree and its neighbours. */
static bool is_lad(struct lines lines)
{
    struct words first = next_words(&lines);
    if (first.length != 1 || !first.all_counts)
        return false;
    uint64_t rows = 0;
    for (struct words words; (words = next_words(&lines)).length; rows++)
        if (!words.all_counts || words.count_in[0] != words.length - 1)
            return false;
    return rows > 0;
}

struct metis {
    uint64_t vertices, edges;
    uint64_t leading, stride; /* Numbers before a row's neighbours, and for each of them. */
    uint64_t imbalance;       /* Zero once each edge has been listed from both of its ends. */
};

static uint64_t arc_hash(uint64_t from, uint64_t to)
{
    uint64_t hash = (from << 32 | to) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Fails unless the row could be the adjacency list of `vertex`. */
static bool count_neighbours(struct metis *metis, struct row *row, uint64_t vertex,
                             uint64_t *degree)
{
    *degree = 0;
    for (struct field field; row_next(row, &field);) {
        uint64_t value;
        if (vertex > metis->vertices || !field_to_count(field, &value))
            return false;
        if (row->fields <= metis->leading || (row->fields - 1 - metis->leading) % metis->stride)
            continue;
        if (value == 0 || value > metis->vertices || value == vertex)
            return false;
        metis->imbalance += arc_hash(vertex, value) - arc_hash(value, vertex);
        ++*degree;
    }
    return row->fields == 0 || row->fields == metis->leading + *degree * metis->stride;
}

/* "VERTICES EDGES [FLAGS [WEIGHTS]]", then a line of neighbours for each vertex. Nothing marks the
 * format, so the lines must bear the first one out. */
static bool is_metis(struct lines lines, bool complete)
{
    struct words first = next_words(&lines);
    uint64_t flags = first.count_in[2], weights = first.length == 4 ? first.count_in[3] : 1;
    if (!first.all_counts || first.length < 2 || first.length > 4 || first.count_in[1] == 0 ||
        flags > 111 || flags % 10 > 1 || flags / 10 % 10 > 1)
        return false;
    struct metis metis = {.vertices = first.count_in[0],
                          .edges = first.count_in[1],
                          .leading = flags / 100 + flags / 10 % 10 * weights,
                          .stride = 1 + flags % 10};
    uint64_t vertex = 0, ends = 0, listed = 0, highest_degree = 0;
    while (lines.at < lines.end) {
        struct row row = row_begin(&lines, SEPARATOR_BLANKS);
        uint64_t degree;
        vertex += !is_comment_mark(*line_content(&lines));
        if (!count_neighbours(&metis, &row, vertex, &degree))
            return false;
        ends += degree;
        listed += degree > 0;
        highest_degree = degree > highest_degree ? degree : highest_degree;
        lines = row.rest;
    }
    if (complete)
        return ends == 2 * metis.edges && metis.imbalance == 0;
    /* Rows of one length are an edge list's, unless that length accounts for all the edges. */
    return ends <= 2 * metis.edges &&
           (ends != listed * highest_degree || highest_degree * metis.vertices == 2 * metis.edges);
}

/* Rows of whole numbers in many lengths. Two lengths are a column that is sometimes left out. */
static bool is_adjacency_list(struct lines lines)
{
    uint64_t lengths = 0;
    for (struct words words; (words = next_words(&lines)).length;) {
        if (!words.all_counts)
            return false;
        if (words.length >= 2)
            lengths |= UINT64_C(1) << words.length % 64;
    }
    return __builtin_popcountll(lengths) > 2;
}

/* Every row starts with its vertex and a colon, as in "1: 2 3". An IPv6 address ends in two. */
static bool is_headed_adjacency_list(struct lines lines)
{
    bool has_neighbours = false;
    for (struct words words; (words = next_words(&lines)).length;) {
        struct field head = words.word[0];
        if (head.quoted || head.length < 2 ||
            memchr(head.text, ':', head.length) != head.text + head.length - 1)
            return false;
        has_neighbours |= words.length > 1;
    }
    return has_neighbours;
}

static bool starts_json(struct field word)
{
    return word.length > 0 && !word.quoted && (*word.text == '{' || *word.text == '[') &&
           (word.length == 1 || strchr("\"{[", word.text[1]));
}

bool refuse_json(const struct lines *sample, const char *value, struct error *err)
{
    struct lines lines = *sample;
    struct words first = next_words(&lines);
    return !starts_json(first.word[0]) ||
           error_at_line(err, first.line,
                         "this looks like JSON, which cannot be read from a file; save it as CSV "
                         "under the header 'id,%s'",
                         value);
}

static const char *markup_name(struct lines lines)
{
    struct words first = next_words(&lines), second = next_words(&lines);
    if (first.length == 0)
        return NULL;
    const char *text = first.word[0].text;
    if (starts_with(text, "<?xml") || starts_with(text, "<graphml") || starts_with(text, "<gexf"))
        return "XML (GraphML or GEXF)";
    if (starts_with(text, "<!doctype") || starts_with(text, "<html"))
        return "a web page";
    if (starts_with(text, "*vertices") || starts_with(text, "*network"))
        return "a Pajek file";
    if (starts_with(text, "nodedef>"))
        return "a GDF file";
    if (starts_json(first.word[0]))
        return "JSON";
    if (field_is_word(first.word[0], "creator") && field_is_word(second.word[0], "graph"))
        return "a GML file";
    if (starts_with(text, "graph") || starts_with(text, "digraph") || starts_with(text, "strict")) {
        struct field last = first.word[first.length < LEADING_FIELDS ? first.length - 1 : 0];
        if (field_is_word(last, "[") || field_is_word(second.word[0], "["))
            return "a GML file";
        if (last.length && last.text[last.length - 1] == '{')
            return "a Graphviz DOT file";
    }
    return NULL;
}

static const char *foreign_name(const struct lines *sample, bool complete)
{
    return is_dimacs(*sample)            ? "a DIMACS file"
           : is_metis(*sample, complete) ? "a METIS file"
           : is_adjacency_list(*sample)  ? "an adjacency list (its rows differ in length)"
           : is_headed_adjacency_list(*sample)
               ? "an adjacency list (its rows start with an id and a colon)"
               : markup_name(*sample);
}

static bool holds_banner(const struct lines *lines)
{
    static const char banner[] = "%%MatrixMarket";
    size_t length = (size_t)(next_line(lines->at) - lines->at);
    return is_matrix_market_banner(lines) ||
           (*line_content(lines) != '#' && memmem(lines->at, length, banner, sizeof banner - 1));
}

bool refuse_foreign_text(const struct lines *sample, bool complete, struct error *err)
{
    struct lines lines = *sample;
    for (; lines.at < lines.end; lines_skip(&lines))
        if (holds_banner(&lines))
            return error_at_line(
                err, lines.number,
                "a Matrix Market banner must come first; remove what is before it");
    lines = *sample;
    uint64_t line = next_words(&lines).line;
    if (is_lad(*sample))
        return error_at_line(
            err, line,
            "this looks like a LAD file, but nothing marks that format; give format=lad, or "
            "format=edgelist with header=true if the other rows are edges");
    if (has_tve_rows(*sample))
        return error_at_line(
            err, line,
            "this looks like a tve file, but does not start as one; start it with 't # 0' and put "
            "blanks between its fields, or give format=edgelist if each row is an edge");
    const char *name = foreign_name(sample, complete);
    return !name || error_at_line(err, line,
                                  "this looks like %s, which cannot be read; convert it to an edge "
                                  "list, CSV or Matrix Market, or give format=edgelist if each row "
                                  "is an edge",
                                  name);
}
