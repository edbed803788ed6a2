/* A sample sort. Ids drawn from the dictionary divide the rest into buckets that fit in cache.
 * Every id is copied to its bucket's part of the result, and then each bucket is sorted where it
 * lies. So no comparison waits for memory, however long a start the names share. */
#include "io/read/collect/id_order.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_IDS = 1 << 12,   /* A bucket is sorted within the L2 cache. */
    ITEMS_PER_ID = 16,      /* An id is this much work, as run_steps() counts it. */
    MOST_BUCKETS = 1 << 11, /* A thread writes to all of them in turn. */
    DRAWS_PER_BUCKET = 16,  /* Samples for its bounds: more make the buckets more even. */
};

struct item {
    uint64_t key; /* Never falls as the ids rise, and settles most comparisons. */
    const char *bytes;
    uint32_t length, serial;
};

/* An amount of ids, or a place in the result. */
struct extent {
    uint64_t ids, bytes;
};

struct sorting {
    const struct id_shard *shards;
    enum id_kind kind;
    struct budget *budget;
    const struct control *control;
    struct sorted_ids *sorted;

    size_t buckets;
    struct item *bounds; /* The lowest id of each bucket but the first. */
    size_t shared;       /* The length of a start that all the bounds have. */
    uint16_t *bucket_of[DICTIONARY_SHARDS];
    /* [shard][bucket]: first how much the one has for the other, then where that goes. So the last
     * shard's end up as the ends of the buckets. */
    struct extent *parts;
    size_t longest[DICTIONARY_SHARDS];
};

/* Moves `*at` past the shard's next record of the kind being sorted, which must exist. */
static struct item next_item(const struct sorting *sorting, const char **at)
{
    for (;;) {
        const struct id_record *record = (const struct id_record *)*at;
        *at = record->bytes + record->length;
        if (record->kind == sorting->kind)
            return (struct item){0, record->bytes, record->length, record->token & ~TOKEN_SERIAL};
    }
}

static uint64_t key_after(const struct item *item, size_t start)
{
    uint64_t key = 0;
    if (item->length >= start + sizeof key) {
        memcpy(&key, item->bytes + start, sizeof key);
        return be64toh(key);
    }
    for (size_t i = start; i < start + sizeof key; i++)
        key = key << 8 | (i < item->length ? (unsigned char)item->bytes[i] : 0);
    return key;
}

static int compare_bytes(const struct item *a, const struct item *b)
{
    return id_compare((struct id){a->bytes, a->length, 0}, (struct id){b->bytes, b->length, 0});
}

static int compare_items(const void *first, const void *second)
{
    const struct item *a = first, *b = second;
    return a->key == b->key ? compare_bytes(a, b) : (a->key > b->key) - (a->key < b->key);
}

/* Returns the length of the start that all the items share, after which their keys are taken. */
static size_t sort_items(struct item *items, size_t count)
{
    size_t shared = count ? items[0].length : 0;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < shared && same < items[i].length &&
               items[i].bytes[same] == items[0].bytes[same])
            same++;
        shared = same;
    }
    for (size_t i = 0; i < count; i++)
        items[i].key = key_after(&items[i], shared);
    qsort(items, count, sizeof *items, compare_items);
    return shared;
}

/* One shard is a fair sample, and the draws are spread over it in case the input was in order. */
static bool choose_bounds(struct sorting *sorting, struct error *err)
{
    const struct id_shard *shard = &sorting->shards[0];
    size_t available = shard->counts[sorting->kind];
    size_t buckets = sorting->sorted->count / BUCKET_IDS;
    buckets = smaller(buckets, MOST_BUCKETS);
    size_t draws = buckets * DRAWS_PER_BUCKET;
    sorting->buckets = buckets > 1 && available >= draws ? buckets : 1;
    if (sorting->buckets == 1)
        return true;
    struct item *drawn = sorting->bounds =
        counted_alloc(sorting->budget, draws * sizeof *drawn, err);
    if (!drawn)
        return false;
    const char *at = shard->records;
    for (size_t i = 0; i < available; i++)
        drawn[i * draws / available] = next_item(sorting, &at);
    sorting->shared = sort_items(drawn, draws);
    for (size_t bucket = 1; bucket < buckets; bucket++)
        drawn[bucket - 1] = drawn[bucket * DRAWS_PER_BUCKET];
    return true;
}

static size_t find_bucket(const struct sorting *sorting, struct item item)
{
    const struct item *bounds = sorting->bounds;
    size_t count = sorting->buckets - 1, low = 0;
    if (count == 0)
        return 0;
    if (item.length < sorting->shared || memcmp(item.bytes, bounds->bytes, sorting->shared) != 0)
        return compare_bytes(&item, bounds) < 0 ? 0 : count;
    item.key = key_after(&item, sorting->shared);
    for (; count > 1; count -= count / 2)
        low += count / 2 * (compare_items(&bounds[low + count / 2], &item) <= 0);
    return low + (compare_items(&bounds[low], &item) <= 0);
}

static bool measure_shard(void *context, size_t index, struct error *err)
{
    struct sorting *sorting = context;
    size_t count = sorting->shards[index].counts[sorting->kind], longest = 0;
    if (count == 0)
        return true;
    uint16_t *bucket_of = sorting->bucket_of[index] =
        counted_alloc(sorting->budget, count * sizeof *bucket_of, err);
    struct extent *parts = sorting->parts + index * sorting->buckets;
    const char *at = sorting->shards[index].records;
    for (size_t i = 0; bucket_of && i < count; i++) {
        if (!check_now_and_then(sorting->control, i, err))
            return false;
        struct item item = next_item(sorting, &at);
        bucket_of[i] = (uint16_t)find_bucket(sorting, item);
        parts[bucket_of[i]].ids++;
        parts[bucket_of[i]].bytes += item.length;
        longest = larger(item.length, longest);
    }
    sorting->longest[index] = longest;
    return bucket_of != NULL;
}

