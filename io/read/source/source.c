#include "io/read/source/source.h"

#include "io/read/source/decoder.h"
#include "io/read/source/files.h"
#include "io/read/source/unpacker.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/utf8.h"

#include <string.h>

enum {
    BLOCK_BYTES = 64 << 10,   /* What a pipe holds. */
    EXPLAIN_BYTES = 64 << 20, /* How far to look for damage: a fraction of a second. */
};

/* From the outside in: graph.tar.gz uses the first two, and a zip of graph.gz the last two. */
enum { OUTER_COMPRESSION, ARCHIVE, INNER_COMPRESSION, UNPACKERS };

struct source {
    struct descriptor input;
    struct budget *budget;
    struct control *control;
    struct files *files;
    uint64_t done, streamed; /* Bytes read in all, and by read_block(). */
    bool seekable, input_ended;

    struct unpacker *unpackers[UNPACKERS];
    struct decoder *decoder; /* After the unpackers; or NULL. */
    struct blocks text;      /* From the last of these. */
    char block[BLOCK_BYTES];
};

static void report_read(struct source *source, size_t bytes)
{
    uint64_t done = __atomic_add_fetch(&source->done, bytes, __ATOMIC_RELAXED);
    control_report(source->control, "reading", done, files_size(source->files));
}

static bool read_block(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct source *source = context;
    *bytes = source->block;
    *length = 0;
    if (source->input_ended)
        return true;
    if (source->input.later_count
            ? !files_read(source->files, source->streamed, source->block, BLOCK_BYTES, length, err)
            : !descriptor_read(&source->input, source->block, BLOCK_BYTES, length, err))
        return false;
    source->streamed += *length;
    source->input_ended = *length == 0; /* A terminal would wait for more. */
    report_read(source, *length);
    return true;
}

/* A few compressed bytes can unpack to gigabytes, so reading the descriptor is too rare a check. */
static bool read_decompressed(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct source *source = context;
    return control_check(source->control, err) &&
           unpacker_read(source->unpackers[OUTER_COMPRESSION], bytes, length, err);
}

static bool read_unpacked(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct source *source = context;
    return control_check(source->control, err) &&
           unpacker_read(source->unpackers[INNER_COMPRESSION], bytes, length, err);
}

/* Opening looks ahead, which can take it to the end of a short file. */
static bool open_member(struct source *source, struct error *err)
{
    struct unpacker **unpackers = source->unpackers;
    source->text = (struct blocks){read_unpacked, .context = source};
    do
        unpackers[INNER_COMPRESSION] =
            unpacker_open(WRAPPING_COMPRESSION, unpacker_read, unpackers[ARCHIVE],
                          source->input.max_unpacked, source->budget, err);
    while (!unpackers[INNER_COMPRESSION] && unpacker_move_on(unpackers[ARCHIVE], err));
    return unpackers[INNER_COMPRESSION] != NULL;
}

static bool open_unpackers(struct source *source, struct error *err)
{
    struct unpacker **unpackers = source->unpackers;
    struct budget *budget = source->budget;
    uint64_t most = source->input.max_unpacked;
    unpackers[OUTER_COMPRESSION] =
        unpacker_open(WRAPPING_COMPRESSION, read_block, source, most, budget, err);
    if (unpackers[OUTER_COMPRESSION])
        unpackers[ARCHIVE] =
            unpacker_open(WRAPPING_ARCHIVE, read_decompressed, source, most, budget, err);
    return unpackers[ARCHIVE] && open_member(source, err);
}

static bool is_wrapped(const struct source *source)
{
    return unpacker_unwraps(source->unpackers[OUTER_COMPRESSION]) ||
           unpacker_unwraps(source->unpackers[ARCHIVE]);
}

struct source *source_open(const struct descriptor *input, struct budget *budget,
                           struct control *control, struct error *err)
{
    struct source *source = counted_alloc(budget, sizeof *source, err);
    if (!source)
        return NULL;
    source->input = *input;
    source->budget = budget;
    source->control = control;
    source->files = files_open(input, budget, err);
    if (source->files)
        report_read(source, 0);
    if (!source->files || !open_unpackers(source, err)) {
        source_close(source);
        return NULL;
    }
    source->seekable = files_size(source->files) > BLOCK_BYTES && !is_wrapped(source);
    if (source->seekable)
        source->done = 0; /* What the unpackers looked at is read again. */
    return source;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    decoder_close(source->decoder);
    for (int i = UNPACKERS - 1; i >= 0; i--)
        unpacker_close(source->unpackers[i]);
    counted_free(source->files);
    counted_free(source);
}

uint64_t source_seekable_size(const struct source *source)
{
    return source->seekable ? files_size(source->files) : 0;
}

bool source_read(struct source *source, uint64_t offset, char *buffer, size_t capacity,
                 size_t *length, struct error *err)
{
    *length = 0;
    if (!source->seekable)
        return blocks_fill(&source->text, buffer, capacity, length, err);
    if (!files_read(source->files, offset, buffer, capacity, length, err))
        return false;
    report_read(source, *length);
    return true;
}

bool source_map(const struct source *source, uint64_t offset, struct mapped *mapped)
{
    return files_map(source->files, offset, mapped);
}

bool source_may_unpack(const struct source *source, uint64_t bytes, struct error *err)
{
    return check_unpacked(bytes, source->input.max_unpacked, err);
}

bool source_decode(struct source *source, const char *encoding, const char *start, size_t length,
                   struct error *err)
{
    /* What was read of a seekable file did not come through the unpackers, which still hold it. */
    source->decoder = decoder_open(encoding, start, source->seekable ? 0 : length, source->text,
                                   source->budget, err);
    source->seekable = false;
    if (source->decoder)
        source->text = (struct blocks){decoder_read, .context = source->decoder};
    return source->decoder != NULL;
}

void source_name_member(const struct source *source, char *name, size_t capacity)
{
    const char *path = unpacker_member(source->unpackers[ARCHIVE]), *end = path + strlen(path);
    size_t length = 0;
    while (path < end) {
        size_t valid = utf8_character_length(path, (size_t)(end - path)), size = valid ? valid : 1;
        if (length + size >= capacity)
            break;
        memcpy(name + length, valid ? path : "?", size);
        length += size;
        path += size;
    }
    name[length] = '\0';
}

bool source_move_on(struct source *source, struct error *err)
{
    if (!unpacker_move_on(source->unpackers[ARCHIVE], err))
        return false;
    decoder_close(source->decoder);
    unpacker_close(source->unpackers[INNER_COMPRESSION]);
    source->decoder = NULL;
    return open_member(source, err);
}

bool source_finish(struct source *source, struct error *err)
{
    return !(source->seekable || source->input.later_count) || files_finish(source->files, err);
}

void source_explain(struct source *source, struct error *err)
{
    if (err->kind != ERR_BAD_INPUT || !is_wrapped(source) || !source->unpackers[INNER_COMPRESSION])
        return;
    struct error cause;
    const void *unused;
    size_t length;
    for (uint64_t passed = 0; passed < EXPLAIN_BYTES; passed += length) {
        if (!read_unpacked(source, &unused, &length, &cause)) {
            if (cause.kind == ERR_BAD_INPUT)
                *err = cause;
            return;
        }
        if (length == 0)
            return;
    }
}
