/* Adjacency lists, as NetworkX writes them: a vertex and then its neighbours on each line. A hub's
 * line has no limit on its length, so the lines are read on one thread.
 *
 * A vertex that is alone on its line is numbered as a loop, in blocks that are then dropped. */
#include "io/read/collect/numbering.h"
#include "io/read/formats/foreign.h"
#include "io/read/formats/format.h"
#include "io/read/layout/separator.h"
#include "runtime/counted.h"

#include <string.h>

struct lists {
    char separator;
    struct row_shape shape;
    uint64_t comments;
    bool has_separator, has_colons;
    struct collector edges, isolated;
    size_t *isolated_blocks, isolated_block_count; /* Their indexes, which rise. */
};

static bool may_be_several(struct id name)
{
    return memchr(name.name, ',', name.length) || memchr(name.name, ';', name.length) ||
           memmem(name.name, name.length, "\xc2\xa0", 2);
}

static bool read_id(const struct lists *lists, struct field field, uint64_t line, struct id *id,
                    struct error *err)
{
    *id = field_to_id(field);
    if (!id->name)
        return true;
    const char *fault = id_name_fault(id->name, id->length);
    if (!fault && !field.quoted && *id->name == '{')
        fault = "starts like attributes, which an adjacency list cannot have; write the graph as "
                "an edge list";
    if (!fault && !field.quoted && !lists->has_separator && may_be_several(*id))
        fault = "holds a comma, a semicolon or a no-break space; give the separator or put blanks "
                "between the ids, or give separator=whitespace if this is one id";
    return !fault || error_on_line(err, line, "the id %s %s", quote_id(*id).text, fault);
}

static bool add_isolated(struct lists *lists, struct id id, struct error *err)
{
    struct collector *isolated = &lists->isolated;
    if (!collector_add(isolated, (struct id[]){id, id}, err))
        return false;
    if (isolated->next - 1 != isolated->block)
        return true;
    if (!COUNTED_GROW(isolated->into->budget, lists->isolated_blocks,
                      lists->isolated_block_count + 1, err))
        return false;
    lists->isolated_blocks[lists->isolated_block_count++] = isolated->block_index;
    return true;
}

static bool read_list(struct lists *lists, struct lines *lines, struct error *err)
{
    struct row row = row_begin(lines, lists->separator);
    if (!settle_comment(&lists->shape, &row, &lists->comments, err))
        return false;
    enum choice comments = lists->shape.kind->options->comments;
    row.has_only_ids = comments != CHOICE_YES;
    struct id ends[2] = {0};
    for (struct field field; row_next(&row, &field);) {
        if (field.length == 0 && !field.quoted)
            continue;
        if (row.fields > 2 && !field.quoted && *field.text == '#' && comments == CHOICE_AUTO &&
            lists->separator == SEPARATOR_BLANKS && !lists->shape.has_marked_ids)
            return error_on_line(
                err, row.line,
                "%s could start a comment or be a neighbour; give comments=true or "
                "comments=false",
                quote_field(field).text);
        bool is_first = row.filled == 1 && field.length > 0;
        if (is_first && row.fields > 1)
            return error_on_line(err, row.line,
                                 "the row has neighbours but no vertex before them; fill it in");
        field.length -= is_first && lists->has_colons && field.text[field.length - 1] == ':';
        if (!read_id(lists, field, row.line, &ends[!is_first], err) ||
            (!is_first && !collector_add(&lists->edges, ends, err)))
            return false;
    }
    *lines = row.rest;
    if (lines->number > row.line + 1) /* Whether the quote closes may depend on what is held. */
        row.fault = ROW_OPEN_QUOTE;
    return row.fault ? row_check(&row, err) : row.filled != 1 || add_isolated(lists, ends[0], err);
}

static bool read_lists(struct lists *lists, struct head *head, struct error *err)
{
    for (;;) {
        while (head->lines.at < head->lines.end)
            if (!read_list(lists, &head->lines, err))
                return false;
        if (head->complete)
            return !head->is_cut ||
                   error_on_line(err, head->lines.number - 1,
                                 "there is a NUL byte; check that the input is undamaged text");
        if (!head_fill(head, err))
            return false;
    }
}

static void drop_isolated(const struct lists *lists, struct edge_list *edges)
{
    size_t kept = 0, dropped = 0;
    for (size_t i = 0; i < edges->block_count; i++) {
        if (dropped < lists->isolated_block_count && lists->isolated_blocks[dropped] == i) {
            dropped++;
            edges->count -= edges->blocks[i].count;
            counted_free(edges->blocks[i].edges);
        } else {
            edges->blocks[kept++] = edges->blocks[i];
        }
    }
    edges->block_count = kept;
}

static bool find_shape(struct lists *lists, const struct head *head, const struct table_kind *kind,
                       struct error *err)
{
    struct sample sample;
    const char *given = kind->options->separator;
    lists->has_separator = given;
    if (!sample_with_separator(&sample, kind, &head->lines, given ? given : "whitespace", err))
        return false;
    lists->separator = sample.separator;
    lists->shape = sample.shape;
    return true;
}

bool read_adjlist(struct head *head, const struct read_options *options,
                  struct collection *collection, struct read_result *result, struct error *err)
{
    struct lists lists = {.has_colons = is_headed_adjacency_list(head->lines),
                          .edges.into = collection,
                          .isolated.into = collection};
    struct table_kind kind = {options, end_naming, .known = options->batch_for, .is_ragged = true,
                              .has_no_options = options->is_pattern};
    head_take_long_lines(head);
    bool ok = find_shape(&lists, head, &kind, err) && read_lists(&lists, head, err) &&
              collector_flush(&lists.edges, err) && collector_flush(&lists.isolated, err);
    collector_close(&lists.edges);
    collector_close(&lists.isolated);
    ok = ok && (collection->edges.count > 0 || options->batch_for || error_no_rows(err)) &&
         (result->ids = number_vertices(collection, err));
    drop_isolated(&lists, &collection->edges);
    counted_free(lists.isolated_blocks);
    collection->edges.directed = options->directed == CHOICE_YES;
    result->comment_lines = head->comments + lists.comments;
    result->separator[0] = lists.separator;
    return ok;
}
