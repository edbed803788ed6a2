#include "io/read/layout/sample.h"

#include "runtime/arithmetic.h"

/* A tie goes to the later row, since titles come first. */
static void find_usual_shape(struct sample *sample)
{
    const struct row *rows = sample->rows;
    for (size_t i = (size_t)(sample->end - rows), most = 0; i-- > 0 && most <= i;) {
        size_t alike = 0;
        for (size_t j = 0; j <= i; j++)
            alike += rows[j].width == rows[i].width;
        if (alike > most && rows[i].filled >= 2) {
            most = alike;
            sample->usual_fields = rows[i].fields;
            sample->usual_width = rows[i].width;
        }
    }
}

static void find_columns(struct sample *sample)
{
    uint32_t margin = UINT32_MAX;
    for (const struct row *row = sample->rows; row < sample->end; row++)
        margin = row->filled >= 2 && row->margin < margin ? row->margin : margin;
    sample->margin = margin == UINT32_MAX ? 0 : margin;
    const struct read_options *options = sample->kind->options;
    bool by_position = options->has_columns && !chooses_by_name(options);
    for (uint32_t i = 0; i < 2; i++)
        sample->columns[i] = by_position ? options->columns[i].position : sample->margin + i;
}

/* With `as_rows`, takes the marked lines that may be rows too. Returns whether any could be. */
static bool take_rows(struct sample *sample, struct lines rest, bool as_rows)
{
    bool has_marks = false;
    sample->end = sample->rows;
    while (rest.at < rest.end && sample->end < sample->rows + SAMPLE_ROWS) {
        struct row row = row_begin(&rest, sample->separator);
        bool is_like_id = row.mark && starts_like_id(row.mark);
        if (is_like_id && as_rows && judge_comment(&sample->shape, &row) != MARKED_COMMENT)
            row = row_again(&row);
        row_finish(&row);
        if (row.filled > 0 || row.fault)
            *sample->end++ = row;
        else if (sample->end == sample->rows)
            sample->comment = row.mark ? row_after_mark(&row) : (struct row){0};
        has_marks |= is_like_id;
        rest = row.rest;
    }
    return has_marks;
}

static void take_marked_rows(struct sample *sample)
{
    struct row_shape *shape = &sample->shape;
    char *first = shape->first_line ? sample->rows[0].start : NULL;
    struct row comment = sample->comment;
    take_rows(sample, sample->lines, true);
    for (const struct row *row = sample->rows; row < sample->end && !shape->has_marked_ids; row++)
        shape->has_marked_ids = row->mark && sample_recurs(sample, row, (uint32_t[]){0, 1});
    if (first) /* Those above the first unmarked row are left out, since that may be a header. */
        take_rows(sample, (struct lines){first, sample->lines.end, shape->first_line}, true);
    sample->comment = first ? comment : sample->comment;
}

void sample_take(struct sample *sample, const struct table_kind *kind, const struct lines *lines,
                 char separator)
{
    sample->lines = *lines;
    sample->kind = kind;
    sample->separator = separator;
    sample->usual_fields = sample->usual_width = 0;
    sample->comment = (struct row){0};
    bool has_marks = take_rows(sample, *lines, false);
    const struct row *rows = sample->rows;
    size_t count = (size_t)(sample->end - rows), half = count / 2; /* Titles are above that. */
    struct row_shape *shape = &sample->shape;
    *shape = (struct row_shape){kind, .most_fields = count && !kind->is_ragged ? 2 : UINT32_MAX};
    shape->first_line = count ? rows[0].line : 0;
    for (size_t i = smaller(half, MOST_TITLE_ROWS); i < count; i++)
        if (rows[i].fields > shape->most_fields)
            shape->most_fields = rows[i].fields;
    const struct row *last_few = half > FEW_ROWS ? sample->end - FEW_ROWS : rows + half;
    for (uint32_t column = 0; column < COLUMNS_TESTED && column < shape->most_fields; column++)
        shape->numbers |= (uint32_t)sample_has_numbers(sample, last_few, column) << column;
    if (has_marks)
        take_marked_rows(sample);
    find_usual_shape(sample);
    find_columns(sample);
    if (sample->comment.fault || sample->comment.width != sample->usual_width)
        sample->comment = (struct row){0};
}

void sample_drop_odd_rows(struct sample *sample, const struct row *first)
{
    int lead = 0; /* Of the sound rows that have the usual width over those that do not. */
    for (const struct row *row = first; row < sample->end; row++)
        if (!row->fault && row->filled >= 2)
            lead += row->width == sample->usual_width ? 1 : -1;
    struct row *kept = sample->rows;
    for (const struct row *row = kept; row < sample->end; row++)
        if (row < first ||
            (!row->fault && row->filled >= 2 && (lead <= 0 || row->width == sample->usual_width)))
            *kept++ = *row;
    sample->end = kept;
    find_columns(sample);
}

bool sample_recurs(const struct sample *sample, const struct row *row, const uint32_t columns[2])
{
    struct field texts[2] = {row_field(row, columns[0]), row_field(row, columns[1])};
    for (const struct row *other = sample->rows; other < sample->end; other++) {
        struct field source = row_field(other, columns[0]), target = row_field(other, columns[1]);
        if (fields_equal(source, texts[0]) && fields_equal(target, texts[1]))
            continue; /* Itself; or the header again, in files that were joined. */
        for (size_t i = 0; i < 2; i++)
            if (texts[i].length &&
                (fields_equal(source, texts[i]) || fields_equal(target, texts[i])))
                return true;
    }
    return false;
}

bool sample_lines_up(const struct sample *sample, const struct row *header)
{
    return sample->separator != SEPARATOR_BLANKS || header->width <= sample->usual_width;
}

/* Nine in ten will do, so that one bad row does not turn a header into an edge. */
bool sample_has_numbers(const struct sample *sample, const struct row *first, uint32_t column)
{
    enum { ROWS_PER_OUTLIER = 10 };
    /* A header may recur. */
    struct field above = first > sample->rows ? row_field(first - 1, column) : (struct field){0};
    size_t numbers = 0, others = 0;
    for (; first < sample->end && others * ROWS_PER_OUTLIER <= SAMPLE_ROWS; first++) {
        struct field field = row_field(first, column);
        if (field_is_number(field) || field_is_date(field))
            numbers++;
        else
            others += field.length && !fields_equal(field, above);
    }
    return numbers > 0 && others * ROWS_PER_OUTLIER <= numbers + others;
}