static bool lay_out(struct sorting *sorting, struct error *err)
{
    struct sorted_ids *sorted = sorting->sorted;
    struct extent total = {0};
    for (size_t bucket = 0; bucket < sorting->buckets; bucket++) {
        for (size_t shard = 0; shard < DICTIONARY_SHARDS; shard++) {
            struct extent *part = &sorting->parts[shard * sorting->buckets + bucket], size = *part;
            *part = total;
            total = (struct extent){total.ids + size.ids, total.bytes + size.bytes};
        }
    }
    for (size_t shard = 0; shard < DICTIONARY_SHARDS; shard++)
        if (sorting->longest[shard] > sorted->longest)
            sorted->longest = sorting->longest[shard];
    struct budget *budget = sorting->budget;
    if (!(sorted->bytes = counted_alloc(budget, total.bytes, err)) ||
        !(sorted->starts = counted_alloc(budget, (total.ids + 1) * sizeof(uint64_t), err)) ||
        !(sorted->serials = counted_alloc(budget, total.ids * sizeof(uint32_t), err)))
        return false;
    sorted->starts[total.ids] = total.bytes;
    return true;
}

static void put_item(const struct sorted_ids *sorted, const struct item *item, struct extent *at)
{
    memcpy(sorted->bytes + at->bytes, item->bytes, item->length);
    sorted->starts[at->ids] = at->bytes;
    sorted->serials[at->ids++] = item->serial;
    at->bytes += item->length;
}

static bool scatter_shard(void *context, size_t index, struct error *err)
{
    const struct sorting *sorting = context;
    struct extent *parts = sorting->parts + index * sorting->buckets;
    const char *at = sorting->shards[index].records;
    for (size_t i = 0; i < sorting->shards[index].counts[sorting->kind]; i++) {
        if (!check_now_and_then(sorting->control, i, err))
            return false;
        struct item item = next_item(sorting, &at);
        put_item(sorting->sorted, &item, &parts[sorting->bucket_of[index][i]]);
    }
    return true;
}

static bool sort_bucket(void *context, size_t index, struct error *err)
{
    const struct sorting *sorting = context;
    const struct sorted_ids *sorted = sorting->sorted;
    const struct extent *ends = sorting->parts + (DICTIONARY_SHARDS - 1) * sorting->buckets;
    struct extent start = index ? ends[index - 1] : (struct extent){0}, end = ends[index];
    size_t count = end.ids - start.ids, bytes = end.bytes - start.bytes;
    struct item *items = counted_alloc(sorting->budget, count * sizeof *items + bytes, err);
    if (!items)
        return false;
    const char *copy = memcpy(items + count, sorted->bytes + start.bytes, bytes);
    for (size_t i = count; i-- > 0;) {
        uint64_t from = sorted->starts[start.ids + i];
        items[i] = (struct item){0, copy + (from - start.bytes), (uint32_t)(end.bytes - from),
                                 sorted->serials[start.ids + i]};
        end.bytes = from;
    }
    sort_items(items, count);
    for (size_t i = 0; i < count; i++)
        put_item(sorted, &items[i], &start);
    counted_free(items);
    return true;
}

static bool run_in_parallel(step_function *step, struct sorting *sorting, size_t steps,
                            struct error *err)
{
    return run_steps(step, sorting, steps, (uint64_t)sorting->sorted->count * ITEMS_PER_ID,
                     sorting->control, err);
}

static bool sort_kind(struct sorting *sorting, struct error *err)
{
    for (size_t i = 0; i < DICTIONARY_SHARDS; i++)
        sorting->sorted->count += sorting->shards[i].counts[sorting->kind];
    if (sorting->sorted->count == 0)
        return true;
    if (choose_bounds(sorting, err))
        sorting->parts = counted_alloc(
            sorting->budget, DICTIONARY_SHARDS * sorting->buckets * sizeof *sorting->parts, err);
    bool ok = sorting->parts && run_in_parallel(measure_shard, sorting, DICTIONARY_SHARDS, err) &&
              lay_out(sorting, err) &&
              run_in_parallel(scatter_shard, sorting, DICTIONARY_SHARDS, err) &&
              run_in_parallel(sort_bucket, sorting, sorting->buckets, err);
    for (size_t i = 0; i < DICTIONARY_SHARDS; i++)
        counted_free(sorting->bucket_of[i]);
    counted_free(sorting->parts);
    counted_free(sorting->bounds);
    return ok;
}

bool ids_in_order(struct dictionary *dictionary, struct budget *budget,
                  const struct control *control, struct sorted_ids sorted[ID_KINDS],
                  struct error *err)
{
    struct id_shard shards[DICTIONARY_SHARDS];
    dictionary_close(dictionary, shards);
    bool ok = true;
    for (enum id_kind kind = 0; kind < ID_KINDS; kind++) {
        sorted[kind] = (struct sorted_ids){0};
        struct sorting sorting = {.shards = shards,
                                  .kind = kind,
                                  .budget = budget,
                                  .control = control,
                                  .sorted = &sorted[kind]};
        ok = ok && sort_kind(&sorting, err);
    }
    for (size_t i = 0; i < DICTIONARY_SHARDS; i++)
        counted_free(shards[i].records);
    return ok;
}

void sorted_ids_free(struct sorted_ids *sorted)
{
    counted_free(sorted->bytes);
    counted_free(sorted->starts);
    counted_free(sorted->serials);
}
