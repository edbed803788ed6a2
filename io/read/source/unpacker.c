#include "io/read/source/unpacker.h"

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

struct unpacker {
    enum wrapping kind;
    struct archive *archive;
    bool unwraps, has_file, ended;
    int64_t bytes_in, bytes_out;
    uint64_t max_unpacked, unpacked;   /* The files that are passed over count too. */
    struct decompressor *decompressor; /* Between the input and libarchive; or NULL. */
    struct archive_memory memory;
    bool in_headers;
    uint64_t header_bytes, file_bytes; /* Of the present file, whether it is read or passed over. */

    struct blocks input;
    unsigned char start[START_BYTES]; /* Read ahead, and yet to be passed on. */
    size_t start_length;

    struct path file;     /* Of the one being read. */
    bool has_moved;       /* To a file that the one before belongs to, which `failure` says. */
    struct error failure; /* The first, which libarchive would only pass on as a number. */
};

static locale_t utf8_locale; /* Null, which uselocale() takes for no change, if there is none. */

static void find_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static bool read_input(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct unpacker *unpacker = context;
    size_t *ahead = unpacker->start_length ? &unpacker->start_length : &unpacker->input.length;
    *bytes = unpacker->start_length ? (const void *)unpacker->start : unpacker->input.rest;
    *length = *ahead;
    *ahead = 0;
    return *length > 0 || unpacker->input.read(unpacker->input.context, bytes, length, err);
}

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct unpacker *unpacker = context;
    struct error *err = &unpacker->failure;
    size_t length;
    if (err->kind ||
        !(unpacker->decompressor ? decompressor_read(unpacker->decompressor, bytes, &length, err)
                                 : read_input(unpacker, bytes, &length, err)) ||
        (unpacker->in_headers &&
         !archive_memory_for_headers(&unpacker->memory, unpacker->header_bytes += length, err)))
        return ARCHIVE_FATAL;
    unpacker->bytes_in += (int64_t)length;
    return (la_ssize_t)length;
}

static bool damaged(struct unpacker *unpacker, const char *detail)
{
    return !unpacker->failure.kind && error_damaged(&unpacker->failure, unpacker->kind, detail);
}

static bool libarchive_failed(struct unpacker *unpacker)
{
    return damaged(unpacker, archive_error_string(unpacker->archive));
}

static bool starts_with(const struct unpacker *unpacker, size_t at, const char *text)
{
    return at + strlen(text) <= unpacker->start_length &&
           memcmp(unpacker->start + at, text, strlen(text)) == 0;
}

/* The magic numbers of bzip2 and of its first block are both text. But after the block's checksum
 * come a flag and the high bits of a place in at most 900,000 bytes, which no text has. */
static bool is_bzip2(const struct unpacker *unpacker)
{
    enum { PLACE_AT = 14, HIGHEST_PLACE = 900000 >> 17 };
    if (!starts_with(unpacker, 0, "BZh") || unpacker->start[3] < '1' || unpacker->start[3] > '9')
        return false;
    return starts_with(unpacker, 4, "\x17rE8P\x90") || /* An empty stream. */
           (starts_with(unpacker, 4, "1AY&SY") && unpacker->start_length > PLACE_AT &&
            (unpacker->start[PLACE_AT] & 0x7f) <= HIGHEST_PLACE);
}

/* PK00 marks a zip archive that was to be split and then fitted in one part. libarchive does not
 * look at what follows it, and its other magic numbers all have control characters. */
static bool could_be_zip(const struct unpacker *unpacker)
{
    return !starts_with(unpacker, 0, "PK00") || starts_with(unpacker, 4, "PK\3\4");
}

/* One by one, since the calls for "all" may start other programs. So may a filter that was built
 * without its library, which it tells by a warning. A filter that is appended is applied once,
 * where one that is only supported would be stacked as deep as the input asks. */
static bool enable_wrappings(struct unpacker *unpacker, bool has_bzip2)
{
    struct archive *archive = unpacker->archive;
    if (archive_read_support_format_raw(archive) || archive_read_support_format_empty(archive))
        return false;
    if (unpacker->kind == WRAPPING_ARCHIVE)
        return !archive_read_support_format_tar(archive) &&
               !(could_be_zip(unpacker) && archive_read_support_format_zip_streamable(archive));
    return !has_bzip2 || (!archive_read_support_filter_bzip2(archive) &&
                          !archive_read_append_filter(archive, ARCHIVE_FILTER_BZIP2));
}

