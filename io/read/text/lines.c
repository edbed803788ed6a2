#include "io/read/text/lines.h"

/* Whole vectors, and few enough that a count fits in a byte: the compiler then compares and adds
 * sixteen bytes at a time. */
enum { STRIDE = 240 };

static inline uint8_t count_after_first(const char *text, size_t length)
{
    uint8_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (text[i + 1] == '\r') | ((text[i + 1] == '\n') & (text[i] != '\r'));
    return count;
}

uint64_t count_line_ends(const char *text, size_t length)
{
    if (length == 0)
        return 0;
    uint64_t count = is_line_end(text[0]);
    for (length--; length >= STRIDE; text += STRIDE, length -= STRIDE)
        count += count_after_first(text, STRIDE);
    return count + count_after_first(text, length);
}

size_t whole_lines_length(const char *text, size_t length)
{
    if (length > 0 && text[length - 1] == '\r')
        length--;
    while (length > 0 && !is_line_end(text[length - 1]))
        length--;
    return length;
}

size_t close_last_line(char *text, size_t length)
{
    if (length > 0 && text[length - 1] != '\n')
        text[length++] = '\n';
    return length;
}
