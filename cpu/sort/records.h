/* A stable, parallel radix sort of keys with values. */
#pragma once

#include "cpu/runtime/arrays.h"

struct record {
    uint64_t key, value;
};

struct records {
    struct record *items;
    struct record *spare; /* As many again. A sort may exchange the two. */
    uint64_t count;
};

/* For records_add() and any number of sorts. */
uint64_t records_bytes(const struct cpu_tuning *tuning, uint64_t count);

struct records records_add(struct call *call, struct arrays *arrays, uint64_t count);

/* By rising key. No key exceeds `largest_key`. */
bool records_sort(struct call *call, struct records *records, uint64_t largest_key);
