#include "io/read/formats/foreign.h"

#include "io/read/formats/format.h"
#include "io/read/layout/sample.h"

#include <string.h>
#include <strings.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* The value for `encoding` if the text starts as UTF-16 or UTF-32 does, or NULL. */
static const char *wide_encoding(const char *text, size_t length)
{
    if (length < sizeof(uint32_t))
        return NULL;
    if (memcmp(text, "\xff\xfe\0\0", 4) == 0 || memcmp(text, "\0\0\xfe\xff", 4) == 0)
        return "utf-32";
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return "utf-16";
    if (!text[1] && !text[2] && !text[0] != !text[3])
        return text[0] ? "utf-32le" : "utf-32be";
    if (!text[0] == !text[2] && !text[1] == !text[3] && !text[0] != !text[1])
        return text[0] ? "utf-16le" : "utf-16be";
    return NULL;
}

bool refuse_binary(const struct lines *start, const char *formats, bool takes_encoding,
                   struct error *err)
{
    static const struct {
        const char *magic, *name;
    } signatures[] = {
        {"\x93NUMPY", "a NumPy array (npy)"},        {"\x89HDF", "an HDF5 file"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook"},   {"7z\xbc\xaf", "a 7-Zip archive"},
        {"\x04\x22\x4d\x18", "compressed with LZ4"},
    };
    const char *text = start->at;
    size_t length = (size_t)(start->end - text);
    if (length && starts_with(text, "PAR1\x15"))
        return error_set(
            err, ERR_BAD_INPUT,
            "the input is a Parquet file, which the daemon cannot read itself; give "
            "it to gqctl or Python, with format=parquet if it is piped, or save it as Arrow");
    for (size_t i = 0; length && i < sizeof signatures / sizeof *signatures; i++)
        if (starts_with(text, signatures[i].magic))
            return error_set(err, ERR_BAD_INPUT,
                             "the input is %s, which cannot be read; save it as %s",
                             signatures[i].name, formats);
    const char *encoding = wide_encoding(text, length);
    if (encoding)
        return error_set(err, ERR_BAD_INPUT,
                         "the input is UTF-16 or UTF-32 text; save it as UTF-8, or %s%s",
                         takes_encoding ? "give encoding=" : "convert it with iconv -f ", encoding);
    const char *nul = memchr(text, '\0', length);
    return !nul || error_on_line(err, 1 + count_line_ends(text, (size_t)(nul - text)),
                                 "there is a NUL byte, so the input is damaged or is not UTF-8 "
                                 "text; check that it is the right file, and export it again");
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

/* What holds for all the rows, split at blanks. */
struct survey {
    bool is_lad;    /* A count of vertices, then for each its degree and its neighbours. */
    bool is_ragged; /* Whole numbers in many lengths. Just two could be an optional column. */
    bool is_headed; /* As in "1: 2 3". An IPv6 address ends in two colons. */
    bool has_lone_field;
    uint64_t line; /* Of the first. */
};

/* Passes over rows of plain integers and notes their lengths. Most files have little else, and
 * splitting each such line would take longer than loading it. */
static void skip_digit_rows(struct lines *lines, uint64_t *lengths)
{
    for (; lines->at < lines->end; lines_skip(lines)) {
        uint32_t fields = 0;
        const char *at = lines->at;
        for (; is_digit(*at) || is_blank(*at); at++)
            fields += is_digit(*at) && !is_digit(at[1]);
        if (fields < 2 || !is_line_end(*at))
            return;
        *lengths |= UINT64_C(1) << fields % 64;
    }
}

static struct survey survey(struct lines lines)
{
    struct survey survey = {.is_lad = true, .is_headed = true};
    uint64_t rows = 0, lengths = 0, degree, count;
    bool all_counts = true;
    for (struct row row; (row = row_take_filled(&lines, SEPARATOR_BLANKS)).filled; rows++) {
        struct field head = row_field(&row, 0), field;
        for (struct row again = row_again(&row); all_counts && row_next(&again, &field);)
            all_counts = field_to_count(field, &count);
        survey.is_lad &= field_to_count(head, &degree) && row.fields - 1 == (rows ? degree : 0);
        survey.is_headed &= !head.quoted && head.length > 1 &&
                            memchr(head.text, ':', head.length) == head.text + head.length - 1;
        survey.line = rows ? survey.line : row.line;
        survey.has_lone_field |= row.fields < 2;
        lengths |= (uint64_t)(row.fields >= 2) << row.fields % 64;
        if (!all_counts && !survey.is_headed)
            break;
        if (!survey.is_lad && !survey.is_headed)
            skip_digit_rows(&lines, &lengths);
    }
    survey.is_lad &= all_counts && rows > 1;
    survey.is_ragged = all_counts && __builtin_popcountll(lengths) > 2;
    survey.is_headed &= lengths != 0;
    return survey;
}

bool is_headed_adjacency_list(struct lines lines)
{
    return survey(lines).is_headed;
}

bool refuse_metis_or_edge_list(const struct lines *sample, struct error *err)
{
    struct survey rows = survey(*sample);
    return rows.has_lone_field || rows.is_ragged ||
           error_on_line(err, rows.line,
                         "this could be a METIS file or an edge list; give format=metis if the "
                         "first row holds the sizes, or format=edgelist if each row is an edge");
}

bool refuse_bipartite(const struct lines *start, struct error *err)
{
    const char *text = start->at < start->end ? line_content(start) : "";
    return !(starts_with(text, "% bip ") || starts_with(text, "%bip ")) ||
           error_on_line(err, start->number,
                         "this is a bipartite graph from KONECT, which numbers each side from 1; "
                         "keep them apart with source_prefix=u, or give format=edgelist if equal "
                         "ids are one vertex");
}

static bool starts_json(struct field word)
{
    return word.length > 0 && !word.quoted && (*word.text == '{' || *word.text == '[') &&
           (word.length == 1 || strchr("\"{[", word.text[1]));
}

bool refuse_json(const struct lines *sample, const char *value, struct error *err)
{
    struct lines lines = *sample;
    struct row first = row_take_filled(&lines, SEPARATOR_BLANKS);
    return !first.filled || !starts_json(row_field(&first, 0)) ||
           error_on_line(err, first.line,
                         "this looks like JSON, which cannot be read from a file; save it as CSV "
                         "under the header 'id,%s'",
                         value);
}

static const char *markup_name(struct lines lines)
{
    static const char *const starts[][2] = {
        {"<?xml", "XML (GraphML or GEXF)"}, {"<graphml", "GraphML"},     {"<gexf", "GEXF"},
        {"<!doctype", "a web page"},        {"<html", "a web page"},     {"nodedef>", "a GDF file"},
        {"*vertices", "a Pajek file"},      {"*network", "a Pajek file"}};
    for (int rows = 0; rows <= MOST_TITLE_ROWS; rows++) {
        struct row row = row_take_filled(&lines, SEPARATOR_BLANKS);
        if (!row.filled)
            break;
        const char *text = row_field(&row, 0).text;
        for (size_t i = 0; rows == 0 && i < sizeof starts / sizeof *starts; i++)
            if (starts_with(text, starts[i][0]))
                return starts[i][1];
        if (rows == 0 && starts_json(row_field(&row, 0)))
            return "JSON";
        const char *next = row.fields > 1         ? row_field(&row, 1).text
                           : lines.at < lines.end ? line_content(&lines)
                                                  : "";
        if (field_is_word(row_field(&row, 0), "graph") && *next == '[')
            return "a GML file";
        struct field last = row_field(&row, row.width - 1);
        if (last.text[last.length - 1] == '{' &&
            (starts_with(text, "graph") || starts_with(text, "digraph") ||
             starts_with(text, "strict")))
            return "a Graphviz DOT file";
    }
    return NULL;
}

static bool holds_banner(const struct lines *lines)
{
    static const char banner[] = "%%MatrixMarket";
    size_t length = (size_t)(next_line(lines->at) - lines->at);
    return is_matrix_market_banner(lines) ||
           (*line_content(lines) != '#' && memmem(lines->at, length, banner, sizeof banner - 1));
}

/* Whether every byte is below the letters in ASCII, as digits and separators are. */
static bool has_no_words(const struct lines *lines)
{
    uint64_t bits = 0, word;
    const char *at = lines->at;
    for (; lines->end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        bits |= word;
    }
    for (; at < lines->end; at++)
        bits |= (unsigned char)*at;
    return !(bits & UINT64_C(0xc0c0c0c0c0c0c0c0));
}

bool refuse_foreign_text(const struct lines *sample, struct error *err)
{
    const char *end_of_words = has_no_words(sample) ? sample->at : sample->end;
    for (struct lines lines = *sample; lines.at < end_of_words; lines_skip(&lines)) {
        if (holds_banner(&lines))
            return error_on_line(
                err, lines.number,
                "a Matrix Market banner must come first; remove what is before it");
        if (is_dimacs_problem(&lines))
            return error_on_line(err, lines.number,
                                 "only comments may come before the p line of a DIMACS file; start "
                                 "them with c, or give format=edgelist if each row is an edge");
    }
    struct survey rows = survey(*sample);
    const char *name = markup_name(*sample),
               *advice = ", which cannot be read; convert it to an edge list, CSV or Matrix Market";
    if (rows.is_lad)
        return error_on_line(
            err, rows.line,
            "this looks like a LAD file, but nothing marks that format; give format=lad, or "
            "format=edgelist with header=true if the other rows are edges");
    if (has_tve_rows(*sample)) {
        name = "a tve file";
        advice =
            ", but does not start as one; start it with 't # 0' and put blanks between its fields";
    } else if (rows.is_headed || rows.is_ragged) {
        name = "an adjacency list";
        advice = rows.is_headed
                     ? ", since its rows start with an id and a colon; give format=adjlist"
                     : ", since its rows differ in length; give format=adjlist if each starts with "
                       "its vertex, format=metis if the first holds the sizes";
    }
    return !name ||
           error_on_line(err, rows.line,
                         "this looks like %s%s, or give format=edgelist if each row is an edge",
                         name, advice);
}
