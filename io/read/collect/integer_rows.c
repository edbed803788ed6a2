#include "io/read/collect/integer_rows.h"

#include "io/read/text/row.h"

#include <endian.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum { WORD_DIGITS = 8, MOST_DIGITS = 19 };

/* Returns the end of the digits at `at`, or NULL if there are none or they have a leading zero.
 * Eight bytes are classified and converted at once, so a number's length costs no branch. */
static inline char *scan_integer(char *at, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ EACH_BYTE('0');
    /* A byte above 9 gets its top bit set. Its carry can spoil only the bytes after it. */
    uint64_t others = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
    unsigned digits = others ? (unsigned)__builtin_ctzll(others) / 8 : WORD_DIGITS;
    if (digits == 0 || (*at == '0' && digits > 1))
        return NULL;

    word <<= 8 * (WORD_DIGITS - digits);
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(word * 10000 + (word >> 32));
    if (!others)
        for (; digits < MOST_DIGITS && is_digit(at[digits]); digits++)
            *value = *value * 10 + (uint64_t)(at[digits] - '0');
    return at + digits;
}

static inline bool separates(char byte, char separator)
{
    return byte == separator || (byte == '\t' && separator == SEPARATOR_BLANKS);
}

static inline char *skip_spaces(char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* From the end of the second integer. Returns the line's end, or NULL. */
static char *scan_other_fields(const struct integer_rows *kind, char *at)
{
    if (!separates(*at, kind->separator))
        return NULL;
    if (kind->only_zero_follows) {
        at = skip_spaces(at + 1);
        at = skip_spaces(at + (*at == '0'));
        return is_line_end(*at) ? at : NULL;
    }
    if (kind->needs_third_field) {
        at = skip_spaces(at + 1);
        if (!is_digit(at[*at == '-']))
            return NULL;
    }
    uint32_t fields = 2;
    for (; !is_line_end(*at); at++) {
        if (*at == '"')
            return NULL;
        fields += *at == kind->separator;
    }
    return kind->separator == SEPARATOR_BLANKS || fields <= kind->most_fields ? at : NULL;
}

/* Returns the start of the next line, or NULL. */
static inline char *scan_row(const struct integer_rows *kind, char *start, struct edge *edge)
{
    uint64_t source, target;
    if (kind->tag && (start[0] != kind->tag || !separates(start[1], kind->separator)))
        return NULL;
    char *at = scan_integer(skip_spaces(kind->tag ? start + 2 : start), &source);
    if (!at || !separates(*at, kind->separator))
        return NULL;
    if (!(at = scan_integer(skip_spaces(at + 1), &target)))
        return NULL;
    source -= kind->lowest;
    target -= kind->lowest;
    if (source >= kind->count || target >= kind->count)
        return NULL;
    if ((kind->needs_third_field || !is_line_end(*at)) && !(at = scan_other_fields(kind, at)))
        return NULL;
    if (at - start > READ_MAX_LINE_BYTES)
        return NULL;
    *edge = (struct edge){(uint32_t)source, (uint32_t)target};
    return next_line(at);
}

bool take_integer_rows(const struct integer_rows *shared_kind, struct lines *lines,
                       struct collector *collector, struct error *err)
{
    const struct integer_rows kind = *shared_kind; /* Local copies can stay in registers. */
    const char *end = lines->end;
    struct edge edge;
    char *next;
    while (lines->at < end && (next = scan_row(&kind, lines->at, &edge))) {
        if (!collector_make_room(collector, err))
            return false;
        struct edge *out = collector->next, *out_end = collector->end;
        uint32_t bits = 0;
        char *at;
        do {
            *out++ = edge;
            bits |= edge.source | edge.target;
            at = next;
        } while (out < out_end && at < end && (next = scan_row(&kind, at, &edge)));
        lines->at = at;
        lines->number += (uint64_t)(out - collector->next);
        collector->next = out;
        collector->integer_bits |= bits;
    }
    return true;
}

/* Returns the end of an id that is an integer, or NULL. */
static inline char *scan_id(char *at, int64_t *id)
{
    bool is_negative = *at == '-';
    uint64_t magnitude;
    if (!(at = scan_integer(at + is_negative, &magnitude)) || magnitude - is_negative > INT64_MAX)
        return NULL; /* So is -0, which is a name. */
    *id = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return at;
}

/* Returns the end of the line, or NULL. */
static char *scan_weight(char *at, uint64_t line, struct decimal_marks *marks, double *weight)
{
    enum { LONGEST = 32 };
    size_t length = 0;
    while (length < LONGEST &&
           (is_digit(at[length]) || at[length] == '.' || at[length] == 'e' || at[length] == '-'))
        length++;
    return is_line_end(at[length]) &&
                   !field_to_weight((struct field){at, length, false}, line, marks, weight)
               ? at + length
               : NULL;
}

bool take_number_rows(char separator, bool weighted, struct lines *lines,
                      struct collector *collector, struct error *err)
{
    enum { BATCH_ROWS = 256 };
    int64_t sources[BATCH_ROWS], targets[BATCH_ROWS];
    double weights[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS; lines->number += count) {
        for (count = 0; count < BATCH_ROWS && lines->at < lines->end; count++) {
            char *at = scan_id(lines->at, &sources[count]);
            at = at && separates(*at, separator) ? scan_id(at + 1, &targets[count]) : NULL;
            if (at && weighted)
                at = separates(*at, separator) ? scan_weight(at + 1, lines->number + count,
                                                             &collector->marks, &weights[count])
                                               : NULL;
            if (!at || !is_line_end(*at))
                break;
            lines->at = next_line(at);
        }
        if (!collector_add_integers(collector, sources, targets, weighted ? weights : NULL, count,
                                    lines->number, err))
            return false;
    }
    return true;
}
