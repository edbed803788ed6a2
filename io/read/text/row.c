#include "io/read/text/row.h"

#include "io/read/options.h"

#include <string.h>
#include <strings.h>

char *line_content(const struct lines *lines)
{
    char *at = lines->at;
    if (memcmp(at, "\xef\xbb\xbf", 3) == 0) /* On any line, since files get joined. */
        at += 3;
    while (is_blank(*at))
        at++;
    return at;
}

bool is_comment_mark(char byte)
{
    return byte == '#' || byte == '%';
}

static void end_row(struct row *row, char *in_last_line)
{
    row->rest.at = in_last_line;
    lines_skip(&row->rest);
    row->ended = true;
}

static struct row open_row(const struct lines *lines, char *content, char separator)
{
    char *mark = is_comment_mark(*content) ? content : NULL;
    while (content > lines->at && is_blank(content[-1])) /* They may be separators. */
        content--;
    return (struct row){.rest = {content, lines->end, lines->number},
                        .start = lines->at,
                        .mark = mark,
                        .line = lines->number,
                        .separator = separator};
}

struct row row_begin(const struct lines *lines, char separator)
{
    const char dos_end_of_file = 0x1a;
    char *content = line_content(lines);
    struct row row = open_row(lines, content, separator);
    if (row.mark || is_line_end(content[*content == dos_end_of_file]))
        end_row(&row, content);
    return row;
}

struct row row_again(const struct row *row)
{
    struct lines lines = {row->start, row->rest.end, row->line};
    return open_row(&lines, line_content(&lines), row->separator);
}

struct row row_after_mark(const struct row *row)
{
    struct lines line = {row->mark + strspn(row->mark, "#%"), next_line(row->mark), row->line};
    struct row bare = row_measure(&line, row->separator);
    bare.rest.end = row->rest.end;
    return bare;
}

bool starts_like_id(const char *mark)
{
    mark += strspn(mark, "#%");
    return !is_blank(*mark) && !is_line_end(*mark);
}

static bool is_no_break_space(const char *at)
{
    return at[0] == '\xc2' && at[1] == '\xa0';
}

static char *skip_padding(char *at, char separator)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t') || is_no_break_space(at))
        at += is_blank(*at) ? 1 : 2;
    return at;
}

static bool ends_field(char byte, char separator)
{
    return byte == separator || is_line_end(byte) ||
           (byte == '\t' && separator == SEPARATOR_BLANKS);
}

/* These two return where the field's separator or line end is. */
static char *scan_bare(const struct row *row, char *at, struct field *field)
{
    char *start = at, separator = row->separator;
    while (!ends_field(*at, separator))
        at++;
    char *end = at;
    while (end > start && (is_blank(end[-1]) || (end - start > 1 && is_no_break_space(end - 2))))
        end -= is_blank(end[-1]) ? 1 : 2;
    *field = (struct field){start, (size_t)(end - start), false};
    return at;
}

static char *scan_quoted(struct row *row, char *at, struct field *field)
{
    char *start = ++at;
    for (; at[0] != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
        if (!is_line_end(*at))
            continue;
        if (row->separator == SEPARATOR_BLANKS || at + 1 == row->rest.end) {
            row->fault = ROW_OPEN_QUOTE;
            return at;
        }
        row->rest.number += at[0] == '\n' || at[1] != '\n';
    }
    *field = (struct field){start, (size_t)(at - start), true};
    at = row->separator == SEPARATOR_BLANKS ? at + 1 : skip_padding(at + 1, row->separator);
    if (!ends_field(*at, row->separator))
        row->fault = ROW_TEXT_AFTER_QUOTE;
    return at;
}

