/* The hash of an id picks one of many shards, each a table with a lock of its own. A thread gathers
 * some thousands of lookups and then visits the shards, leaving any that is busy for later. So
 * it seldom waits, even while a table is being doubled. */
#include "io/read/collect/dictionary.h"

#include "graph/edges.h"
#include "runtime/counted.h"

#include <endian.h>
#include <pthread.h>
#include <string.h>
#include <sys/random.h>

enum {
    FIRST_SLOTS = 8,
    /* Enough to spread the cost of each shard's lock. Places among both must fit 16 bits. */
    MOST_WAITING = 4096,
    WAITING_BYTES = 60 << 10,
    GROUP = 48, /* Lookups whose cache misses overlap. */
    /* A record's length, kind and bytes, which together say what id it is. */
    KEY_START = offsetof(struct id_record, length),
    KEY_HEAD_BYTES = sizeof(struct id_record) - KEY_START,
};

#define SIGN_BIT (UINT64_C(1) << 63)

struct slot {
    uint32_t hash;   /* Its leading bits are the slot's home, so doubling writes in order. */
    uint32_t record; /* 1 + its place among the shard's records; 0 in an empty slot. */
};

/* Open addressing with linear probing, at most three quarters full. */
struct shard {
    pthread_mutex_t lock;
    struct slot *slots;
    size_t slot_count;
    struct id_shard ids;
    char apart[64]; /* Keeps two locks off one cache line. */
};

struct dictionary {
    struct budget *budget;
    uint64_t seed; /* Random, so that no file can be slow by design or by bad luck twice. */
    struct shard shards[DICTIONARY_SHARDS];
    uint32_t size;
};

struct lookup {
    uint32_t *token;
    uint32_t hash;
    uint16_t key;     /* Its place in `keys`. */
    uint16_t earlier; /* The lookup before it for the same shard, or 0. */
};

struct lookups {
    struct dictionary *dictionary;
    uint64_t waiting_shards; /* A bit for each. */
    size_t count, key_bytes;
    uint16_t latest[DICTIONARY_SHARDS];
    struct lookup waiting[1 + MOST_WAITING];
    char keys[WAITING_BYTES];
};

static uint64_t scramble(uint64_t value, uint64_t seed)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    __uint128_t product = (__uint128_t)(value ^ seed) * golden_ratio;
    product = (__uint128_t)((uint64_t)product ^ (uint64_t)(product >> 64)) * golden_ratio;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Hashes the bytes as it copies them. The last word may overlap the one before. */
static uint64_t copy_and_hash(char *to, const char *from, size_t length, uint64_t seed)
{
    uint64_t hash = seed, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)(to[i] = from[i]);
        return scramble(word, hash);
    }
    hash *= 2 * length + 1;
    for (size_t at = 0, last = length - sizeof word;; at += sizeof word) {
        at = at < last ? at : last;
        memcpy(&word, from + at, sizeof word);
        memcpy(to + at, &word, sizeof word);
        hash = scramble(word, hash);
        if (at == last)
            return hash;
    }
}

int64_t integer_spelt(const char bytes[sizeof(int64_t)])
{
    uint64_t spelling;
    memcpy(&spelling, bytes, sizeof spelling);
    return (int64_t)(be64toh(spelling) ^ SIGN_BIT);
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
    for (size_t i = 0; i < DICTIONARY_SHARDS; i++)
        pthread_mutex_init(&dictionary->shards[i].lock, NULL);
    return dictionary;
}

void dictionary_free(struct dictionary *dictionary)
{
    for (size_t i = 0; dictionary && i < DICTIONARY_SHARDS; i++) {
        pthread_mutex_destroy(&dictionary->shards[i].lock);
        counted_free(dictionary->shards[i].slots);
        counted_free(dictionary->shards[i].ids.records);
    }
    counted_free(dictionary);
}

static size_t home_slot(uint32_t hash, size_t slot_count)
{
    return hash * slot_count >> 32;
}

