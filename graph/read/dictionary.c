#include "graph/read/dictionary.h"

#include "graph/counted.h"
#include "graph/edges.h"

#include <pthread.h>
#include <string.h>
#include <sys/random.h>

enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS, BATCH = 32, FIRST_SLOTS = 8 };

struct slot {
    uint64_t key;     /* The integer, or the hash of the name. */
    uint32_t token;   /* 0 in an empty slot. */
    uint32_t name_at; /* 1 + the name's place in the shard's `names`; 0 for an integer. */
};

/* Open addressing with linear probing, at most three quarters full. */
struct shard {
    pthread_mutex_t lock;
    struct slot *slots;
    size_t slot_count, used;
    char *names;
    size_t name_bytes;
    char apart[64]; /* Keeps two locks off one cache line. */
};

struct dictionary {
    struct budget *budget;
    uint64_t seed; /* Random, so that no file can be slow by design or by bad luck twice. */
    struct shard shards[SHARDS];
    uint32_t size;
};

struct lookup {
    uint64_t key;
    const char *name;
    size_t length;
    uint32_t *token;
};

struct lookups {
    struct dictionary *dictionary;
    uint64_t waiting_shards; /* A bit for each. */
    uint8_t counts[SHARDS];
    struct lookup batches[SHARDS][BATCH];
};