bool row_next(struct row *row, struct field *field)
{
    if (row->ended)
        return false;
    bool blanks = row->separator == SEPARATOR_BLANKS;
    char *at = skip_padding(row->rest.at, row->separator);
    bool remark = at[0] == '#' &&
                  ((row->fields >= 2 && !row->has_only_ids) || ends_field(at[1], SEPARATOR_BLANKS));
    if (blanks && (is_line_end(*at) || remark)) {
        end_row(row, at);
        return false;
    }
    /* NetworkX ends a row with a dictionary, whose blanks and quotes are its own. */
    bool attributes = blanks && *at == '{' && row->fields >= 2;
    at = *at == '"' ? scan_quoted(row, at, field) : scan_bare(row, at, field);
    if (row->fault || attributes || is_line_end(*at))
        end_row(row, at);
    else
        row->rest.at = at + 1;
    if (row->fault)
        return false;
    row->fields++;
    if (field->length) {
        row->filled++;
        row->width = row->fields;
    } else {
        row->margin += row->filled == 0;
    }
    return true;
}

void row_finish(struct row *row)
{
    for (struct field field; row_next(row, &field);)
        continue;
}

struct row row_measure(const struct lines *lines, char separator)
{
    struct row row = row_begin(lines, separator);
    row_finish(&row);
    return row;
}

struct row row_take_filled(struct lines *lines, char separator)
{
    struct row row = {0};
    for (; lines->at < lines->end && !row.filled && !row.fault; *lines = row.rest)
        row = row_measure(lines, separator);
    return row;
}

bool row_is_too_long(const struct row *row)
{
    size_t length = (size_t)(row->rest.at - row->start);
    if (length <= READ_MAX_LINE_BYTES)
        return false;
    bool crlf = row->rest.at[-2] == '\r' && row->rest.at[-1] == '\n';
    return length - (crlf ? 2 : 1) > READ_MAX_LINE_BYTES;
}

bool row_check(const struct row *row, struct error *err)
{
    if (row->fault && memmem(row->start, (size_t)(row->rest.at - row->start), "\\\"", 2))
        return error_on_line(err, row->line,
                             "a quote seems to be escaped by a backslash in %s; write each quote "
                             "inside a field twice instead",
                             quote_line(row->start).text);
    if (row->fault == ROW_OPEN_QUOTE)
        return error_on_line(err, row->line,
                             "a quote is opened but not closed in %s; close it or remove it",
                             quote_line(row->start).text);
    if (row->fault == ROW_TEXT_AFTER_QUOTE)
        return error_on_line(err, row->line,
                             "text follows a closing quote in %s; quote the whole field and write "
                             "each quote inside it twice, or give the right separator",
                             quote_line(row->start).text);
    return !row_is_too_long(row) || error_on_line(err, row->line,
                                                  "the row is longer than %d bytes; check its line "
                                                  "ends, and list a long row's edges one to a line",
                                                  READ_MAX_LINE_BYTES);
}

struct field row_field(const struct row *row, uint32_t column)
{
    struct row again = row_again(row);
    for (struct field field; row_next(&again, &field);)
        if (again.fields > column)
            return field;
    return (struct field){0};
}

int row_numbers(const struct row *row, const uint32_t columns[2])
{
    return field_is_number(row_field(row, columns[0])) +
           field_is_number(row_field(row, columns[1]));
}

bool split_at_blanks(struct lines *lines, struct field *fields, size_t count, struct row *row,
                     struct error *err)
{
    *row = row_begin(lines, SEPARATOR_BLANKS);
    for (size_t i = 0; i < count; i++)
        if (!row_next(row, &fields[i]))
            fields[i] = (struct field){0};
    row_finish(row);
    *lines = row->rest;
    return row_check(row, err);
}

bool is_only_separators(const struct row *row)
{
    return is_line_end(row->start[strspn(row->start, ",;| \t")]);
}

size_t whole_rows_length(const struct lines *lines, char separator)
{
    struct lines rest = *lines;
    char *mark;
    while (separator != SEPARATOR_BLANKS &&
           (mark = memchr(rest.at, '"', (size_t)(rest.end - rest.at)))) {
        rest.at += whole_lines_length(rest.at, (size_t)(mark + 1 - rest.at));
        struct row row = row_measure(&rest, separator);
        if (row.fault == ROW_OPEN_QUOTE)
            return (size_t)(rest.at - lines->at);
        rest = row.rest;
    }
    return (size_t)(lines->end - lines->at);
}

