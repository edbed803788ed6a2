/* Huge pages for memory files. They are filled, read and freed several times faster than small
 * ones, but few systems give them to shared memory unasked. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Lengthens the file to `end`, and backs it with huge pages from `start` on. Both are multiples of
 * HUGE_PAGE_BYTES, and the file ends within the first of those pages. False if the kernel cannot,
 * as before Linux 6.1; the file is then as good, and may be as long. */
bool lay_huge_pages(int fd, uint64_t start, uint64_t end);
