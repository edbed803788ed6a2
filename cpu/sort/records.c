#include "cpu/sort/records.h"

#include "cpu/sort/counting_sort.h"
#include "cpu/sort/digits.h"

struct digit_pass {
    const struct record *from;
    struct record *to;
    uint32_t shift, mask;
};

uint64_t records_bytes(const struct cpu_tuning *tuning, uint64_t count)
{
    return 2 * array_bytes(count, sizeof(struct record)) +
           counting_sort_bytes(tuning, count, 1U << widest_digit_for(count));
}

struct records records_add(struct call *call, struct arrays *arrays, uint64_t count)
{
    struct records records = {.count = count};
    records.items = arrays_add(call, arrays, count, sizeof *records.items);
    records.spare = arrays_add(call, arrays, count, sizeof *records.spare);
    return records;
}

static void scatter_by_digit(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                             bool placing)
{
    const struct digit_pass pass = *(const struct digit_pass *)context;
    for (uint64_t i = begin; i < end; i++) {
        uint64_t slot = cursors[pass.from[i].key >> pass.shift & pass.mask]++;
        if (placing)
            pass.to[slot] = pass.from[i];
    }
}

bool records_sort(struct call *call, struct records *records, uint64_t largest_key)
{
    uint32_t key_bits = bit_width(largest_key);
    uint32_t digit_bits = digit_bits_for(records->count, key_bits);
    for (uint32_t shift = 0; shift < key_bits; shift += digit_bits) {
        struct digit_pass pass = {records->items, records->spare, shift, (1U << digit_bits) - 1};
        struct counting_sort counting_sort = {scatter_by_digit, &pass, records->count,
                                              .item_steps = 1, .buckets = pass.mask + 1};
        struct arrays scratch = {0};
        if (counting_sort_count(call, &scratch, &counting_sort) &&
            counting_sort_place(call, &counting_sort)) {
            records->spare = records->items;
            records->items = pass.to;
        }
        arrays_free(call, &scratch);
    }
    return !call->failed;
}
