/* Numbers as text: one row of them or one column, below any titles. Since a number's place is its
 * meaning, nothing that could be a missing number is passed over. Binary formats go to npy.c and
 * arrow.c. */

#include "io/read/formats/foreign.h"
#include "io/read/layout/sample.h"
#include "io/read/text/head.h"
#include "io/read/values.h"
#include "io/read/values/arrow.h"
#include "io/read/values/npy.h"
#include "io/read/values/number_list.h"
#include "runtime/steps.h"

#include <string.h>

struct number_file {
    struct number_list list;
    const struct control *control;
    char separator; /* Of the first row of numbers. */
    uint64_t rows, titles;
    uint64_t empty_line; /* Of a lone "" that no title has followed yet, or 0. */

    /* The latest title, if it may as well be the first number; else on line 0. */
    uint64_t doubtful_line;
    struct quoted doubtful;

    /* The first title until there are numbers, then the first row of them. */
    uint64_t first_line;
    struct quoted first;
};

/* Beside semicolons or tabs, a comma is a decimal one. */
static char separator_of(const char *text, size_t length)
{
    if (memchr(text, ';', length))
        return ';';
    const char *tab = memchr(text, '\t', length);
    if (tab && tab[-1] != ',')
        return '\t';
    return memchr(text, ',', length) ? ',' : SEPARATOR_BLANKS;
}

static struct row begin_line(struct lines line)
{
    char *content = line_content(&line);
    char *remark = memmem(content, (size_t)(line.end - content), " #", 2);
    if (remark) {
        *remark = '\n';
        line.end = remark + 1;
    }
    char separator = separator_of(content, (size_t)(line.end - content));
    /* Tabs and spaces may be mixed, unless tabs mark a place as empty. */
    if (separator == '\t' && !memmem(content, (size_t)(line.end - content), "\t\t", 2))
        separator = SEPARATOR_BLANKS;
    return row_begin(&line, separator);
}

/* A spreadsheet's #N/A or #DIV/0!, which would pass for a comment. */
static bool is_failed_cell(const char *text)
{
    if (*text != '#')
        return false;
    size_t length = 1;
    while (is_digit(text[length]) || text[length] == '/' ||
           (text[length] >= 'A' && text[length] <= 'Z'))
        length++;
    return length > 1 &&
           (text[length] == '!' || text[length] == '?' || strncmp(text, "#N/A", 4) == 0);
}

/* The sign for infinity, or one of the wide digits of East Asian text. */
static bool is_number_sign(const char *text, size_t length)
{
    return length >= 3 && (memcmp(text, "∞", 3) == 0 ||
                           (memcmp(text, "０", 3) >= 0 && memcmp(text, "９", 3) <= 0));
}

/* Whether it is not a number, a mistyped one, or a word for a missing one. */
static bool starts_title(struct field field)
{
    if (field_stands_for_number(field))
        return false;
    for (size_t i = 0; i < field.length; i++) {
        char letter = (char)(field.text[i] | ' ');
        if (letter >= 'a' && letter <= 'z')
            return true;
        if (is_digit(field.text[i]) || is_number_sign(field.text + i, field.length - i))
            return false;
    }
    return field.length > 1;
}

/* Whether the rest of a title's row is one number, as in "about 3000". */
static bool ends_with_lone_number(struct row *row)
{
    struct field field;
    return row_next(row, &field) && field_is_number(field) && !row_next(row, &field);
}

static bool refuse_table(const struct number_file *file, const struct row *row, struct error *err)
{
    bool is_this_row = row->filled > 1;
    return error_on_line(err, is_this_row ? row->line : file->first_line,
                         "%s has several numbers and there are several rows, so their order is "
                         "ambiguous; give one column or one row, with points for decimals and no "
                         "thousands separators",
                         is_this_row ? quote_line(row->start).text : file->first.text);
}

