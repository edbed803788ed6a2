#include "protocol/extensions.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static bool ends_in(const char *path, size_t length, const char *extension)
{
    size_t size = strlen(extension);
    return length >= size && strncasecmp(path + length - size, extension, size) == 0;
}

static size_t unpacked_length(const char *path)
{
    static const char *const packings[] = {".gz", ".zst", ".xz", ".bz2", ".zip"};
    size_t length = strlen(path);
    for (size_t i = 0; i < sizeof packings / sizeof *packings; i++)
        if (ends_in(path, length, packings[i]))
            return length - strlen(packings[i]);
    return length;
}

const char *extension_input_format(const char *path)
{
    return ends_in(path, unpacked_length(path), ".lad") ? "lad" : NULL;
}

const char *extension_output_format(const char *path)
{
    size_t length = strlen(path);
    if (ends_in(path, length, ".jsonl") || ends_in(path, length, ".ndjson"))
        return "jsonl";
    return ends_in(path, length, ".npy") ? "npy" : "csv";
}
