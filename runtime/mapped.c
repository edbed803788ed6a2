#include "runtime/mapped.h"

#include "runtime/steps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_WRITE | F_SEAL_SHRINK, STAT_BLOCK_BYTES = 512, STEPS_PER_RUN = 16 };
/* Whoever unmaps a file last frees all of it, and a small job does that on the event loop. */
enum { MOST_UNUSED_BYTES = 1 << 20 };

static size_t total_length(const struct mapped *mapped)
{
    const struct mapped_run *end = mapped->runs + mapped->count;
    return mapped->count ? end[-1].start + end[-1].length : 0;
}

/* The seals come first, since until then the rest may change. */
static bool is_whole_for_good(int fd, uint64_t size)
{
    int seals = fcntl(fd, F_GET_SEALS);
    struct stat status;
    return seals >= 0 && (seals & SEALS) == SEALS && fstat(fd, &status) == 0 &&
           (uint64_t)status.st_size == size &&
           status.st_blocks * STAT_BLOCK_BYTES >= status.st_size;
}

bool mapped_add(struct mapped *mapped, int fd, uint64_t offset, size_t length)
{
    if (mapped->count == MAX_MAPPED_RUNS || offset > MOST_UNUSED_BYTES ||
        !is_whole_for_good(fd, offset + length))
        return false;
    size_t lead = offset % (size_t)getpagesize(), start = total_length(mapped);
    char *pages = mmap(NULL, lead + length, PROT_READ, MAP_PRIVATE, fd, (off_t)(offset - lead));
    if (pages == MAP_FAILED)
        return false;
    madvise(pages, lead + length, MADV_SEQUENTIAL);
    mapped->runs[mapped->count++] = (struct mapped_run){pages + lead, start, length};
    return true;
}

struct copying {
    const struct mapped_run *runs;
    char *to;
};

static bool copy_step(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct copying *copying = context;
    struct mapped_run run = copying->runs[index / STEPS_PER_RUN];
    size_t step = index % STEPS_PER_RUN, first = run.length * step / STEPS_PER_RUN;
    memcpy(copying->to + run.start + first, run.bytes + first,
           run.length * (step + 1) / STEPS_PER_RUN - first);
    return true;
}

bool mapped_copy(const struct mapped *mapped, void *to, const struct control *control,
                 struct error *err)
{
    return run_steps(copy_step, &(struct copying){mapped->runs, to}, mapped->count * STEPS_PER_RUN,
                     total_length(mapped), control, err);
}

void mapped_free(struct mapped *mapped)
{
    for (struct mapped_run *run = mapped->runs; run < mapped->runs + mapped->count; run++) {
        size_t lead = (uintptr_t)run->bytes % (size_t)getpagesize();
        munmap((char *)run->bytes - lead, lead + run->length);
    }
    *mapped = (struct mapped){0};
}
