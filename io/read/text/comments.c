#include "io/read/text/comments.h"

#include "io/read/text/decimal.h"

#include <string.h>

/* Whether the row has a number, or a gap for one, in each of these columns. */
static bool has_numbers(const struct row *row, uint32_t columns)
{
    for (; columns; columns &= columns - 1) {
        struct field field = row_field(row, (uint32_t)__builtin_ctz(columns));
        if (field.length && !field_is_number(field) && !field_is_date(field) &&
            !field_stands_for_number(field))
            return false;
    }
    return true;
}

enum marked_line judge_comment(const struct row_shape *shape, const struct row *row)
{
    const struct table_kind *kind = shape->kind;
    bool are_rows = kind->options->comments == CHOICE_NO;
    struct row bare = row_after_mark(row), whole = row_again(row);
    if (kind->options->comments == CHOICE_YES)
        return MARKED_COMMENT;
    struct field first = {0};
    row_next(&whole, &first);
    bool blanks = row->separator == SEPARATOR_BLANKS, has_words = field_holds(first, ' ');
    /* A spreadsheet's #N/A is a cell, which is for the row's reader to refuse. */
    if (is_known_id(kind, first, 0) ||
        (field_is_failed_formula(first) &&
         first.text[first.length] == (blanks ? '\t' : row->separator)))
        return MARKED_ROW;
    bool is_spaced = !starts_like_id(row->mark), is_above = row->line < shape->first_line;
    if (bare.fault == ROW_OPEN_QUOTE && bare.fields && !is_spaced && !has_words && !blanks)
        return MARKED_IN_DOUBT; /* A body is cut into chunks as if the line ended the row. */
    if (bare.fault || bare.width < 2 || bare.width > shape->most_fields ||
        (has_words && *whole.rest.at == ' ') || /* Prose: "#Ann's list, sorted". */
        (is_above && (is_spaced || names_columns(kind, &bare))))
        return MARKED_COMMENT;

    bool starts_with_numbers = shape->numbers & 1;
    uint32_t others = shape->numbers & ~1U;
    bool fits = has_numbers(&bare, is_spaced || !others ? shape->numbers : others);
    if (!fits && (blanks || is_spaced || is_above || starts_with_numbers))
        return MARKED_COMMENT;
    if (blanks && is_spaced) /* Any words could be names, so only numbers look like a row. */
        return starts_with_numbers && !are_rows ? MARKED_IN_DOUBT : MARKED_COMMENT;
    if (are_rows)
        return MARKED_ROW;
    /* These are as likely to be a remark, or a row that was commented out. */
    if (!fits || is_spaced || has_words || starts_with_numbers ||
        is_known_id(kind, row_field(&bare, 0), 0))
        return MARKED_IN_DOUBT;
    if (shape->has_marked_ids || !(is_above || blanks))
        return MARKED_ROW;
    /* NetworkX starts a block of comments with its command line, and no blank before it. */
    return is_above && strncmp(bare.rest.at, "# ", 2) == 0 ? MARKED_COMMENT : MARKED_IN_DOUBT;
}

bool settle_comment(const struct row_shape *shape, struct row *row, uint64_t *comments,
                    struct error *err)
{
    if (!row->mark)
        return true;
    enum marked_line verdict = judge_comment(shape, row);
    *comments += verdict == MARKED_COMMENT;
    if (verdict == MARKED_ROW)
        *row = row_again(row);
    const char *advice = "give comments=true if such lines are comments or comments=false if not";
    return verdict != MARKED_IN_DOUBT ||
           error_on_line(
               err, row->line, "%s could be a comment or a row; %s, or put its id in double quotes",
               quote_line(row->start).text, shape->kind->has_no_options ? "remove it" : advice);
}
