#include "io/read/source/layer.h"

#include "io/read/source/decompressor.h"
#include "io/read/source/library_memory.h"
#include "io/read/source/members.h"
#include "runtime/counted.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    NAMED_FILES_BYTES = 360, /* Leaves room in a message for what to do. */
    START_BYTES = 16,        /* Enough to tell any wrapping but tar from text. */
};

struct path {
    char text[PATH_MAX];
};

struct layer {
    enum layer_kind kind;
    struct archive *archive;
    bool unwraps, has_file, ended;
    int64_t bytes_in, bytes_out;
    uint64_t max_unpacked, unpacked;   /* The files that are passed over count too. */
    struct decompressor *decompressor; /* Between the input and libarchive; or NULL. */
    struct archive_memory memory;
    bool in_headers;
    uint64_t header_bytes, file_bytes; /* Of the present file, whether it is read or passed over. */

    block_reader *read;
    void *context;
    /* Read ahead, and yet to be passed on: the input's start, and the rest of its last block. */
    unsigned char start[START_BYTES];
    const char *rest;
    size_t start_length, rest_length;

    struct path file;     /* Of the one being read. */
    bool has_moved;       /* To a file that the one before belongs to, which `failure` says. */
    struct error failure; /* The first, which libarchive would only pass on as a number. */
};

static locale_t utf8_locale; /* Null, which uselocale() takes for no change, if there is none. */

static void find_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* A pipe may give a byte at a time. */
static bool read_start(struct layer *layer)
{
    while (layer->start_length < START_BYTES) {
        const void *bytes;
        size_t length, room = START_BYTES - layer->start_length;
        if (!layer->read(layer->context, &bytes, &length, &layer->failure))
            return false;
        if (length == 0)
            break;
        size_t taken = length < room ? length : room;
        memcpy(layer->start + layer->start_length, bytes, taken);
        layer->start_length += taken;
        layer->rest = (const char *)bytes + taken;
        layer->rest_length = length - taken;
    }
    return true;
}

static bool read_input(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct layer *layer = context;
    size_t *ahead = layer->start_length ? &layer->start_length : &layer->rest_length;
    *bytes = layer->start_length ? (const void *)layer->start : layer->rest;
    *length = *ahead;
    *ahead = 0;
    return *length > 0 || layer->read(layer->context, bytes, length, err);
}

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct layer *layer = context;
    struct error *err = &layer->failure;
    size_t length;
    if (err->kind ||
        !(layer->decompressor ? decompressor_read(layer->decompressor, bytes, &length, err)
                              : read_input(layer, bytes, &length, err)) ||
        (layer->in_headers &&
         !archive_memory_for_headers(&layer->memory, layer->header_bytes += length, err)))
        return ARCHIVE_FATAL;
    layer->bytes_in += (int64_t)length;
    return (la_ssize_t)length;
}

static bool damaged(struct layer *layer, const char *detail)
{
    return !layer->failure.kind && error_damaged(&layer->failure, layer->kind, detail);
}

static bool libarchive_failed(struct layer *layer)
{
    return damaged(layer, archive_error_string(layer->archive));
}

static bool starts_with(const struct layer *layer, size_t at, const char *text)
{
    return at + strlen(text) <= layer->start_length &&
           memcmp(layer->start + at, text, strlen(text)) == 0;
}

/* The magic numbers of bzip2 and of its first block are both text. But after the block's checksum
 * come a flag and the high bits of a place in at most 900,000 bytes, which no text has. */
static bool is_bzip2(const struct layer *layer)
{
    enum { PLACE_AT = 14, HIGHEST_PLACE = 900000 >> 17 };
    if (!starts_with(layer, 0, "BZh") || layer->start[3] < '1' || layer->start[3] > '9')
        return false;
    return starts_with(layer, 4, "\x17rE8P\x90") || /* An empty stream. */
           (starts_with(layer, 4, "1AY&SY") && layer->start_length > PLACE_AT &&
            (layer->start[PLACE_AT] & 0x7f) <= HIGHEST_PLACE);
}

/* PK00 marks a zip archive that was to be split and then fitted in one part. libarchive does not
 * look at what follows it, and its other magic numbers all have control characters. */
static bool could_be_zip(const struct layer *layer)
{
    return !starts_with(layer, 0, "PK00") || starts_with(layer, 4, "PK\3\4");
}

/* One by one, since the calls for "all" may start other programs. So may a filter that was built
 * without its library, which it tells by a warning. A filter that is appended is applied once,
 * where one that is only supported would be stacked as deep as the input asks. */
static bool enable_wrappings(struct layer *layer, bool has_bzip2)
{
    struct archive *archive = layer->archive;
    if (archive_read_support_format_raw(archive) || archive_read_support_format_empty(archive))
        return false;
    if (layer->kind == LAYER_ARCHIVE)
        return !archive_read_support_format_tar(archive) &&
               !(could_be_zip(layer) && archive_read_support_format_zip_streamable(archive));
    return !has_bzip2 || (!archive_read_support_filter_bzip2(archive) &&
                          !archive_read_append_filter(archive, ARCHIVE_FILTER_BZIP2));
}