void field_unescape(struct field *field)
{
    if (!field->quoted)
        return;
    size_t length = 0;
    for (size_t i = 0; i < field->length; i += field->text[i] == '"' ? 2 : 1)
        field->text[length++] = field->text[i];
    field->length = length;
}

struct id field_to_id(struct field field)
{
    field_unescape(&field);
    return id_from_text(field.length ? field.text : "", field.length);
}

static size_t skip_digits(struct field field, size_t *at)
{
    size_t start = *at;
    while (*at < field.length && is_digit(field.text[*at]))
        ++*at;
    return *at - start;
}

static bool skip_either(struct field field, size_t *at, char one, char other)
{
    bool found = *at < field.length && (field.text[*at] == one || field.text[*at] == other);
    *at += found;
    return found;
}

bool field_is_number(struct field field)
{
    size_t at = 0;
    skip_either(field, &at, '-', '+');
    size_t digits = skip_digits(field, &at);
    if (skip_either(field, &at, '.', ','))
        digits += skip_digits(field, &at);
    if (digits && skip_either(field, &at, 'e', 'E')) {
        skip_either(field, &at, '-', '+');
        digits = skip_digits(field, &at);
    }
    return digits && at == field.length;
}

bool field_is_date(struct field field)
{
    size_t at = 0, first = skip_digits(field, &at);
    if (first == 0 || first > 4 || at == field.length || !strchr("-/:", field.text[at]))
        return false;
    char mark = field.text[at++];
    size_t second = skip_digits(field, &at);
    return second && second <= 2 && skip_either(field, &at, mark, mark) &&
           skip_digits(field, &at) >= 2;
}

bool field_holds(struct field field, char byte)
{
    return field.length && memchr(field.text, byte, field.length);
}

bool field_to_count(struct field field, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < field.length; i++) {
        if (!is_digit(field.text[i]))
            return false;
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, field.text[i] - '0', value))
            *value = UINT64_MAX;
    }
    return field.length > 0;
}

bool field_is_failed_formula(struct field field)
{
    return !field.quoted && field.length && *field.text == '#' &&
           field_is_any(field, "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #ERROR!");
}

bool field_is_missing_value(struct field field)
{
    return field.length <= 4 && field_is_any(field, "NA <NA> N/A NaN NULL None \\N");
}

bool field_is_any(struct field field, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == field.length && strncasecmp(field.text, words, length) == 0)
            return true;
    }
    return false;
}

bool field_is_word(struct field field, const char *word)
{
    return field.length && field.length == strlen(word) &&
           strncasecmp(field.text, word, field.length) == 0;
}

bool fields_equal(struct field a, struct field b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

struct quoted quote_field(struct field field)
{
    return quote(field.text, field.length);
}

struct quoted quote_line(char *start)
{
    size_t length = 0;
    while (!is_line_end(start[length]))
        length++;
    return quote(start, length);
}

bool field_to_prefixed_id(struct field field, const char *prefix, char room[MAX_ID_TEXT_BYTES],
                          struct id *id)
{
    size_t start = prefix ? strlen(prefix) : 0;
    if (field.length == 0 || start + field.length > MAX_ID_TEXT_BYTES)
        return false;
    field.text = memcpy(mempcpy(room, prefix ? prefix : "", start), field.text, field.length);
    field_unescape(&field);
    *id = id_from_text(room, start + field.length);
    return true;
}

struct field without_formula_guard(struct field field)
{
    if (field.length < 2 || *field.text != '\'')
        return field;
    struct field bare = {field.text + 1, field.length - 1, field.quoted};
    return id_starts_like_formula((struct id){bare.text, bare.length, 0}) ? bare : field;
}

struct id id_without_formula_guard(struct id id)
{
    struct field bare = without_formula_guard((struct field){(char *)id.name, id.length, false});
    return bare.length < id.length ? id_from_text(bare.text, bare.length) : id;
}
