#include "server/output/huge_pages.h"

#include "runtime/arithmetic.h"

#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

bool lay_huge_pages(int fd, uint64_t start, uint64_t end)
{
    /* The kernel collapses only what has a page already, and is mapped at a huge page's boundary.
     */
    for (uint64_t last = start + HUGE_PAGE_BYTES - 1; last < end; last += HUGE_PAGE_BYTES)
        if (pwrite(fd, "", 1, (off_t)last) != 1)
            return false;
    size_t bytes = end - start, reserved = bytes + HUGE_PAGE_BYTES;
    void *room = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    void *at = (void *)round_up((uintptr_t)room, HUGE_PAGE_BYTES);
    bool ok = mmap(at, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, fd, (off_t)start) == at &&
              madvise(at, bytes, MADV_COLLAPSE) == 0;
    munmap(room, reserved);
    return ok;
}
