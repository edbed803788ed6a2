#include "cpu/sets/search.h"

#include <stddef.h>

/* Keys rise, so each is sought only between the previous key's place and the last key's. */
static inline uint32_t search(struct span keys, struct span list, uint32_t *in_keys,
                              uint32_t *in_list)
{
    if (keys.length == 0)
        return 0;
    uint32_t low = 0, high = span_count_below(list, keys.ids[keys.length - 1] + 1), found = 0;
    for (uint32_t i = 0; i < keys.length; i++) {
        low += span_count_below((struct span){list.ids + low, high - low}, keys.ids[i]);
        if (low == high)
            break;
        if (in_keys) {
            in_keys[found] = i;
            in_list[found] = low;
        }
        found += list.ids[low] == keys.ids[i];
    }
    return found;
}

uint32_t search_count(struct span keys, struct span list)
{
    return search(keys, list, NULL, NULL);
}

uint32_t search_locate(struct span keys, struct span list, uint32_t *in_keys, uint32_t *in_list)
{
    return search(keys, list, in_keys, in_list);
}

uint32_t search_keep(struct span keys, struct span list, bool in_list, uint32_t *kept)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < keys.length; i++) {
        list = span_from(list, keys.ids[i]);
        kept[count] = keys.ids[i];
        count += (list.length && list.ids[0] == keys.ids[i]) == in_list;
    }
    return count;
}
