/* Writes long text on all cores, in the order that one would write it. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>

struct parallel_text {
    uint64_t items;
    uint64_t items_per_block; /* A thread holds a block's text until its turn comes. */
    void (*put_item)(FILE *out, const void *context, uint64_t item);
    const void *context;
};

static inline void put_edge(FILE *out, uint32_t source, uint32_t target)
{
    fprintf(out, "%" PRIu32 " %" PRIu32 "\n", source, target);
}

static inline void require_block(bool is_held)
{
    if (!is_held) {
        perror("holding a block of text");
        exit(EXIT_FAILURE);
    }
}

/* To standard output. Returns the program's exit status. */
static inline int parallel_text_write(struct parallel_text text)
{
#pragma omp parallel for ordered schedule(static, 1)
    for (uint64_t first = 0; first < text.items; first += text.items_per_block) {
        char *bytes;
        size_t length;
        FILE *block = open_memstream(&bytes, &length);
        require_block(block != NULL);
        __fsetlocking(block, FSETLOCKING_BYCALLER);
        for (uint64_t i = first; i < first + text.items_per_block && i < text.items; i++)
            text.put_item(block, text.context, i);
        require_block(fclose(block) == 0);
#pragma omp ordered
        fwrite(bytes, 1, length, stdout);
        free(bytes);
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