static bool is_archive(const struct layer *layer)
{
    int format = archive_format(layer->archive);
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

/* For unpacking this many bytes of the present file. */
static bool charge_file(struct layer *layer, uint64_t bytes)
{
    return !is_archive(layer) ||
           (archive_memory_for_headers(&layer->memory, 0, &layer->failure) &&
            archive_memory_for_data(&layer->memory, archive_format_name(layer->archive), bytes,
                                    &layer->failure));
}

static bool could_be_graph(struct archive_entry *entry, const char *path)
{
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
           path_could_be_graph(path);
}

/* libarchive gives a path in the thread's locale, or not at all. */
static int read_header(struct layer *layer, struct archive_entry **entry, struct path *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_utf8_locale);
    locale_t usual = uselocale(utf8_locale);
    layer->header_bytes = layer->file_bytes = 0;
    layer->in_headers = true;
    int status = archive_read_next_header(layer->archive, entry);
    layer->in_headers = false;
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) { /* Warnings are about names. */
        const char *text = archive_entry_pathname(*entry);
        snprintf(path->text, sizeof path->text, "%s", text ? text : "(an unreadable name)");
        status = ARCHIVE_OK;
    }
    uselocale(usual);
    return status;
}

static bool count_unpacked(struct layer *layer, size_t bytes)
{
    layer->unpacked += bytes;
    layer->file_bytes += bytes;
    if (!layer->max_unpacked || layer->unpacked <= layer->max_unpacked)
        return charge_file(layer, layer->file_bytes);
    error_set(&layer->failure, ERR_TOO_LARGE,
              "the input unpacks to more than %" PRIu64 " bytes; unpack it first",
              layer->max_unpacked);
    return error_name_setting(&layer->failure, "max-decompressed");
}

/* Left to itself, libarchive would inflate a zip's member to find its end, without a bound. */
static bool pass_over_file(struct layer *layer)
{
    const void *unused;
    size_t length;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(layer->archive, &unused, &length, &offset)) ==
           ARCHIVE_OK)
        if (!count_unpacked(layer, length))
            return false;
    /* A file that is not wanted may be encrypted, or packed in a way that we cannot undo. It is
     * skipped here, or its bytes would count as the next one's headers. */
    return (status != ARCHIVE_FATAL && archive_read_data_skip(layer->archive) != ARCHIVE_FATAL) ||
           libarchive_failed(layer);
}

/* Moves to the next file that could be the graph, if there is one. */
static bool next_file(struct layer *layer, bool *found, struct path *path)
{
    for (*found = false;;) {
        struct archive_entry *entry;
        int status = read_header(layer, &entry, path);
        if (status == ARCHIVE_EOF)
            return !layer->failure.kind;
        if (status != ARCHIVE_OK)
            return libarchive_failed(layer);
        /* A file may be larger than it says, so the charge also follows what comes out. */
        if (!charge_file(layer, (uint64_t)archive_entry_size(entry)))
            return false;
        if (could_be_graph(entry, path->text))
            return *found = true;
        if (!pass_over_file(layer))
            return false;
    }
}

static bool start(struct layer *layer, struct budget *budget)
{
    struct archive *archive = layer->archive = archive_read_new();
    if (!archive)
        return error_no_host_memory(&layer->failure);
    if (!read_start(layer))
        return false;
    bool decompresses = layer->kind == LAYER_COMPRESSION;
    bool has_bzip2 = decompresses && is_bzip2(layer);
    const struct codec *codec = decompresses ? codec_for(layer->start, layer->start_length) : NULL;
    if (!enable_wrappings(layer, has_bzip2))
        return error_set(&layer->failure, ERR_STORAGE,
                         "libarchive lacks bzip2; install a full build of it");
    if (has_bzip2 && !archive_memory_for_data(&layer->memory, "(bzip)", 0, &layer->failure))
        return false;
    if (codec && !(layer->decompressor =
                       decompressor_open(codec, read_input, layer, budget, &layer->failure)))
        return false;
    /* If a filter's first read fails, the input is taken for empty and only the message is left. */
    if (archive_read_open(archive, layer, NULL, feed, NULL) != ARCHIVE_OK ||
        (has_bzip2 && archive_error_string(archive)))
        return libarchive_failed(layer);
    if (!next_file(layer, &layer->has_file, &layer->file))
        return false;
    layer->unwraps = codec || has_bzip2 || is_archive(layer);
    return !is_archive(layer) || layer->has_file ||
           error_set(&layer->failure, ERR_BAD_INPUT,
                     "the archive holds no file that could be a graph; check what is in it");
}

