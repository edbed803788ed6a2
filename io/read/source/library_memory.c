#include "io/read/source/library_memory.h"

#include <string.h>

enum {
    BLOCK_IN_HAND_BYTES = 64 << 10,
    /* The worst is a sparse map, where 4 bytes of text become a node in each of two lists. */
    BYTES_PER_HEADER_BYTE = 32,
    DECODER_BYTES = 4 << 20, /* All that bzip2 takes, and more than the others' tables. */
};

/* A window becomes resident only as it is filled, so it is bounded by the bytes unpacked. That is
 * the only bound for LZMA and xz, since libarchive does not tell the size of their dictionary. */
static const struct {
    const char *name, *what;
    uint64_t model_bytes, largest_window;
} methods[COSTLY_METHODS] = {
    {"(bzip)", "unpacking bzip2", 0, 0},
    {"(lzma)", "unpacking this zip archive's LZMA", 0, UINT32_MAX},
    {"(xz)", "unpacking this zip archive's xz", 0, UINT32_MAX},
    {"(zstd)", "unpacking this zip archive's zstd", 0, 128 << 20},   /* libzstd's default limit. */
    {"(ppmd-1)", "unpacking this zip archive's PPMd", 256 << 20, 0}, /* The format's limit. */
};

bool charge_up_to(struct budget *budget, uint64_t *charged, uint64_t bytes, const char *what,
                  struct error *err)
{
    if (bytes <= *charged)
        return true;
    if (!budget_take(budget, bytes - *charged, what, err))
        return false;
    *charged = bytes;
    return true;
}

bool archive_memory_for_headers(struct archive_memory *memory, uint64_t bytes, struct error *err)
{
    return charge_up_to(memory->budget, &memory->for_headers,
                        BYTES_PER_HEADER_BYTE * (BLOCK_IN_HAND_BYTES + bytes),
                        "reading this archive's headers", err);
}

bool archive_memory_for_data(struct archive_memory *memory, const char *method, uint64_t bytes,
                             struct error *err)
{
    for (int i = 0; i < COSTLY_METHODS; i++) {
        uint64_t window = bytes < methods[i].largest_window ? bytes : methods[i].largest_window;
        if (strstr(method, methods[i].name))
            return charge_up_to(memory->budget, &memory->for_method[i],
                                DECODER_BYTES + methods[i].model_bytes + window, methods[i].what,
                                err);
    }
    return true;
}

void archive_memory_release(struct archive_memory *memory)
{
    budget_give(memory->budget, memory->for_headers);
    for (int i = 0; i < COSTLY_METHODS; i++)
        budget_give(memory->budget, memory->for_method[i]);
}
