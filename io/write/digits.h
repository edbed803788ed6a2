/* Numbers as text. The functions write at `at` and return the new end. */
#pragma once

#include <stdint.h>

char *put_unsigned(char *at, uint64_t value);
char *put_signed(char *at, int64_t value);
/* For a finite value. It reads back as the same double, and as a real even when it is whole. */
char *put_real(char *at, double value);