static bool add_numbers(struct number_file *file, struct row *row, struct field field,
                        struct error *err)
{
    if (file->rows == 1 && file->list.array.count > 1)
        return refuse_table(file, row, err);
    if (file->empty_line)
        return number_list_add(&file->list, (struct field){0}, file->empty_line, err);
    if (file->doubtful_line)
        return error_on_line(err, file->doubtful_line,
                             "%s could be a title, or a number below the header; start a title "
                             "with #, or give the number alone",
                             file->doubtful.text);
    if (file->rows++ == 0) {
        file->separator = row->separator;
        file->first_line = row->line;
        file->first = quote_line(row->start);
    }
    do {
        if (field.length == 0 && !field.quoted)
            continue;
        if (row->filled > 1 && file->rows > 1)
            return refuse_table(file, row, err);
        if (row->filled == 2 && file->titles > 0 && starts_title(field))
            return error_on_line(err, row->line,
                                 "%s has text beside its number; give the column of numbers alone",
                                 quote_line(row->start).text);
        if (row->filled > 1 && row->filled < row->fields)
            field.length = 0; /* A place before it was left empty. */
        if (!check_now_and_then(file->control, file->list.array.count, err) ||
            !number_list_add(&file->list, field, row->line, err))
            return false;
    } while (row_next(row, &field));
    return !row->fault || row_check(row, err);
}

static bool add_line(struct number_file *file, struct lines line, struct error *err)
{
    if (is_failed_cell(line_content(&line)))
        return error_on_line(err, line.number,
                             "%s is a spreadsheet's error and not a number; correct it",
                             quote_line(line.at).text);
    struct row row = begin_line(line);
    struct field field;
    do {
        if (!row_next(&row, &field))
            return !row.fault || row_check(&row, err);
    } while (field.length == 0 && !(field.quoted && row.ended && row.fields == 1));

    /* Spreadsheets write a blank row below a title just as they do a missing number. */
    if (file->rows == 0 && field.length == 0) {
        file->empty_line = row.line;
        return true;
    }
    if (file->rows > 0 || file->titles > MOST_TITLE_ROWS || !starts_title(field))
        return add_numbers(file, &row, field, err);
    file->empty_line = 0;
    file->doubtful_line = file->titles > 0 && ends_with_lone_number(&row) ? row.line : 0;
    file->doubtful = quote_line(row.start);
    if (file->titles++ == 0) {
        file->first_line = row.line;
        file->first = quote_line(row.start);
    }
    return true;
}

static bool add_lines(struct number_file *file, struct head *head, struct error *err)
{
    struct lines *lines = &head->lines;
    while (lines->at < lines->end) {
        struct lines line = *lines;
        lines_skip(lines);
        line.end = lines->at;
        if (!add_line(file, line, err) || (lines->at == lines->end && !head_fill(head, err)))
            return false;
    }
    return true;
}

static bool check_file(const struct number_file *file, struct error *err)
{
    if (file->rows > 0)
        return decimal_marks_check(&file->list.marks, file->separator, err);
    if (file->titles > 0)
        return error_on_line(err, file->first_line,
                             "%s does not start with a number, nor does any row below it; give one "
                             "column or one row of numbers",
                             file->first.text);
    return error_set(
        err, ERR_BAD_INPUT,
        "the input is empty or holds only comments and blank rows; check what wrote it");
}

static bool read_binary_or_text(struct head *head, struct number_options options,
                                struct control *control, struct number_array *array,
                                struct error *err)
{
    if (!head_begin(head, NULL, err))
        return false;
    if (head->magic.content == CONTENT_ARROW)
        return read_arrow_numbers(head->source, &head->magic, head->budget, control, array, err);
    if (head->magic.content == CONTENT_NPY)
        return read_npy(head->source, options, head->budget, control, array, err);
    head_take_long_lines(head);
    struct number_file file = {
        .list.array = {.type = options.type ? *options.type : NUMBER_INT64, .budget = head->budget},
        .list.keeps_type = options.type != NULL,
        .control = control};
    bool ok = head_fill(head, err) && refuse_binary(&head->lines, "text or .npy", false, err) &&
              add_lines(&file, head, err) && check_file(&file, err);
    *array = file.list.array;
    return ok;
}

bool read_numbers(const struct descriptor *input, struct number_options options,
                  struct budget *budget, struct control *control, struct number_array *array,
                  struct error *err)
{
    *array = (struct number_array){0};
    struct head head;
    if (!head_open(&head, input, budget, control, err))
        return false;
    bool ok = head_close(&head, read_binary_or_text(&head, options, control, array, err), err);
    if (!ok)
        numbers_free(array);
    return ok;
}