static bool is_archive(const struct unpacker *unpacker)
{
    int format = archive_format(unpacker->archive);
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

/* For unpacking this many bytes of the present file. */
static bool charge_file(struct unpacker *unpacker, uint64_t bytes)
{
    return !is_archive(unpacker) ||
           (archive_memory_for_headers(&unpacker->memory, 0, &unpacker->failure) &&
            archive_memory_for_data(&unpacker->memory, archive_format_name(unpacker->archive),
                                    bytes, &unpacker->failure));
}

static bool could_be_graph(struct archive_entry *entry, const char *path)
{
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
           path_could_be_graph(path);
}

/* libarchive gives a path in the thread's locale, or not at all. */
static int read_header(struct unpacker *unpacker, struct archive_entry **entry, struct path *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_utf8_locale);
    locale_t usual = uselocale(utf8_locale);
    unpacker->header_bytes = unpacker->file_bytes = 0;
    unpacker->in_headers = true;
    int status = archive_read_next_header(unpacker->archive, entry);
    unpacker->in_headers = false;
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) { /* Warnings are about names. */
        const char *text = archive_entry_pathname(*entry);
        snprintf(path->text, sizeof path->text, "%s", text ? text : "(an unreadable name)");
        status = ARCHIVE_OK;
    }
    uselocale(usual);
    return status;
}

bool check_unpacked(uint64_t bytes, uint64_t max_unpacked, struct error *err)
{
    if (!max_unpacked || bytes <= max_unpacked)
        return true;
    error_set(err, ERR_TOO_LARGE,
              "the input unpacks to more than %" PRIu64 " bytes; unpack it first", max_unpacked);
    return error_name_setting(err, "max-decompressed");
}

static bool count_unpacked(struct unpacker *unpacker, size_t bytes)
{
    unpacker->unpacked += bytes;
    unpacker->file_bytes += bytes;
    return check_unpacked(unpacker->unpacked, unpacker->max_unpacked, &unpacker->failure) &&
           charge_file(unpacker, unpacker->file_bytes);
}

/* Left to itself, libarchive would inflate a zip's member to find its end, without a bound. */
static bool pass_over_file(struct unpacker *unpacker)
{
    const void *unused;
    size_t length;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(unpacker->archive, &unused, &length, &offset)) ==
           ARCHIVE_OK)
        if (!count_unpacked(unpacker, length))
            return false;
    /* A file that is not wanted may be encrypted, or packed in a way that we cannot undo. It is
     * skipped here, or its bytes would count as the next one's headers. */
    return (status != ARCHIVE_FATAL &&
            archive_read_data_skip(unpacker->archive) != ARCHIVE_FATAL) ||
           libarchive_failed(unpacker);
}

/* Moves to the next file that could be the graph, if there is one. */
static bool next_file(struct unpacker *unpacker, bool *found, struct path *path)
{
    for (*found = false;;) {
        struct archive_entry *entry;
        int status = read_header(unpacker, &entry, path);
        if (status == ARCHIVE_EOF)
            return !unpacker->failure.kind;
        if (status != ARCHIVE_OK)
            return libarchive_failed(unpacker);
        /* A file may be larger than it says, so the charge also follows what comes out. */
        if (!charge_file(unpacker, (uint64_t)archive_entry_size(entry)))
            return false;
        if (could_be_graph(entry, path->text))
            return *found = true;
        if (!pass_over_file(unpacker))
            return false;
    }
}

static bool start(struct unpacker *unpacker, struct budget *budget)
{
    struct archive *archive = unpacker->archive = archive_read_new();
    if (!archive)
        return error_no_host_memory(&unpacker->failure);
    if (!blocks_fill(&unpacker->input, unpacker->start, START_BYTES, &unpacker->start_length,
                     &unpacker->failure))
        return false;
    bool decompresses = unpacker->kind == WRAPPING_COMPRESSION;
    bool has_bzip2 = decompresses && is_bzip2(unpacker);
    const struct codec *codec =
        decompresses ? codec_for(unpacker->start, unpacker->start_length) : NULL;
    if (!enable_wrappings(unpacker, has_bzip2))
        return error_set(&unpacker->failure, ERR_STORAGE,
                         "libarchive lacks bzip2; install a full build of it");
    if (has_bzip2 && !archive_memory_for_data(&unpacker->memory, "(bzip)", 0, &unpacker->failure))
        return false;
    if (codec && !(unpacker->decompressor =
                       decompressor_open(codec, read_input, unpacker, budget, &unpacker->failure)))
        return false;
    /* If a filter's first read fails, the input is taken for empty and only the message is left. */
    if (archive_read_open(archive, unpacker, NULL, feed, NULL) != ARCHIVE_OK ||
        (has_bzip2 && archive_error_string(archive)))
        return libarchive_failed(unpacker);
    if (!next_file(unpacker, &unpacker->has_file, &unpacker->file))
        return false;
    unpacker->unwraps = codec || has_bzip2 || is_archive(unpacker);
    return !is_archive(unpacker) || unpacker->has_file ||
           error_set(&unpacker->failure, ERR_BAD_INPUT,
                     "the archive holds no file that could be a graph; check what is in it");
}

