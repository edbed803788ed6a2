#include "protocol/spelling.h"

#include "protocol/methods.h"

#include <string.h>
#include <strings.h>

enum { MAX_SLIPS = 2, CUT_SHORT, FAR };
/* In shorter names every other name would be a slip away. */
enum { BYTES_PER_SLIP = 3, SHORTEST_ABBREVIATION = 3 };

struct span {
    const char *bytes;
    size_t length;
};

static struct span after(struct span span, size_t count)
{
    return (struct span){span.bytes + count, span.length - count};
}

static size_t common_start(struct span a, struct span b)
{
    size_t shorter = a.length < b.length ? a.length : b.length, same = 0;
    const size_t stride = 16;
    while (same + stride <= shorter && memcmp(a.bytes + same, b.bytes + same, stride) == 0)
        same += stride;
    while (same < shorter && a.bytes[same] == b.bytes[same])
        same++;
    return same;
}

static bool lengths_allow(struct span a, struct span b, size_t slips)
{
    return a.length <= b.length + slips && b.length <= a.length + slips;
}

/* The first slip can be taken to be at the first difference, and there are four kinds. */
static bool is_within(struct span a, struct span b, size_t slips)
{
    if (!lengths_allow(a, b, slips))
        return false;
    if (slips == 0)
        return memcmp(a.bytes, b.bytes, a.length) == 0;
    size_t same = common_start(a, b);
    a = after(a, same);
    b = after(b, same);
    if (a.length == 0 || b.length == 0)
        return true;
    bool is_swap =
        a.length > 1 && b.length > 1 && a.bytes[0] == b.bytes[1] && a.bytes[1] == b.bytes[0];
    return is_within(after(a, 1), after(b, 1), slips - 1) || is_within(after(a, 1), b, slips - 1) ||
           is_within(a, after(b, 1), slips - 1) ||
           (is_swap && is_within(after(a, 2), after(b, 2), slips - 1));
}

/* FAR also stands for any distance from `to_beat` on. */
static int distance(struct span word, struct span name, int to_beat)
{
    bool starts_alike =
        name.length >= word.length && strncasecmp(word.bytes, name.bytes, word.length) == 0;
    if (starts_alike && name.length == word.length)
        return 0;
    size_t slips = name.length / BYTES_PER_SLIP;
    slips = slips < MAX_SLIPS ? slips : MAX_SLIPS;
    for (int tried = 1; tried <= (int)slips && tried < to_beat; tried++)
        if (is_within(word, name, (size_t)tried))
            return tried;
    return starts_alike && word.length >= SHORTEST_ABBREVIATION ? CUT_SHORT : FAR;
}

struct guess guess_begin(const char *word)
{
    return (struct guess){.word = word, .length = strlen(word), .distance = FAR};
}

void guess_consider_as(struct guess *guess, const char *spelling, const char *name)
{
    int found = distance((struct span){guess->word, guess->length},
                         (struct span){spelling, strlen(spelling)}, guess->distance);
    if (found < guess->distance) {
        guess->meant = name;
        guess->distance = found;
    }
}

void guess_consider(struct guess *guess, const char *name)
{
    guess_consider_as(guess, name, name);
}

const char *guess_method(const char *word)
{
    const char *own_dot = strchr(word, '.');
    struct guess whole = guess_begin(word), last = guess_begin(own_dot ? own_dot + 1 : word);
    for (size_t i = 0; method_at(i); i++) {
        const char *name = method_at(i)->name, *dot = strchr(name, '.');
        guess_consider(&whole, name);
        guess_consider_as(&last, dot ? dot + 1 : name, name);
    }
    return whole.distance <= MAX_SLIPS || !last.meant ? whole.meant : last.meant;
}
