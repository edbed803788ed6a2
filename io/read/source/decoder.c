#include "io/read/source/decoder.h"

#include "io/read/text/lines.h"
#include "runtime/counted.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* A character takes at most four bytes of UTF-8, so one call converts most blocks whole. */
enum { IN_BYTES = 16 << 10, OUT_BYTES = 4 * IN_BYTES };

struct decoder {
    iconv_t iconv;
    struct quoted encoding;
    struct blocks input;
    bool input_ended;

    uint64_t offset, line; /* Of the start of `in`. */
    bool after_cr;
    size_t held; /* In `in`, which joins the halves of a character that two blocks share. */
    char in[IN_BYTES], out[OUT_BYTES];
};

bool needs_decoding(const char *encoding)
{
    return encoding && strcasecmp(encoding, "utf-8") != 0 && strcasecmp(encoding, "utf8") != 0;
}

struct decoder *decoder_open(const char *encoding, const char *start, size_t length,
                             struct blocks input, struct budget *budget, struct error *err)
{
    struct decoder *decoder = counted_alloc(budget, sizeof *decoder, err);
    if (!decoder)
        return NULL;
    /* To iconv, no name is the locale's encoding, and a suffix such as //IGNORE drops bytes. */
    bool is_name =
        strpbrk(encoding, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") &&
        !strchr(encoding, '/');
    if (!is_name || (intptr_t)(decoder->iconv = iconv_open("UTF-8", encoding)) == -1) {
        counted_free(decoder);
        error_set(err, ERR_INVALID_PARAMS,
                  "encoding %s is not known; give one that iconv -l lists, such as utf-16, "
                  "windows-1252, latin1 or shift_jis",
                  quote_string(encoding).text);
        return NULL;
    }
    decoder->encoding = quote_string(encoding);
    decoder->input = input;
    decoder->line = 1;
    decoder->held = length;
    memcpy(decoder->in, start, length);
    return decoder;
}

void decoder_close(struct decoder *decoder)
{
    if (decoder)
        iconv_close(decoder->iconv);
    counted_free(decoder);
}

/* False if it stopped at bytes that no further input can make valid. */
static bool convert(struct decoder *decoder, size_t *length)
{
    char *in = decoder->in, *out = decoder->out;
    size_t room = OUT_BYTES;
    /* With no input, iconv gives up a letter that it has kept in case an accent follows. */
    bool ok = iconv(decoder->iconv, decoder->held ? &in : NULL, &decoder->held, &out, &room) !=
                  (size_t)-1 ||
              errno == E2BIG || (errno == EINVAL && !decoder->input_ended);
    decoder->offset += (uint64_t)(in - decoder->in);
    memmove(decoder->in, in, decoder->held);
    *length = OUT_BYTES - room;
    return ok;
}

bool decoder_read(void *context, const void **bytes, size_t *length, struct error *err)
{
    struct decoder *decoder = context;
    *bytes = decoder->out;
    do {
        size_t room = IN_BYTES - decoder->held, taken;
        if (!blocks_take(&decoder->input, decoder->in + decoder->held, room, &taken, err))
            return false;
        decoder->held += taken;
        decoder->input_ended = room > 0 && taken == 0;
        if (!convert(decoder, length) && *length == 0)
            return error_on_line(err, decoder->line,
                                 "the text at byte %" PRIu64 ", which starts with 0x%02x, is not "
                                 "valid in the encoding %s; give the encoding that the file was "
                                 "saved in, and check that it is complete",
                                 decoder->offset, (unsigned char)*decoder->in,
                                 decoder->encoding.text);
    } while (*length == 0 && !decoder->input_ended);
    decoder->line += count_line_ends(decoder->out, *length);
    decoder->line -= decoder->after_cr && *length > 0 && *decoder->out == '\n';
    decoder->after_cr = *length > 0 && decoder->out[*length - 1] == '\r';
    return true;
}
