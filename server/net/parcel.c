#include "server/net/parcel.h"

#include <stdlib.h>

void parcel_free(struct parcel *parcel)
{
    for (size_t i = 0; parcel && i < parcel->count; i++) {
        cleanup_close_fd(parcel->cleanup, parcel->parts[i].fd);
        budget_give(parcel->budget, parcel->parts[i].bytes);
    }
    free(parcel);
}
