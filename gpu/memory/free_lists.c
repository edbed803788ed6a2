#include "gpu/memory/free_lists.h"

#include <stddef.h>

struct size_class {
    int level, index;
};

static struct size_class class_of(uint64_t bytes)
{
    int level = 63 - __builtin_clzll(bytes);
    return (struct size_class){level, (int)(bytes >> (level - CLASS_BITS)) - CLASSES};
}

void free_lists_insert(struct free_lists *lists, struct pool_block *block)
{
    struct size_class class = class_of(block->bytes);
    struct pool_block **head = &lists->heads[class.level][class.index];
    block->free_in = lists;
    block->previous = NULL;
    block->next = *head;
    if (*head)
        (*head)->previous = block;
    *head = block;
    lists->classes_in_use[class.level] |= 1U << class.index;
    lists->levels_in_use |= UINT64_C(1) << class.level;
}

void free_lists_remove(struct pool_block *block)
{
    struct free_lists *lists = block->free_in;
    struct size_class class = class_of(block->bytes);
    struct pool_block **head = &lists->heads[class.level][class.index];
    block->free_in = NULL;
    if (block->next)
        block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : head) = block->next;
    if (!*head && !(lists->classes_in_use[class.level] &= ~(1U << class.index)))
        lists->levels_in_use &= ~(UINT64_C(1) << class.level);
}

struct pool_block *free_lists_find(const struct free_lists *lists, uint64_t bytes)
{
    /* Jobs mostly ask again for a size just freed, which heads its own class. */
    struct size_class class = class_of(bytes);
    struct pool_block *head = lists->heads[class.level][class.index];
    if (head && head->bytes >= bytes)
        return head;

    uint32_t classes = lists->classes_in_use[class.level] & ~1U << class.index;
    if (!classes) {
        uint64_t levels = lists->levels_in_use & ~UINT64_C(1) << class.level;
        if (!levels)
            return NULL;
        class.level = __builtin_ctzll(levels);
        classes = lists->classes_in_use[class.level];
    }
    return lists->heads[class.level][__builtin_ctz(classes)];
}
