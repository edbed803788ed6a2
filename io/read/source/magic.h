/* Tells a binary format from text by the first bytes of an input. */
#pragma once

#include "io/read/source/source.h"

#define NPY_MAGIC "\x93NUMPY"
#define ARROW_FILE_MAGIC "ARROW1"
#define ARROW_MARKER "\xff\xff\xff\xff" /* Starts each message of a stream. */

enum content { CONTENT_TEXT, CONTENT_NPY, CONTENT_ARROW };

struct magic {
    enum content content;
    char bytes[8]; /* All that has been read, which for a .npy file is just its magic. */
    size_t length;
};

bool read_magic(struct source *source, struct magic *magic, struct error *err);
