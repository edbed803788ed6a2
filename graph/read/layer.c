#include "graph/read/layer.h"

#include "graph/counted.h"
#include "graph/read/gunzip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { NAMED_FILES_BYTES = 360 }; /* Leaves room in a message for what to do. */

struct layer {
    enum layer_kind kind;
    struct archive *archive;
    bool unwraps, has_file, ended;
    int64_t bytes_in, bytes_out;
    struct gunzip *gunzip; /* Between `read` and libarchive; NULL for an archive. */

    block_reader *read;
    void *context;

    struct quoted file;   /* The name of the one being read. */
    struct error failure; /* The first, which libarchive would only pass on as a number. */
};

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct layer *layer = context;
    size_t length;
    if (layer->failure.kind ||
        !(layer->gunzip ? gunzip_read(layer->gunzip, bytes, &length, &layer->failure)
                        : layer->read(layer->context, bytes, &length, &layer->failure)))
        return ARCHIVE_FATAL;
    layer->bytes_in += (int64_t)length;
    return (la_ssize_t)length;
}

bool error_damaged(struct error *err, enum layer_kind kind, const char *detail)
{
    return error_set(err, ERR_BAD_INPUT, "the %s (%s); fetch it again, or unpack it first",
                     kind == LAYER_ARCHIVE ? "archive is truncated, corrupt or encrypted"
                                           : "compressed input is truncated or corrupt",
                     quote_string(detail ? detail : "unexpected end").text);
}

static bool damaged(struct layer *layer, const char *detail)
{
    return !layer->failure.kind && error_damaged(&layer->failure, layer->kind, detail);
}

static bool libarchive_failed(struct layer *layer)
{
    return damaged(layer, archive_error_string(layer->archive));
}

/* One by one, since the calls for "all" may start other programs. So may a filter that was built
 * without its library, which it tells by a warning. */
static bool enable_kind(struct archive *archive, enum layer_kind kind)
{
    if (archive_read_support_format_raw(archive) || archive_read_support_format_empty(archive))
        return false;
    if (kind == LAYER_ARCHIVE)
        return !archive_read_support_format_tar(archive) &&
               !archive_read_support_format_zip_streamable(archive);
    return !archive_read_support_filter_zstd(archive) && !archive_read_support_filter_xz(archive) &&
           !archive_read_support_filter_bzip2(archive);
}

static const char *entry_path(struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    return path ? path : "(a name that is not ASCII)";
}

static bool could_be_graph(struct archive_entry *entry)
{
    static const char *const companions[] = {".*",     "readme*", "licen[cs]e*", "copying*",
                                             "meta.*", "*.md",    "*.html",      "*.pdf"};
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return false;
    const char *name = basename(entry_path(entry));
    for (size_t i = 0; i < sizeof companions / sizeof *companions; i++)
        if (fnmatch(companions[i], name, FNM_CASEFOLD) == 0)
            return false;
    return true;
}

/* Moves to the next file that could be the graph, if there is one. */
static bool next_file(struct layer *layer, bool *found, struct quoted *name)
{
    for (*found = false;;) {
        struct archive_entry *entry;
        int status = archive_read_next_header(layer->archive, &entry);
        if (status == ARCHIVE_EOF)
            return !layer->failure.kind;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) /* Warnings are about names. */
            return libarchive_failed(layer);
        if (could_be_graph(entry)) {
            *name = quote_string(entry_path(entry));
            return *found = true;
        }
    }
}

static bool start(struct layer *layer, struct budget *budget)
{
    struct archive *archive = layer->archive = archive_read_new();
    if (!archive)
        return error_no_host_memory(&layer->failure);
    if (!enable_kind(archive, layer->kind))
        return error_set(&layer->failure, ERR_STORAGE,
                         "libarchive lacks zstd, xz or bzip2; install a full build of it");
    if (layer->kind == LAYER_COMPRESSION &&
        !(layer->gunzip = gunzip_open(layer->read, layer->context, budget, &layer->failure)))
        return false;
    if (archive_read_open(archive, layer, NULL, feed, NULL) != ARCHIVE_OK)
        return libarchive_failed(layer);
    if (!next_file(layer, &layer->has_file, &layer->file))
        return false;

    int filters = archive_filter_count(archive) - 1; /* The last is the bare input. */
    filters += layer->gunzip && gunzip_inflates(layer->gunzip);
    if (filters > 1)
        return error_set(&layer->failure, ERR_BAD_INPUT,
                         "the input is compressed more than once; unpack it first");
    int format = archive_format(archive);
    bool is_archive = format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
    layer->unwraps = filters > 0 || is_archive;
    return !is_archive || layer->has_file ||
           error_set(&layer->failure, ERR_BAD_INPUT,
                     "the archive holds no file that could be a graph; check what is in it");
}

struct layer *layer_open(enum layer_kind kind, block_reader *read, void *context,
                         struct budget *budget, struct error *err)
{
    struct layer *layer = counted_alloc(budget, sizeof *layer, err);
    if (!layer)
        return NULL;
    *layer = (struct layer){.kind = kind, .read = read, .context = context};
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
    gunzip_close(layer->gunzip);
    counted_free(layer);
}

bool layer_unwraps(const struct layer *layer)
{
    return layer->unwraps;
}

static bool check_no_other_file(struct layer *layer)
{
    char names[NAMED_FILES_BYTES];
    size_t length = (size_t)sprintf(names, "%s", layer->file.text), files = 1, unnamed = 0;
    for (struct quoted name;; files++) {
        bool found;
        if (!next_file(layer, &found, &name))
            return false;
        if (!found)
            break;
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
    /* A filter takes a damaged start of a later stream for the end of the input. */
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
        return true;
    }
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
