#include "cpu/sort/list.h"

#include "cpu/sort/digits.h"

#include <stdbool.h>
#include <string.h>

/* Up to here, comparing every pair is quicker than clearing a radix sort's counters. */
enum { LONGEST_SHORT_LIST = 16 };

static bool is_sorted(const uint32_t *ids, uint64_t count)
{
    for (uint64_t i = 1; i < count; i++)
        if (ids[i - 1] > ids[i])
            return false;
    return true;
}

/* An insertion sort that never stops early, and so has no branch that depends on the ids. */
static void sort_short(uint32_t *ids, uint64_t count)
{
    for (uint64_t sorted = 1; sorted < count; sorted++) {
        uint32_t carried = ids[sorted];
        for (uint64_t i = 0; i < sorted; i++) {
            uint32_t here = ids[i];
            ids[i] = here < carried ? here : carried;
            carried = here < carried ? carried : here;
        }
        ids[sorted] = carried;
    }
}

static void sort_by_digit(const uint32_t *from, uint32_t *to, uint64_t count, uint32_t shift,
                          uint32_t digit_bits)
{
    uint64_t cursors[1 << WIDEST_DIGIT], start = 0;
    uint32_t mask = (1U << digit_bits) - 1;
    memset(cursors, 0, sizeof *cursors << digit_bits);
    for (uint64_t i = 0; i < count; i++)
        cursors[from[i] >> shift & mask]++;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        uint64_t with_digit = cursors[digit];
        cursors[digit] = start;
        start += with_digit;
    }
    for (uint64_t i = 0; i < count; i++)
        to[cursors[from[i] >> shift & mask]++] = from[i];
}

void list_sort(uint32_t *ids, uint64_t count, uint32_t largest, uint32_t *spare)
{
    if (is_sorted(ids, count))
        return;
    if (count <= LONGEST_SHORT_LIST) {
        sort_short(ids, count);
        return;
    }
    uint32_t key_bits = bit_width(largest), digit_bits = digit_bits_for(count, key_bits);
    uint32_t *from = ids, *to = spare;
    for (uint32_t shift = 0; shift < key_bits; shift += digit_bits) {
        sort_by_digit(from, to, count, shift, digit_bits);
        uint32_t *filled = to;
        to = from;
        from = filled;
    }
    if (from != ids)
        memcpy(ids, from, count * sizeof *ids);
}