static uint64_t scramble(uint64_t value, uint64_t seed)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    __uint128_t product = (__uint128_t)(value ^ seed) * golden_ratio;
    product = (__uint128_t)((uint64_t)product ^ (uint64_t)(product >> 64)) * golden_ratio;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t hash_name(const char *name, size_t length, uint64_t seed)
{
    uint64_t hash = seed, word;
    for (; length >= sizeof word; name += sizeof word, length -= sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = scramble(word, hash);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*name++;
    return scramble(word, hash);
}

bool error_too_many_vertices(struct error *err)
{
    return error_set(err, ERR_TOO_LARGE, "the input has more than %u distinct ids; load a part",
                     MAX_VERTICES);
}

struct dictionary *dictionary_new(struct budget *budget, struct error *err)
{
    struct dictionary *dictionary = counted_alloc(budget, sizeof *dictionary, err);
    if (!dictionary)
        return NULL;
    dictionary->budget = budget;
    (void)!getrandom(&dictionary->seed, sizeof dictionary->seed, GRND_NONBLOCK); /* 0 also works. */
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_init(&dictionary->shards[i].lock, NULL);
    return dictionary;
}

void dictionary_free(struct dictionary *dictionary)
{
    for (size_t i = 0; dictionary && i < SHARDS; i++) {
        pthread_mutex_destroy(&dictionary->shards[i].lock);
        counted_free(dictionary->shards[i].slots);
        counted_free(dictionary->shards[i].names);
    }
    counted_free(dictionary);
}

static size_t home_slot(const struct dictionary *dictionary, uint64_t key, size_t slot_count)
{
    return scramble(key, dictionary->seed) & (slot_count - 1);
}

static bool make_room(struct dictionary *dictionary, struct shard *shard, size_t more,
                      struct error *err)
{
    size_t count = shard->slot_count ? shard->slot_count : FIRST_SLOTS;
    while (shard->used + more > count / 4 * 3)
        count *= 2;
    if (count == shard->slot_count)
        return true;
    struct slot *slots = counted_alloc(dictionary->budget, count * sizeof *slots, err);
    if (!slots)
        return false;
    for (size_t i = 0; i < shard->slot_count; i++) {
        if (!shard->slots[i].token)
            continue;
        size_t at = home_slot(dictionary, shard->slots[i].key, count);
        while (slots[at].token)
            at = (at + 1) & (count - 1);
        slots[at] = shard->slots[i];
    }
    counted_free(shard->slots);
    shard->slots = slots;
    shard->slot_count = count;
    return true;
}

static const char *slot_name(const struct shard *shard, const struct slot *slot)
{
    return slot->name_at ? shard->names + slot->name_at - 1 : NULL;
}

static bool slot_answers(const struct shard *shard, const struct slot *slot,
                         const struct lookup *lookup)
{
    if (slot->key != lookup->key)
        return false;
    const char *name = slot_name(shard, slot);
    if (!name || !lookup->name)
        return name == lookup->name;
    return strncmp(name, lookup->name, lookup->length) == 0 && name[lookup->length] == '\0';
}

static bool fill_slot(struct dictionary *dictionary, struct shard *shard, struct slot *slot,
                      const struct lookup *lookup, struct error *err)
{
    if (lookup->name) {
        size_t bytes = shard->name_bytes + lookup->length + 1;
        if (bytes > UINT32_MAX)
            return error_set(err, ERR_TOO_LARGE, "the ids fill over 250 GB; use shorter ones");
        char *names = counted_grow(dictionary->budget, shard->names, bytes, err);
        if (!names)
            return false;
        memcpy(names + shard->name_bytes, lookup->name, lookup->length);
        slot->name_at = (uint32_t)shard->name_bytes + 1;
        shard->names = names;
        shard->name_bytes = bytes;
    }
    uint32_t serial = __atomic_fetch_add(&dictionary->size, 1, __ATOMIC_RELAXED);
    if (serial >= MAX_VERTICES)
        return error_too_many_vertices(err);
    slot->key = lookup->key;
    slot->token = TOKEN_SERIAL | serial;
    shard->used++;
    return true;
}

static bool answer_batch(struct dictionary *dictionary, struct shard *shard,
                         const struct lookup *batch, size_t count, struct error *err)
{
    if (!make_room(dictionary, shard, count, err))
        return false;
    size_t homes[BATCH];
    for (size_t i = 0; i < count; i++) {
        homes[i] = home_slot(dictionary, batch[i].key, shard->slot_count);
        __builtin_prefetch(&shard->slots[homes[i]]);
    }
    for (size_t i = 0; shard->names && i < count; i++)
        __builtin_prefetch(shard->names + shard->slots[homes[i]].name_at);
    for (size_t i = 0; i < count; i++) {
        size_t at = homes[i];
        while (shard->slots[at].token && !slot_answers(shard, &shard->slots[at], &batch[i]))
            at = (at + 1) & (shard->slot_count - 1);
        struct slot *slot = &shard->slots[at];
        if (!slot->token && !fill_slot(dictionary, shard, slot, &batch[i], err))
            return false;
        *batch[i].token = slot->token;
    }
    return true;
}

static bool flush_shard(struct lookups *lookups, size_t index, struct error *err)
{
    struct shard *shard = &lookups->dictionary->shards[index];
    pthread_mutex_lock(&shard->lock);
    bool ok = answer_batch(lookups->dictionary, shard, lookups->batches[index],
                           lookups->counts[index], err);
    pthread_mutex_unlock(&shard->lock);
    lookups->counts[index] = 0;
    lookups->waiting_shards &= ~(UINT64_C(1) << index);
    return ok;
}

struct lookups *lookups_new(struct dictionary *dictionary, struct error *err)
{
    struct lookups *lookups = counted_alloc(dictionary->budget, sizeof *lookups, err);
    if (lookups)
        lookups->dictionary = dictionary;
    return lookups;
}

bool lookups_add(struct lookups *lookups, struct id id, uint32_t *token, struct error *err)
{
    uint64_t seed = lookups->dictionary->seed;
    uint64_t key = id.name ? hash_name(id.name, id.length, seed) : (uint64_t)id.integer;
    size_t index = scramble(key, seed) >> (64 - SHARD_BITS);
    struct lookup *lookup = &lookups->batches[index][lookups->counts[index]++];
    *lookup = (struct lookup){.key = key, .name = id.name, .length = id.length};
    lookup->token = token;
    lookups->waiting_shards |= UINT64_C(1) << index;
    return lookups->counts[index] < BATCH || flush_shard(lookups, index, err);
}

bool lookups_flush(struct lookups *lookups, struct error *err)
{
    while (lookups->waiting_shards)
        if (!flush_shard(lookups, (size_t)__builtin_ctzll(lookups->waiting_shards), err))
            return false;
    return true;
}

uint32_t dictionary_size(const struct dictionary *dictionary)
{
    return dictionary->size;
}

void dictionary_list(struct dictionary *dictionary, struct dictionary_entry *entries)
{
    for (struct shard *shard = dictionary->shards; shard < dictionary->shards + SHARDS; shard++) {
        for (size_t i = 0; i < shard->slot_count; i++) {
            const struct slot *slot = &shard->slots[i];
            if (slot->token)
                *entries++ = (struct dictionary_entry){(int64_t)slot->key, slot_name(shard, slot),
                                                       slot->token & ~TOKEN_SERIAL};
        }
        counted_free(shard->slots);
        shard->slots = NULL;
        shard->slot_count = 0;
    }
}
