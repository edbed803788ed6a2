/* Numbers as text. The functions write at most NUMBER_TEXT_BYTES at `at`, and return the new end.
 */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_TEXT_BYTES = 24 };

char *put_unsigned(char *at, uint64_t value);
char *put_signed(char *at, int64_t value);
/* The fewest digits that read back as this finite double, and as a real even when it is whole. */
char *put_real(char *at, double value);

#ifdef __cplusplus
}
#endif