struct unpacker *unpacker_open(enum wrapping kind, block_reader *read, void *context,
                               uint64_t max_unpacked, struct budget *budget, struct error *err)
{
    struct unpacker *unpacker = counted_alloc(budget, sizeof *unpacker, err);
    if (!unpacker)
        return NULL;
    *unpacker = (struct unpacker){.kind = kind,
                                  .input = {read, .context = context},
                                  .max_unpacked = max_unpacked,
                                  .memory.budget = budget};
    if (start(unpacker, budget))
        return unpacker;
    *err = unpacker->failure;
    unpacker_close(unpacker);
    return NULL;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    archive_read_free(unpacker->archive);
    archive_memory_release(&unpacker->memory);
    decompressor_close(unpacker->decompressor);
    counted_free(unpacker);
}

bool unpacker_unwraps(const struct unpacker *unpacker)
{
    return unpacker->unwraps;
}

static bool move_to_owner(struct unpacker *unpacker, const struct path *owner)
{
    error_set(&unpacker->failure, ERR_BAD_INPUT,
              "the archive holds %s, which belongs to the graph %s; unpack it and give one of them",
              quote_string(unpacker->file.text).text, quote_string(owner->text).text);
    unpacker->file = *owner;
    unpacker->has_moved = true;
    return false;
}

static bool check_no_other_file(struct unpacker *unpacker)
{
    char names[NAMED_FILES_BYTES];
    size_t length = (size_t)sprintf(names, "%s", quote_string(unpacker->file.text).text);
    size_t files = 1, unnamed = 0;
    struct owner awaited = owner_of(unpacker->file.text); /* Of all the files so far. */
    for (struct path path;;) {
        bool found;
        if (!next_file(unpacker, &found, &path))
            return false;
        if (!found)
            break;
        if (is_owner(&awaited, path.text))
            return move_to_owner(unpacker, &path);
        if (!pass_over_file(unpacker))
            return false;
        struct owner owner = owner_of(path.text);
        if (is_owner(&owner, unpacker->file.text))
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
           error_set(&unpacker->failure, ERR_BAD_INPUT,
                     "the archive holds %zu files that could be the graph: %s%s; unpack it and "
                     "load one of them",
                     files, names, unnamed ? " and more" : "");
}

/* Reads the input to its end, so that the unpackers beneath make their own checks. */
static bool check_whole(struct unpacker *unpacker)
{
    if (unpacker->kind == WRAPPING_ARCHIVE && !check_no_other_file(unpacker))
        return false;
    const void *unused;
    la_ssize_t length;
    while ((length = feed(unpacker->archive, unpacker, &unused)) > 0)
        continue;
    if (length < 0)
        return false;
    /* The bzip2 filter takes a damaged start of a later stream for the end of the input. */
    return unpacker->kind == WRAPPING_ARCHIVE ||
           archive_filter_bytes(unpacker->archive, -1) == unpacker->bytes_in ||
           damaged(unpacker, "stray bytes after the compressed data");
}

static bool next_block(struct unpacker *unpacker, const void **bytes, size_t *length)
{
    while (!unpacker->ended) {
        la_int64_t offset = 0;
        int status = unpacker->has_file
                         ? archive_read_data_block(unpacker->archive, bytes, length, &offset)
                         : ARCHIVE_EOF;
        if (status == ARCHIVE_EOF) {
            unpacker->ended = true;
            *length = 0;
            return unpacker->unwraps ? check_whole(unpacker) : !unpacker->failure.kind;
        }
        if (status != ARCHIVE_OK)
            return libarchive_failed(unpacker);
        if (*length == 0)
            continue;
        if (offset != unpacker->bytes_out)
            return damaged(unpacker, "the file has holes");
        unpacker->bytes_out += (int64_t)*length;
        return !unpacker->unwraps || count_unpacked(unpacker, *length);
    }
    return true;
}

const char *unpacker_member(const struct unpacker *unpacker)
{
    return unpacker->unwraps ? unpacker->file.text : "";
}

bool unpacker_move_on(struct unpacker *unpacker, struct error *err)
{
    if (err->kind == ERR_CANCELLED || err->kind == ERR_TIMEOUT)
        return false;
    if (!unpacker->failure.kind && !unpacker->ended && *owner_of(unpacker_member(unpacker)).path) {
        unpacker->ended = true;
        if (!pass_over_file(unpacker) || !check_whole(unpacker))
            *err = unpacker->failure;
    }
    if (!unpacker->has_moved)
        return false;
    unpacker->failure = (struct error){0};
    unpacker->has_moved = unpacker->ended = false;
    unpacker->bytes_out = 0;
    return true;
}

bool unpacker_read(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct unpacker *unpacker = context;
    *length = 0;
    if (!unpacker->failure.kind && next_block(unpacker, bytes, length))
        return true;
    *err = unpacker->failure;
    return false;
}