static size_t next_slot(size_t at, size_t slot_count)
{
    return at + 1 < slot_count ? at + 1 : 0;
}

static bool make_room(struct budget *budget, struct shard *shard, size_t more, struct error *err)
{
    size_t count = shard->slot_count ? shard->slot_count : FIRST_SLOTS;
    while (more + shard->ids.counts[ID_INTEGER] + shard->ids.counts[ID_NAME] > count / 4 * 3)
        count = 2 * count + COUNTED_OVERHEAD / sizeof(struct slot); /* Whole huge pages. */
    if (count == shard->slot_count)
        return true;
    struct slot *slots = counted_alloc(budget, count * sizeof *slots, err);
    if (!slots)
        return false;
    for (size_t i = 0; i < shard->slot_count; i++) {
        if (!shard->slots[i].record)
            continue;
        size_t at = home_slot(shard->slots[i].hash, count);
        while (slots[at].record)
            at = next_slot(at, count);
        slots[at] = shard->slots[i];
    }
    counted_free(shard->slots);
    shard->slots = slots;
    shard->slot_count = count;
    return true;
}

static struct id_record *record_in(const struct shard *shard, size_t slot)
{
    return (struct id_record *)(shard->ids.records + shard->slots[slot].record - 1);
}

/* The first slot from `at` on that is empty or has this hash. */
static size_t probe(const struct shard *shard, size_t at, uint32_t hash)
{
    while (shard->slots[at].record && shard->slots[at].hash != hash)
        at = next_slot(at, shard->slot_count);
    return at;
}

static size_t key_size(const char *key)
{
    uint16_t length;
    memcpy(&length, key, sizeof length);
    return KEY_HEAD_BYTES + (size_t)length;
}

static bool has_key(const struct id_record *record, const char *key)
{
    const char *own = (const char *)record + KEY_START;
    return key_size(own) == key_size(key) && memcmp(own, key, key_size(key)) == 0;
}

static bool add_record(struct budget *budget, struct shard *shard, size_t slot, uint32_t hash,
                       const char *key, struct error *err)
{
    struct id_shard *ids = &shard->ids;
    size_t bytes = ids->bytes + KEY_START + key_size(key);
    if (bytes > UINT32_MAX)
        return error_set(err, ERR_TOO_LARGE, "the ids fill over 250 GB; use shorter ones");
    if (!COUNTED_GROW(budget, ids->records, bytes, err))
        return false;
    memcpy(ids->records + ids->bytes + KEY_START, key, key_size(key));
    shard->slots[slot] = (struct slot){hash, (uint32_t)ids->bytes + 1};
    ids->bytes = bytes;
    ids->counts[record_in(shard, slot)->kind]++;
    return true;
}

