/* Compression and archives. The libraries give the fuzzer no coverage to steer by, so it
 * could never find its way to a valid wrapping. The first part is wrapped here instead, and then
 * harmed. Without any of these switches it is read as it is.
 *
 *     iN  Compress it.
 *     tN  Put that in a tar or zip archive, with the further files that the second part names.
 *     g   Name it g/g_b.mtx there, so that it gives way to a g/g.mtx.
 *     zN  Compress all that.
 *     kN  Cut off N bytes.
 *
 * The third part is appended. Each line of the fourth, "OFFSET BITS", flips bits of one byte. */
#include "io/read/source/source.h"
#include "tests/fuzz/load.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_PART, NAMES_PART, APPENDED_PART, FLIPS_PART };
enum { UNPACKED_BYTES = 2 << 20, MOST_FURTHER_FILES = 8 };

typedef int archive_setting(struct archive *archive);

static la_ssize_t append(struct archive *archive, void *out, const void *bytes, size_t length)
{
    (void)archive;
    return (la_ssize_t)fwrite(bytes, 1, length, out);
}

/* A name that ends in / is a directory's, and one that ends in > a link's. */
static void add_file(struct archive *archive, const char *name, struct bytes content)
{
    char last = name[strlen(name) - 1];
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, last == '/' ? AE_IFDIR : last == '>' ? AE_IFLNK : AE_IFREG);
    archive_entry_set_symlink(entry, last == '>' ? "graph" : NULL);
    archive_entry_set_size(entry, (la_int64_t)content.length);
    if (archive_write_header(archive, entry) >= ARCHIVE_WARN)
        archive_write_data(archive, content.at, content.length);
    archive_entry_free(entry);
}

/* Replaces `*bytes`. `names` has one on each line. */
static void wrap(struct bytes *bytes, archive_setting *format, archive_setting *filter,
                 const char *first_name, const char *names)
{
    struct bytes content = *bytes;
    FILE *out = open_memstream(&bytes->at, &bytes->length);
    struct archive *archive = archive_write_new();
    REQUIRE(out && archive && format(archive) == ARCHIVE_OK && filter(archive) == ARCHIVE_OK);
    archive_write_set_options(archive, "compression-level=1,gzip:!timestamp");
    archive_write_set_bytes_per_block(archive, 0);
    REQUIRE(archive_write_open(archive, out, NULL, append, NULL) == ARCHIVE_OK);
    add_file(archive, first_name, content);
    for (int i = 0; i < MOST_FURTHER_FILES && *(names += strspn(names, "\n")); i++) {
        char *name = strndup(names, strcspn(names, "\n"));
        add_file(archive, name, (struct bytes){name, strlen(name)});
        names += strlen(name);
        free(name);
    }
    archive_write_free(archive);
    fclose(out);
    free(content.at);
}

static struct bytes joined(struct bytes first, struct bytes second)
{
    struct bytes both = {malloc(first.length + second.length + 1), first.length + second.length};
    REQUIRE(both.at);
    memcpy(mempcpy(both.at, first.at, first.length), second.at, second.length);
    return both;
}

static struct bytes pack(const struct script *script)
{
    static archive_setting *const filters[] = {
        archive_write_add_filter_gzip, archive_write_add_filter_zstd, archive_write_add_filter_xz,
        archive_write_add_filter_bzip2};
    static archive_setting *const formats[] = {archive_write_set_format_pax,
                                               archive_write_set_format_zip,
                                               archive_write_set_format_gnutar};
    struct bytes packed = joined(script->parts[TEXT_PART], (struct bytes){"", 0});
    if (script->has['i'])
        wrap(&packed, archive_write_set_format_raw, SCRIPT_CHOICE(script, 'i', filters), "graph",
             "");
    if (script->has['t'])
        wrap(&packed, SCRIPT_CHOICE(script, 't', formats), archive_write_add_filter_none,
             script->has['g'] ? "g/g_b.mtx" : "graph", script->parts[NAMES_PART].at);
    if (script->has['z'])
        wrap(&packed, archive_write_set_format_raw, SCRIPT_CHOICE(script, 'z', filters), "graph",
             "");
    return packed;
}

static struct bytes harmed(const struct script *script, struct bytes packed)
{
    packed.length -= script->number['k'] % (packed.length + 1);
    struct bytes result = joined(packed, script->parts[APPENDED_PART]);
    char *at = script->parts[FLIPS_PART].at;
    for (; result.length > 0 && *at; at += strcspn(at, "\n"), at += *at != '\0') {
        size_t offset = strtoul(at, &at, 10) % result.length;
        result.at[offset] = (char)(result.at[offset] ^ (char)strtoul(at, &at, 10));
    }
    return result;
}

/* `*unpacked` lasts until the next call. */
static bool unpack(struct trial *trial, struct bytes packed, struct bytes *unpacked)
{
    static char buffer[UNPACKED_BYTES];
    *unpacked = (struct bytes){buffer, 0};
    struct descriptor input = trial_input(trial, packed);
    struct source *source = source_open(&input, &trial->budget, &trial->control, &trial->err);
    bool ok = source &&
              source_read(source, 0, buffer, sizeof buffer, &unpacked->length, &trial->err) &&
              source_finish(source, &trial->err);
    source_close(source);
    return ok;
}

static bool same(struct bytes one, struct bytes other)
{
    return one.length == other.length && memcmp(one.at, other.at, one.length) == 0;
}

/* A text that has no wrapping of its own comes back whole from any that docs/formats.md allows. */
static bool check_round_trip(struct trial *trial, struct bytes packed)
{
    const struct script *script = trial->script;
    struct bytes text = script->parts[TEXT_PART], unpacked;
    if (!unpack(trial, text, &unpacked))
        return false;
    if (!same(text, unpacked))
        return true;
    bool may_be_refused = script->has['t'] && script->parts[NAMES_PART].length > 0;
    uint32_t limit = script->number['o'];
    if (!unpack(trial, packed, &unpacked)) {
        REQUIRE(may_be_refused || trial_was_cut_off(trial) ||
                (limit && trial->err.kind == ERR_TOO_LARGE));
        return false;
    }
    REQUIRE(same(text, unpacked));
    REQUIRE(!limit || text.length <= limit || same(text, packed));
    return true;
}

static bool read_packed(struct trial *trial)
{
    struct bytes packed = pack(trial->script), input = harmed(trial->script, packed);
    struct read_result graph = {0};
    bool ok =
        (!same(packed, input) || trial->script->has['g'] || check_round_trip(trial, packed)) &&
        load_graph(trial, input, &(struct read_options){0}, &graph);
    read_result_free(&graph);
    free(input.at);
    free(packed.at);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_trials(data, size, read_packed);
    return 0;
}
