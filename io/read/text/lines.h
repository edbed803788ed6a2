/* A line ends with LF, CRLF or a lone CR. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whole lines: the byte before `end` closes one, so a scan for a line's end needs no other bound.
 * LINES_PADDING bytes after `end` may be read. */
struct lines {
    char *at, *end;
    uint64_t number; /* Of the line at `at`, from 1. */
};

enum { LINES_PADDING = 16 };

static inline bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* The start of the line after the one that `at` is in. */
static inline char *next_line(char *at)
{
    while (!is_line_end(*at))
        at++;
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static inline void lines_skip(struct lines *lines)
{
    lines->at = next_line(lines->at);
    lines->number++;
}

uint64_t count_line_ends(const char *text, size_t length);

/* The length of the lines that are sure to be whole. A CR at the very end may be half a CRLF. */
size_t whole_lines_length(const char *text, size_t length);

/* Closes the last line of an input, for which there must be room. Returns the new length. */
size_t close_last_line(char *text, size_t length);
