#include "server/net/parcel.h"

#include <stdlib.h>

void parcel_free(struct parcel *parcel)
{
    for (size_t i = 0; parcel && i < parcel->count; i++) {
        struct account *account = parcel->account;
        struct part part = parcel->parts[i];
        borrower_add(&account->borrower, part.fd, part.bytes);
        budget_give(&account->host_memory, part.bytes);
        cleanup_close_fd(parcel->cleanup, part.fd);
    }
    free(parcel);
}
