/* After Cook and Kim (1980): keep a rising sequence on a stack, and when a key is below the top set
 * both aside. One of each such pair is out of place, so at most twice as many outliers are set
 * aside as must be. They are sorted apart and merged back.
 *
 * Each stretch of the input has a stack of its own, and the same rule then mends the seams. */
#include "cpu/sort/nearly.h"

#include "cpu/runtime/arrays.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/buckets.h"

enum {
    PROBES = 256, /* Neighbouring pairs, few enough to cost any other input nothing. */
    /* Outliers are sorted as well as sifted and merged, so they must be a small part. */
    FEWEST_KEYS_PER_OUTLIER = 4,
    MOST_FALLING_PROBES =
        PROBES / (2 * FEWEST_KEYS_PER_OUTLIER), /* Each fall makes two outliers. */
    NO_STRETCH = -1,
};

struct stretch {
    uint32_t low, high;   /* What is left of its stack, in `stacks`. */
    uint32_t kept_before; /* In earlier stretches. */
    int32_t below;        /* The nearest earlier stretch whose stack is not empty. */
};

struct sifting {
    const struct columns *home, *spare;
    uint64_t count, kept, stretch_keys;
    uint32_t *stacks; /* [count] Indices into `home`. */
    struct stretch *stretches;
};

uint64_t nearly_sort_bytes(const struct cpu_tuning *tuning, uint64_t count)
{
    return larger(array_bytes(count, sizeof(uint32_t)) +
                      array_bytes(divide_up(count, tuning->grain), sizeof(struct stretch)),
                  buckets_bytes(tuning, count));
}

static bool looks_nearly_sorted(const struct columns *columns, uint64_t count)
{
    if (count <= PROBES)
        return false;
    uint32_t falling = 0;
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        uint64_t index = probe * (count - 1) / PROBES;
        falling += ordinal_at(columns, index) > ordinal_at(columns, index + 1);
    }
    return falling <= MOST_FALLING_PROBES;
}

static void sift_stretch(void *context, struct team_range range)
{
    const struct sifting *sifting = context;
    const struct columns home = *sifting->home;
    uint32_t *stacks = sifting->stacks, high = range.begin;
    uint64_t top = 0;
    for (uint64_t i = range.begin; i < range.end; i++) {
        uint64_t ordinal = ordinal_at(&home, i);
        if (ordinal >= top) {
            stacks[high++] = i;
            top = ordinal;
        } else {
            top = --high > range.begin ? ordinal_at(&home, stacks[high - 1]) : 0;
        }
    }
    sifting->stretches[range.begin / sifting->stretch_keys] =
        (struct stretch){.low = range.begin, .high = high};
}

static bool too_many_outliers(const struct sifting *sifting)
{
    return sifting->count - sifting->kept > sifting->count / FEWEST_KEYS_PER_OUTLIER;
}

/* False if too few keys are left. */
static bool mend_seams(struct call *call, struct sifting *sifting)
{
    struct stretch *stretches = sifting->stretches;
    int32_t count = divide_up(sifting->count, sifting->stretch_keys), top = NO_STRETCH;
    for (int32_t i = 0; i < count; i++)
        sifting->kept += stretches[i].high - stretches[i].low;
    for (int32_t i = 0; i < count && !too_many_outliers(sifting) && call_continues(call); i++) {
        struct stretch *next = &stretches[i];
        while (top != NO_STRETCH && next->low < next->high &&
               ordinal_at(sifting->home, sifting->stacks[stretches[top].high - 1]) >
                   ordinal_at(sifting->home, sifting->stacks[next->low])) {
            sifting->kept -= 2;
            next->low++;
            if (--stretches[top].high == stretches[top].low)
                top = stretches[top].below;
        }
        next->below = top;
        top = next->low < next->high ? i : top;
    }
    for (int32_t i = 1; i < count; i++)
        stretches[i].kept_before =
            stretches[i - 1].kept_before + stretches[i - 1].high - stretches[i - 1].low;
    return !too_many_outliers(sifting) && !call->failed;
}

/* Into `spare`: first all that are kept and then the outliers, both in the order of the input. */
static void separate_stretch(void *context, struct team_range range)
{
    const struct sifting *sifting = context;
    const struct columns home = *sifting->home, spare = *sifting->spare;
    struct stretch stretch = sifting->stretches[range.begin / sifting->stretch_keys];
    uint64_t kept = stretch.kept_before, outlier = sifting->kept + range.begin - kept;
    for (uint64_t i = range.begin; i < range.end; i++) {
        bool is_kept = stretch.low < stretch.high && sifting->stacks[stretch.low] == i;
        stretch.low += is_kept;
        item_put(&spare, is_kept ? kept++ : outlier++, item_at(&home, i));
    }
}

static inline bool precedes(const struct columns *columns, uint64_t a, uint64_t b)
{
    uint64_t ordinal_a = ordinal_at(columns, a), ordinal_b = ordinal_at(columns, b);
    return ordinal_a != ordinal_b ? ordinal_a < ordinal_b
                                  : item_at(columns, a).position < item_at(columns, b).position;
}

/* How many of the first `merged` items of the result are outliers. */
static uint64_t outliers_among(const struct sifting *sifting, uint64_t merged)
{
    uint64_t low = merged - smaller(merged, sifting->kept);
    uint64_t high = smaller(merged, sifting->count - sifting->kept);
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (precedes(sifting->spare, sifting->kept + middle, merged - middle - 1))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge_range(void *context, struct team_range range)
{
    const struct sifting sifting = *(const struct sifting *)context;
    const struct columns home = *sifting.home, spare = *sifting.spare;
    uint64_t outliers = outliers_among(&sifting, range.begin);
    uint64_t kept = range.begin - outliers, outlier = sifting.kept + outliers;
    for (uint64_t i = range.begin; i < range.end; i++) {
        bool takes_outlier =
            outlier < sifting.count && (kept == sifting.kept || precedes(&spare, outlier, kept));
        item_put(&home, i, item_at(&spare, takes_outlier ? outlier++ : kept++));
    }
}

bool nearly_sort(struct call *call, const struct columns *home, const struct columns *spare,
                 uint64_t count)
{
    if (call->failed || !looks_nearly_sorted(home, count))
        return false;
    struct arrays scratch = {0};
    struct sifting sifting = {home, spare, count, .stretch_keys = call->tuning->grain};
    sifting.stacks = arrays_add(call, &scratch, count, sizeof *sifting.stacks);
    sifting.stretches = arrays_add(call, &scratch, divide_up(count, sifting.stretch_keys),
                                   sizeof *sifting.stretches);
    bool suits = team_for_ranges(call, count, sifting.stretch_keys, sift_stretch, &sifting) &&
                 mend_seams(call, &sifting);
    bool has_outliers = suits && sifting.kept < count;
    if (has_outliers)
        team_for_ranges(call, count, sifting.stretch_keys, separate_stretch, &sifting);
    arrays_free(call, &scratch);
    if (has_outliers && buckets_sort(call, spare, home, sifting.kept, count))
        team_for(call, count, merge_range, &sifting);
    return suits && !call->failed;
}
