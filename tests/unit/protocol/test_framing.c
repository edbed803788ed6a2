#include "protocol/framing.h"
#include "tests/unit/suite.h"

#include <stdlib.h>
#include <string.h>

enum { SLACK = 16384 }; /* What a framer may hold beyond its limit, or when idle. */

/* Gives the framer as much of `text` as fits in one read, and returns how much that was. */
static size_t feed(struct framer *framer, const char *text, size_t length)
{
    size_t size;
    char *space = framer_space(framer, &size);
    ck_assert(space && size > 0);
    size = size < length ? size : length;
    memcpy(space, text, size);
    framer_filled(framer, size);
    return size;
}

static void expect(struct framer *framer, bool at_end, enum frame frame, const char *text)
{
    const char *line;
    size_t length;
    ck_assert_int_eq(framer_next(framer, at_end, &line, &length), frame);
    if (text) {
        ck_assert_uint_eq(length, strlen(text));
        ck_assert_mem_eq(line, text, length);
    }
}

START_TEST(the_last_line_needs_no_line_feed)
{
    struct framer framer = {.limit = 8};
    expect(&framer, true, FRAME_NONE, NULL);
    feed(&framer, "a\n \t\r\n\nbc", 9);
    expect(&framer, false, FRAME_LINE, "a");
    expect(&framer, false, FRAME_NONE, NULL);
    expect(&framer, true, FRAME_LINE, "bc");
    expect(&framer, true, FRAME_NONE, NULL);
    framer_free(&framer);
}
END_TEST

START_TEST(a_long_line_is_told_once_and_at_once)
{
    struct framer framer = {.limit = 4};
    feed(&framer, "1234", 4);
    expect(&framer, false, FRAME_NONE, NULL);
    feed(&framer, "5", 1);
    expect(&framer, false, FRAME_TOO_LONG, NULL);
    expect(&framer, false, FRAME_NONE, NULL);
    feed(&framer, "678901\n1234\n", 12);
    expect(&framer, false, FRAME_LINE, "1234");
    framer_free(&framer);
}
END_TEST

/* A search that started again at each read would not end within the suite's time limit. */
START_TEST(memory_shrinks_after_a_long_line_in_small_reads)
{
    struct framer framer = {.limit = 16 << 20};
    const char *line;
    size_t length, size;
    for (size_t sent = 0; sent < framer.limit; sent += 8) {
        memset(framer_space(&framer, &size), 'x', 8);
        framer_filled(&framer, 8);
        if (framer_next(&framer, false, &line, &length) != FRAME_NONE)
            ck_abort_msg("a line after %zu bytes", sent);
    }
    feed(&framer, "\n", 1);
    ck_assert_int_eq(framer_next(&framer, false, &line, &length), FRAME_LINE);
    ck_assert_uint_eq(length, framer.limit);
    ck_assert_uint_le(framer.capacity, framer.limit + SLACK);
    expect(&framer, false, FRAME_NONE, NULL);
    ck_assert_ptr_nonnull(framer_space(&framer, &size));
    ck_assert_uint_le(framer.capacity, SLACK);
    framer_free(&framer);
}
END_TEST

enum { LINE_COUNT = 60 };

struct stream {
    char *bytes;
    size_t length, frame_count;
    struct {
        size_t start, length;
    } frames[LINE_COUNT]; /* The lines that must be reported, as lines or as too long. */
};

static struct stream random_stream(uint64_t *seed, size_t limit)
{
    struct stream stream = {.bytes = malloc(LINE_COUNT * (3 * limit + 2))};
    for (size_t i = 0; i < LINE_COUNT; i++) {
        size_t lengths[] = {0, limit - 1, limit, limit + 1, random_below(seed, 3 * limit)};
        size_t length = lengths[random_below(seed, sizeof lengths / sizeof *lengths)];
        bool blank = length == 0 || random_below(seed, 8) == 0;
        if (!blank || length > limit) {
            stream.frames[stream.frame_count].start = stream.length;
            stream.frames[stream.frame_count++].length = length;
        }
        for (size_t j = 0; j < length; j++)
            stream.bytes[stream.length++] =
                blank ? " \t\r"[random_below(seed, 3)] : "\0{}az\xff"[random_below(seed, 6)];
        if (i + 1 < LINE_COUNT || random_below(seed, 2))
            stream.bytes[stream.length++] = '\n';
    }
    return stream;
}

START_TEST(frames_do_not_depend_on_how_the_stream_is_cut)
{
    uint64_t seed = _i + 1;
    struct framer framer = {.limit = 1 + random_below(&seed, _i % 2 ? 20000 : 20)};
    struct stream stream = random_stream(&seed, framer.limit);
    size_t most_per_read = 1 + random_below(&seed, 4 * framer.limit), seen = 0;
    for (size_t at = 0; at < stream.length;) {
        size_t size = 1 + random_below(&seed, most_per_read), left = stream.length - at;
        at += feed(&framer, stream.bytes + at, size < left ? size : left);
        ck_assert_uint_le(framer.capacity, framer.limit + SLACK);
        const char *line;
        size_t length;
        for (enum frame frame; (frame = framer_next(&framer, at == stream.length, &line, &length));
             seen++) {
            ck_assert_uint_lt(seen, stream.frame_count);
            ck_assert_int_eq(frame == FRAME_TOO_LONG, stream.frames[seen].length > framer.limit);
            if (frame == FRAME_LINE) {
                ck_assert_uint_eq(length, stream.frames[seen].length);
                ck_assert(memcmp(line, stream.bytes + stream.frames[seen].start, length) == 0);
            }
        }
    }
    ck_assert_uint_eq(seen, stream.frame_count);
    framer_free(&framer);
    free(stream.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_last_line_needs_no_line_feed);
    tcase_add_test(tests, a_long_line_is_told_once_and_at_once);
    tcase_add_test(tests, memory_shrinks_after_a_long_line_in_small_reads);
    tcase_add_loop_test(tests, frames_do_not_depend_on_how_the_stream_is_cut, 0, 60);
}
