#include "io/read/source/magic.h"

#include <string.h>

static bool starts_with(const struct magic *magic, const char *start, size_t length)
{
    return magic->length >= length && memcmp(magic->bytes, start, length) == 0;
}

bool read_magic(struct source *source, struct magic *magic, struct error *err)
{
    *magic = (struct magic){CONTENT_NPY};
    if (!source_read(source, 0, magic->bytes, strlen(NPY_MAGIC), &magic->length, err))
        return false;
    if (starts_with(magic, NPY_MAGIC, strlen(NPY_MAGIC)))
        return true;
    size_t more;
    if (!source_read(source, magic->length, magic->bytes + magic->length,
                     sizeof magic->bytes - magic->length, &more, err))
        return false;
    magic->length += more;
    /* A text may start with the id ARROW1, but not with the NULs that pad it. */
    bool is_arrow = starts_with(magic, ARROW_FILE_MAGIC "\0", sizeof magic->bytes) ||
                    starts_with(magic, ARROW_MARKER, strlen(ARROW_MARKER));
    magic->content = is_arrow ? CONTENT_ARROW : CONTENT_TEXT;
    return true;
}
