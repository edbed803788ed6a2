#include "graph/weights.h"

#include "graph/counted.h"

/* The struct starts one counted block, which holds the weights too. */
void weights_free(struct weights *weights)
{
    counted_free(weights);
}
