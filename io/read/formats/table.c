/* Edge lists, CSV and TSV: a row for each edge, with its ids in two of the columns. */
#include "io/read/collect/numbering.h"
#include "io/read/formats/edge_rows.h"
#include "io/read/formats/format.h"
#include "io/read/layout/ends.h"
#include "io/read/layout/first_row.h"

#include "graph/ids_table.h"
#include "io/read/layout/find_layout.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A name that is likely to be an integer misspelt or missing, as pandas writes 7.0 and NaN. */
static bool find_odd_name(const struct ids *ids, struct id *name)
{
    enum { MOST_TRIED = 1 << 16 }; /* It is only for a warning, which must not slow a load. */
    static const char *const gaps[] = {"NaN",  "nan",  "NA",   "N/A", "n/a",
                                       "NULL", "null", "None", "\\N"};
    uint32_t first = ids->newest->integer_count, vertex;
    if (first == 0 || first == ids_count(ids))
        return false;
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        *name = (struct id){.name = gaps[i], .length = strlen(gaps[i])};
        if (ids_find(ids, *name, &vertex))
            return true;
    }
    /* Names that start with a digit come before those that start with a letter. */
    for (vertex = first; vertex < ids_count(ids) && vertex - first < MOST_TRIED; vertex++) {
        *name = ids_get(ids, vertex);
        if (field_is_number((struct field){(char *)name->name, name->length, false}) &&
            (memchr(name->name, '.', name->length) || memchr(name->name, ',', name->length)))
            return true;
    }
    return false;
}

static void warn(uint64_t edges, struct read_result *result)
{
    warn_of_skipped_rows(edges, result);
    struct id name;
    if (result->ids && find_odd_name(result->ids, &name))
        snprintf(result->warnings[WARNING_ODD_NAME], sizeof *result->warnings,
                 "some ids are integers, but %s is a name and so a vertex of its own; if that is "
                 "not meant, write each id as plain digits and remove the rows that lack one",
                 quote_id(name).text);
}

static void describe(const struct layout *layout, uint64_t edges, struct read_result *result)
{
    bool bare =
        layout->separator == SEPARATOR_BLANKS || (layout->separator == '\t' && !layout->has_header);
    if (!result->format)
        result->format = bare ? "edgelist" : "csv";
    result->separator[0] = layout->separator;
    result->header = layout->has_header;
    result->title_lines = layout->title_lines;
    result->column_count = layout->weighted && edges > 0 ? 3 : 2;
    memcpy(result->columns, layout->used, sizeof result->columns);
    memcpy(result->id_spaces, layout->id_spaces, sizeof result->id_spaces);
}

bool read_table(struct head *head, const struct read_options *given, struct collection *collection,
                struct read_result *result, struct error *err)
{
    struct read_options told = *given, *options = &told;
    struct table_kind kind = {options, end_naming, .known = options->batch_for,
                              .has_no_options = options->is_pattern};
    struct layout layout;
    if (!find_layout(head, &kind, 0, &layout, err))
        return false;
    for (size_t end = 0; end < 2; end++)
        options->prefixes[end] =
            *layout.id_spaces[end] ? layout.id_spaces[end] : given->prefixes[end];
    /* Prefixes say that the ends share no ids, and this format that they come first. */
    bool ends_are_told = options->prefixes[0] || options->prefixes[1] ||
                         (options->format && strcmp(options->format, "edgelist") == 0);
    if (!ends_are_told && !check_ends(head, &layout, err))
        return false;
    struct first_row first;
    first_row_note(&first, head->lines, &layout);
    if (!read_edge_rows(head, &layout, options, collection, result, err) ||
        !decimal_marks_check(&collection->marks, layout.separator, err))
        return false;
    if (collection->edges.count == 0 && !layout.has_header && !options->batch_for)
        return error_no_rows(err);
    if (first_row_is_in_doubt(&first, collection->edges.count + result->skipped.count) &&
        !((result->ids = number_vertices(collection, err)) &&
          first_row_judge(&first, &collection->edges, collection->control, result, err)))
        return false;
    collection->edges.directed = options->directed == CHOICE_YES;
    if (!finish_rows(collection, options, result, err))
        return false;

    describe(&layout, collection->edges.count, result);
    warn(collection->edges.count, result);
    result->skips_bad_rows = options->skips_bad_rows;
    return true;
}