/* Each pass prefetches what the next will read. */
static bool look_up_group(const struct lookups *lookups, struct shard *shard,
                          const struct lookup *group, size_t count, struct error *err)
{
    struct dictionary *dictionary = lookups->dictionary;
    if (!make_room(dictionary->budget, shard, count, err))
        return false;
    size_t slots[GROUP];
    for (size_t i = 0; i < count; i++) {
        slots[i] = home_slot(group[i].hash, shard->slot_count);
        __builtin_prefetch(&shard->slots[slots[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        slots[i] = probe(shard, slots[i], group[i].hash);
        if (shard->slots[slots[i]].record) {
            const char *record = (const char *)record_in(shard, slots[i]);
            __builtin_prefetch(record);
            __builtin_prefetch(record + key_size(lookups->keys + group[i].key));
        }
    }
    uint32_t added = 0;
    for (size_t i = 0; i < count; i++) {
        const char *key = lookups->keys + group[i].key;
        size_t at = probe(shard, slots[i], group[i].hash);
        while (shard->slots[at].record && !has_key(record_in(shard, at), key))
            at = probe(shard, next_slot(at, shard->slot_count), group[i].hash);
        slots[i] = at;
        if (shard->slots[at].record)
            continue;
        if (!add_record(dictionary->budget, shard, at, group[i].hash, key, err))
            return false;
        added++;
    }
    /* Every thread wants this counter, so the group takes its serials together. */
    uint32_t serial = added ? __atomic_fetch_add(&dictionary->size, added, __ATOMIC_RELAXED) : 0;
    if ((uint64_t)serial + added > MAX_VERTICES)
        return error_too_many_vertices(err);
    for (size_t i = 0; i < count; i++) {
        struct id_record *record = record_in(shard, slots[i]);
        if (!record->token)
            record->token = TOKEN_SERIAL | serial++;
        *group[i].token = record->token;
    }
    return true;
}

static bool look_up_in_shard(struct lookups *lookups, size_t index, struct error *err)
{
    uint16_t *next = &lookups->latest[index];
    while (*next) {
        struct lookup group[GROUP];
        size_t count = 0;
        for (; *next && count < GROUP; *next = group[count++].earlier)
            group[count] = lookups->waiting[*next];
        if (!look_up_group(lookups, &lookups->dictionary->shards[index], group, count, err))
            return false;
    }
    lookups->waiting_shards &= ~(UINT64_C(1) << index);
    return true;
}

bool lookups_flush(struct lookups *lookups, struct error *err)
{
    /* Threads start at different shards, and wait only after a round in which all were busy. */
    uint64_t from_start = UINT64_MAX << lookups->waiting[lookups->count].hash % DICTIONARY_SHARDS;
    for (bool waits = false; lookups->waiting_shards;) {
        uint64_t before = lookups->waiting_shards;
        for (uint64_t left = before; left;) {
            size_t index = (size_t)__builtin_ctzll(left & from_start ? left & from_start : left);
            left &= ~(UINT64_C(1) << index);
            pthread_mutex_t *lock = &lookups->dictionary->shards[index].lock;
            if ((waits ? pthread_mutex_lock(lock) : pthread_mutex_trylock(lock)) != 0)
                continue;
            bool ok = look_up_in_shard(lookups, index, err);
            pthread_mutex_unlock(lock);
            if (!ok)
                return false;
            waits = false;
        }
        waits = lookups->waiting_shards == before;
    }
    lookups->count = lookups->key_bytes = 0;
    return true;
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
    uint64_t spelling = htobe64((uint64_t)id.integer ^ SIGN_BIT);
    uint16_t length = id.name ? (uint16_t)id.length : sizeof spelling;
    size_t size = KEY_HEAD_BYTES + (size_t)length;
    if ((lookups->count == MOST_WAITING || lookups->key_bytes + size > WAITING_BYTES) &&
        !lookups_flush(lookups, err))
        return false;

    char *key = lookups->keys + lookups->key_bytes;
    memcpy(key, &length, sizeof length);
    key[sizeof length] = id.name ? ID_NAME : ID_INTEGER;
    uint64_t hash = copy_and_hash(key + KEY_HEAD_BYTES, id.name ? id.name : (char *)&spelling,
                                  length, lookups->dictionary->seed);
    size_t index = (hash >> 32) % DICTIONARY_SHARDS;
    struct lookup *lookup = &lookups->waiting[++lookups->count];
    *lookup = (struct lookup){.hash = (uint32_t)hash,
                              .key = (uint16_t)lookups->key_bytes,
                              .earlier = lookups->latest[index]};
    lookup->token = token;
    lookups->latest[index] = (uint16_t)lookups->count;
    lookups->waiting_shards |= UINT64_C(1) << index;
    lookups->key_bytes += size;
    return true;
}

uint32_t dictionary_size(const struct dictionary *dictionary)
{
    return dictionary->size;
}

void dictionary_close(struct dictionary *dictionary, struct id_shard shards[DICTIONARY_SHARDS])
{
    for (size_t i = 0; i < DICTIONARY_SHARDS; i++) {
        struct shard *shard = &dictionary->shards[i];
        counted_free(shard->slots);
        shards[i] = shard->ids;
        shard->slots = NULL;
        shard->ids.records = NULL;
    }
}
