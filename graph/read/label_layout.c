#include "graph/read/label_layout.h"

#include "graph/read/column_names.h"
#include "graph/read/separator.h"

#include <inttypes.h>
#include <string.h>

/* With fewer rows below it, a first row can stand out by chance. */
enum { FEWEST_TELLING_ROWS = 8 };

bool names_vertex(const struct ids *ids, struct field field)
{
    uint32_t vertex;
    return field.length && ids_find(ids, (struct id){field.text, field.length, 0}, &vertex);
}

static bool starts_with_vertex(const struct sample *sample, size_t index, const struct ids *ids)
{
    return names_vertex(ids, row_field(&sample->rows[index], sample->margin));
}

static bool take_sample(struct sample *sample, const struct lines *lines, struct error *err)
{
    if (!sample_with_separator(sample, lines, &(struct read_options){0}, err))
        return error_at_line(
            err, lines->number,
            "the rows could be split at more than one character; start the file "
            "with a header such as 'id,label', or put the labels in double quotes");
    /* Where every label is blank, as in "7,", no separator is seen to split a row. */
    if (sample->count > 0 && sample->usual_width == 0) {
        const char *start = sample->rows[0].start, *mark = start + strcspn(start, ",;|\r\n");
        if (*mark && !is_line_end(*mark))
            sample_take(sample, lines, *mark);
    }
    return true;
}

/* Whether both columns have usual names, and the row is not a vertex that is called "user". */
static bool is_named_header(const struct row *row, const struct ids *ids)
{
    struct named_column found[2];
    find_label_names(row, found);
    return found[ID_COLUMN].naming && found[LABEL_COLUMN].naming &&
           (found[LABEL_COLUMN].naming == NAMED_PLAINLY ||
            !names_vertex(ids, row_field(row, found[ID_COLUMN].position)));
}

static bool label_recurs(const struct sample *sample, size_t index)
{
    struct field label = row_field(&sample->rows[index], sample->margin + 1);
    struct field id = row_field(&sample->rows[index], sample->margin);
    for (const struct row *row = &sample->rows[index + 1]; row < sample->rows + sample->count;
         row++)
        if (fields_equal(row_field(row, sample->margin + 1), label) &&
            !fields_equal(row_field(row, sample->margin), id))
            return true;
    return false;
}

/* Nothing below bears the row out as an id and a label. */
static bool is_foreign_text(const struct sample *sample, size_t index, const struct ids *ids)
{
    const struct row *row = &sample->rows[index];
    return row->width > sample->margin + 1 && !starts_with_vertex(sample, index, ids) &&
           row_numbers(row, (uint32_t[]){sample->margin, sample->margin + 1}) == 0 &&
           !label_recurs(sample, index);
}

static bool is_other_header(const struct sample *sample, size_t index, const struct ids *ids)
{
    struct named_column found[2];
    find_label_names(&sample->rows[index], found);
    return is_foreign_text(sample, index, ids) &&
           (found[ID_COLUMN].naming || found[LABEL_COLUMN].naming ||
            sample_has_numbers_from(sample, index + 1, sample->margin) ||
            sample_has_numbers_from(sample, index + 1, sample->margin + 1));
}

static bool is_title(const struct sample *sample, size_t index, const struct ids *ids)
{
    const struct row *row = &sample->rows[index];
    return !row->fault && !starts_with_vertex(sample, index, ids) &&
           !field_is_number(row_field(row, sample->margin)) &&
           (row->filled < 2 || row->width != sample->usual_width ||
            sample_has_numbers_from(sample, index + 1, sample->margin));
}

/* `*header` is the sample's count if there is none. */
static bool find_header(const struct sample *sample, const struct ids *ids, size_t *header,
                        struct error *err)
{
    size_t titles = 0,
           searched = sample->count <= MOST_TITLE_ROWS ? sample->count : MOST_TITLE_ROWS + 1;
    while (titles < searched && is_title(sample, titles, ids))
        titles++;
    for (*header = 0; *header < searched; ++*header)
        if (is_named_header(&sample->rows[*header], ids))
            return *header <= titles ||
                   error_at_line(err, sample->rows[titles].line,
                                 "%s could be an id and a label, or a title above a header on line "
                                 "%" PRIu64 "; start a title with #, or move the header up",
                                 quote_line(sample->rows[titles].start).text,
                                 sample->rows[*header].line);
    /* The last row that could be one, since a title can be text above numbers too. */
    for (*header = titles < searched ? titles + 1 : searched; (*header)-- > 0;)
        if (is_other_header(sample, *header, ids))
            return true;
    *header = sample->count;
    return true;
}

/* A header in unusual words would become an isolated vertex with a label of its own. */
static bool check_first_row(const struct sample *sample, const struct ids *ids, struct error *err)
{
    if (sample->count <= FEWEST_TELLING_ROWS || !is_foreign_text(sample, 0, ids))
        return true;
    for (size_t i = 1; i < sample->count; i++)
        if (!starts_with_vertex(sample, i, ids))
            return true;
    return error_at_line(err, sample->rows[0].line,
                         "%s could be a header, or a vertex that is in no edge; name the columns "
                         "id and label, in place of this row or above it",
                         quote_line(sample->rows[0].start).text);
}

static bool use_header(const struct sample *sample, const struct row *header, struct layout *layout,
                       struct error *err)
{
    uint32_t *columns = layout->columns, pair_width = sample->margin + 2;
    /* Names that hold blanks, as in "Node ID", are not over their columns. */
    if (sample->separator == SEPARATOR_BLANKS && header->width > sample->usual_width &&
        sample->usual_width == pair_width)
        return true;
    struct named_column found[2];
    find_label_names(header, found);
    layout->width = header->fields;
    if (header->width == pair_width) {
        /* "name,id" has two names for ids, and "type,class" two for labels. */
        if (found[ID_COLUMN].naming && found[ID_COLUMN].position == columns[LABEL_COLUMN] &&
            found[LABEL_COLUMN].naming) {
            columns[ID_COLUMN]++;
            columns[LABEL_COLUMN]--;
        }
    } else {
        for (size_t i = 0; i < 2; i++) {
            if (!found[i].naming || found[i].has_rival)
                return error_at_line(err, header->line,
                                     "the header %s does not tell which columns hold the id and "
                                     "the label; name them id and label",
                                     quote_line(header->start).text);
            columns[i] = found[i].position;
        }
    }
    keep_header_names(header, layout);
    return true;
}

bool find_label_layout(struct lines *lines, const struct ids *ids, struct layout *layout,
                       struct error *err)
{
    struct sample sample;
    size_t index;
    if (!take_sample(&sample, lines, err) || !find_header(&sample, ids, &index, err))
        return false;
    *layout = (struct layout){.separator = sample.separator,
                              .separator_guessed = true,
                              .has_header = index < sample.count,
                              .columns = {sample.margin, sample.margin + 1},
                              .width = sample.margin + 2};
    if (layout->has_header) {
        const struct row *header = &sample.rows[index];
        *lines = header->rest;
        return row_check(header, err) && use_header(&sample, header, layout, err);
    }
    struct row comment;
    if (sample_commented_header(&sample, &comment) && is_named_header(&comment, ids))
        return use_header(&sample, &comment, layout, err);
    return check_first_row(&sample, ids, err);
}
