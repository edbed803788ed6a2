#include "graph/weights_table.h"
#include "runtime/counted.h"

#include <float.h>

struct weights *weights_new(struct overlay *by_edge, uint64_t count, long double total,
                            struct budget *budget, struct error *err)
{
    if (total > DBL_MAX) {
        error_set(err, ERR_BAD_INPUT,
                  "the weights add up to more than a 64-bit float holds; scale them down");
        return NULL;
    }
    struct weights_table *table = counted_alloc(budget, sizeof *table, err);
    if (!table)
        return NULL;
    *table = (struct weights_table){
        .weights = {count, by_edge->below ? NULL : (const double *)by_edge->values},
        .by_edge = overlay_retain(by_edge),
        .total = total,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return &table->weights;
}

bool weights_flatten(struct weights *weights, struct budget *budget, const struct control *control,
                     struct error *err)
{
    if (!weights)
        return true;
    struct weights_table *table = weights_table_of(weights);
    pthread_mutex_lock(&table->lock);
    if (!weights->of_edge)
        weights->of_edge = (const double *)overlay_values(table->by_edge, budget, control, err);
    bool is_flat = weights->of_edge != NULL;
    pthread_mutex_unlock(&table->lock);
    return is_flat;
}

struct weights *weights_retain(struct weights *weights)
{
    if (weights)
        refcount_retain(&weights_table_of(weights)->refcount);
    return weights;
}

void weights_free(struct weights *weights)
{
    struct weights_table *table = weights_table_of(weights);
    if (!table || !refcount_release(&table->refcount))
        return;
    if (table->by_edge->below)
        counted_free((void *)weights->of_edge);
    overlay_free(table->by_edge);
    pthread_mutex_destroy(&table->lock);
    counted_free(table);
}
