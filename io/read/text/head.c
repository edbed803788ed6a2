#include "io/read/text/head.h"

#include "io/read/source/decoder.h"
#include "io/read/source/members.h"
#include "runtime/counted.h"

#include <string.h>

/* The layout is guessed from a sample, which needs rows as well as a title and a header. */
enum { SAMPLE_BYTES = 64 << 10, SAMPLE_LINES = 4 };

bool head_open(struct head *head, const struct descriptor *input, struct budget *budget,
               struct control *control, struct error *err)
{
    *head = (struct head){
        .source = source_open(input, budget, control, err), .budget = budget, .lines.number = 1};
    return head->source != NULL;
}

bool head_close(struct head *head, bool ok, struct error *err)
{
    ok = ok && source_finish(head->source, err);
    if (!ok) {
        char member[READ_COLUMN_NAME_BYTES];
        source_explain(head->source, err);
        source_name_member(head->source, member, sizeof member);
        explain_archive(member, err);
    }
    counted_free(head->buffer);
    source_close(head->source);
    return ok;
}

bool head_move_on(struct head *head, struct error *err)
{
    counted_free(head->buffer);
    *head = (struct head){.source = head->source, .budget = head->budget, .lines.number = 1};
    return source_move_on(head->source, err);
}

bool head_begin(struct head *head, const char *encoding, struct error *err)
{
    if (!read_magic(head->source, &head->magic, err))
        return false;
    const char *start = head->magic.bytes;
    size_t length = head->magic.length;
    if (head->magic.content == CONTENT_TEXT && needs_decoding(encoding))
        return source_decode(head->source, encoding, start, length, err);
    if (!(head->buffer = counted_alloc(head->budget, length, err)))
        return false;
    head->lines.at = head->lines.end = memcpy(head->buffer, start, length);
    head->offset = head->length = length;
    return true;
}

void head_take_long_lines(struct head *head)
{
    head->takes_long_lines = true;
    if (!head->is_cut)
        return;
    head->complete = head->is_cut = false;
    head->length--; /* The line end that closed it. */
    size_t left = (size_t)(head->buffer + head->length - head->lines.at);
    head->lines.end = head->lines.at + whole_lines_length(head->lines.at, left);
}

static bool read_more(struct head *head, struct error *err)
{
    if (head->buffer) {
        head->length -= (size_t)(head->lines.at - head->buffer);
        memmove(head->buffer, head->lines.at, head->length);
    }
    /* Each round looks through all that is held, so a long line is read in ever larger pieces. */
    size_t wanted =
        head->takes_long_lines && head->length > SAMPLE_BYTES ? head->length : SAMPLE_BYTES;
    if (!COUNTED_GROW(head->budget, head->buffer, head->length + wanted + 1 + LINES_PADDING, err))
        return false;
    char *buffer = head->buffer;
    size_t got;
    if (!source_read(head->source, head->offset, buffer + head->length, wanted, &got, err))
        return false;
    head->offset += got;
    head->length += got;

    size_t whole = whole_lines_length(buffer, head->length);
    size_t unfinished = head->length - whole;
    bool is_hopeless = unfinished > READ_MAX_LINE_BYTES + 1 &&
                       (!head->takes_long_lines || memchr(buffer + whole, '\0', unfinished));
    head->complete = got < wanted || is_hopeless;
    head->is_cut = got == wanted && is_hopeless;
    if (head->complete)
        whole = head->length = close_last_line(buffer, head->length);
    head->lines.at = buffer;
    head->lines.end = buffer + whole;
    return true;
}

bool head_fill_to(struct head *head, size_t bytes, struct error *err)
{
    while (!head->complete) {
        size_t length = (size_t)(head->lines.end - head->lines.at);
        if (length >= bytes && count_line_ends(head->lines.at, length) >= SAMPLE_LINES)
            break;
        if (!read_more(head, err))
            return false;
    }
    return true;
}

bool head_fill(struct head *head, struct error *err)
{
    return head_fill_to(head, SAMPLE_BYTES / 2, err);
}

static bool starts_with_row(const struct lines *lines)
{
    return lines->at < lines->end && !row_begin(lines, SEPARATOR_BLANKS).ended;
}

/* Whether there is no row, and most lines could not be one even with a mark in their first id. */
static bool is_all_prose(struct lines lines)
{
    int64_t lead = 0;
    for (; lines.at < lines.end && !starts_with_row(&lines); lines_skip(&lines)) {
        const char *text = line_content(&lines);
        if (is_comment_mark(*text))
            lead +=
                starts_like_id(text) && !is_line_end(text[strcspn(text, ",;|\t \r\n")]) ? -1 : 1;
    }
    return lines.at == lines.end && lead >= 0;
}

bool head_skip_comments(struct head *head, comment_test *keep, bool may_be_rows, struct error *err)
{
    struct lines *lines = &head->lines;
    for (;;) {
        if (!head_fill(head, err))
            return false;
        bool keeps_ids = may_be_rows && (head->complete || !is_all_prose(*lines));
        /* The last line waits for the next round, since a row may follow it. */
        for (size_t left = count_line_ends(lines->at, (size_t)(lines->end - lines->at));
             left > (head->complete ? 0 : 1); left--) {
            struct row row = row_begin(lines, SEPARATOR_BLANKS);
            if (!row.ended || (keep && keep(lines)) || starts_with_row(&row.rest) ||
                (keeps_ids && row.mark && starts_like_id(row.mark)))
                return head_fill(head, err);
            if (!row_check(&row, err))
                return false;
            head->comments += row.mark != NULL;
            *lines = row.rest;
        }
        if (head->complete)
            return true;
    }
}

void head_skip_to(struct head *head, const struct row *last)
{
    for (struct row row; head->lines.at < last->start; head->lines = row.rest) {
        row = row_measure(&head->lines, last->separator);
        head->comments += row.mark != NULL;
    }
    head->lines = last->rest;
}

bool head_next_row(struct head *head, char separator, const struct row_shape *shape,
                   struct row *row, struct error *err)
{
    struct lines *lines = &head->lines;
    *row = (struct row){0};
    while (row->filled == 0) {
        if (lines->at == lines->end && !head_fill(head, err))
            return false;
        if (lines->at == lines->end)
            return true;
        *row = row_begin(lines, separator);
        if (shape && !settle_comment(shape, row, &head->comments, err))
            return false;
        row_finish(row);
        /* A quoted field may close in lines that have not been read yet. */
        if (row->fault == ROW_OPEN_QUOTE && !head->complete &&
            lines->end - lines->at <= READ_MAX_LINE_BYTES) {
            *row = (struct row){0};
            if (!read_more(head, err))
                return false;
        } else if (row_check(row, err)) {
            *lines = row->rest;
        } else {
            return false;
        }
    }
    return true;
}