struct layer *layer_open(enum layer_kind kind, block_reader *read, void *context,
                         uint64_t max_unpacked, struct budget *budget, struct error *err)
{
    struct layer *layer = counted_alloc(budget, sizeof *layer, err);
    if (!layer)
        return NULL;
    *layer = (struct layer){.kind = kind,
                            .read = read,
                            .context = context,
                            .max_unpacked = max_unpacked,
                            .memory.budget = budget};
    if (start(layer, budget))
        return layer;
    *err = layer->failure;
    layer_close(layer);
    return NULL;
}

void layer_close(struct layer *layer)
{
    if (!layer)
        return;
    archive_read_free(layer->archive);
    archive_memory_release(&layer->memory);
    decompressor_close(layer->decompressor);
    counted_free(layer);
}

bool layer_unwraps(const struct layer *layer)
{
    return layer->unwraps;
}

static bool move_to_owner(struct layer *layer, const struct path *owner)
{
    error_set(&layer->failure, ERR_BAD_INPUT,
              "the archive holds %s, which belongs to the graph %s; unpack it and give one of them",
              quote_string(layer->file.text).text, quote_string(owner->text).text);
    layer->file = *owner;
    layer->has_moved = true;
    return false;
}

static bool check_no_other_file(struct layer *layer)
{
    char names[NAMED_FILES_BYTES];
    size_t length = (size_t)sprintf(names, "%s", quote_string(layer->file.text).text);
    size_t files = 1, unnamed = 0;
    struct owner awaited = owner_of(layer->file.text); /* Of all the files so far. */
    for (struct path path;;) {
        bool found;
        if (!next_file(layer, &found, &path))
            return false;
        if (!found)
            break;
        if (is_owner(&awaited, path.text))
            return move_to_owner(layer, &path);
        if (!pass_over_file(layer))
            return false;
        struct owner owner = owner_of(path.text);
        if (is_owner(&owner, layer->file.text))
            continue;
        if (strcmp(owner.path, awaited.path) != 0)
            *awaited.path = '\0';
        files++;
        struct quoted name = quote_string(path.text);
        if (length + strlen(name.text) + sizeof ", " <= sizeof names)
            length += (size_t)sprintf(names + length, ", %s", name.text);
        else
            unnamed++;
    }
    return files == 1 ||
           error_set(&layer->failure, ERR_BAD_INPUT,
                     "the archive holds %zu files that could be the graph: %s%s; unpack it and "
                     "load one of them",
                     files, names, unnamed ? " and more" : "");
}

/* Reads the input to its end, so that the layers beneath make their own checks. */
static bool check_whole(struct layer *layer)
{
    if (layer->kind == LAYER_ARCHIVE && !check_no_other_file(layer))
        return false;
    const void *unused;
    la_ssize_t length;
    while ((length = feed(layer->archive, layer, &unused)) > 0)
        continue;
    if (length < 0)
        return false;
    /* The bzip2 filter takes a damaged start of a later stream for the end of the input. */
    return layer->kind == LAYER_ARCHIVE ||
           archive_filter_bytes(layer->archive, -1) == layer->bytes_in ||
           damaged(layer, "stray bytes after the compressed data");
}

static bool next_block(struct layer *layer, const void **bytes, size_t *length)
{
    while (!layer->ended) {
        la_int64_t offset = 0;
        int status = layer->has_file
                         ? archive_read_data_block(layer->archive, bytes, length, &offset)
                         : ARCHIVE_EOF;
        if (status == ARCHIVE_EOF) {
            layer->ended = true;
            *length = 0;
            return layer->unwraps ? check_whole(layer) : !layer->failure.kind;
        }
        if (status != ARCHIVE_OK)
            return libarchive_failed(layer);
        if (*length == 0)
            continue;
        if (offset != layer->bytes_out)
            return damaged(layer, "the file has holes");
        layer->bytes_out += (int64_t)*length;
        return !layer->unwraps || count_unpacked(layer, *length);
    }
    return true;
}

const char *layer_member(const struct layer *layer)
{
    return layer->unwraps ? layer->file.text : "";
}

bool layer_move_on(struct layer *layer, struct error *err)
{
    if (err->kind == ERR_CANCELLED || err->kind == ERR_TIMEOUT)
        return false;
    if (!layer->failure.kind && !layer->ended && *owner_of(layer_member(layer)).path) {
        layer->ended = true;
        if (!pass_over_file(layer) || !check_whole(layer))
            *err = layer->failure;
    }
    if (!layer->has_moved)
        return false;
    layer->failure = (struct error){0};
    layer->has_moved = layer->ended = false;
    layer->bytes_out = 0;
    return true;
}

bool layer_read(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct layer *layer = context;
    *length = 0;
    if (!layer->failure.kind && next_block(layer, bytes, length))
        return true;
    *err = layer->failure;
    return false;
}
