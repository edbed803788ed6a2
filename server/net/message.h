/* Bytes to send, as a chain of shared texts, so that the loop never copies a large table. Loop
 * thread only. A zeroed value is empty. */
#pragma once

#include "server/net/parcel.h"
#include "server/net/text.h"

#include <sys/uio.h>

struct message {
    struct piece *first, *last;
    size_t bytes;
    size_t fds;        /* In its parcels. */
    size_t own_memory; /* Taken by the pieces that are not shared, which no budget counts. */
    bool incomplete;   /* Memory ran short, so a part is missing and it must not be sent. */
};

/* Shares `text`, which must not change afterwards. */
void message_add_text(struct message *message, struct text *text);
void message_add_bytes(struct message *message, const char *bytes, size_t length);
void message_add_string(struct message *message, const char *string);
/* Removes the last `bytes`, which message_add_bytes() must have added. */
void message_retract(struct message *message, size_t bytes);

/* Takes `parcel`, whose descriptors are to go with the first byte of a message that has none. */
void message_attach(struct message *message, struct parcel *parcel);

/* Appends all of `from`, and leaves it empty. */
void message_move(struct message *to, struct message *from);

/* The parcel that must go with the first byte, or NULL. Consuming that byte frees it. */
const struct parcel *message_parcel(const struct message *message);
/* Points at the first bytes, up to any later parcel's, and returns the number of vectors used. */
size_t message_peek(const struct message *message, struct iovec *vectors, size_t capacity);
void message_consume(struct message *message, size_t bytes);
void message_clear(struct message *message);
