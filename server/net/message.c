#include "server/net/message.h"

#include <stdlib.h>
#include <string.h>

/* Up to this size a piece is copied and extended, so that many short replies take little more
 * memory than their bytes. */
enum { SMALL_PIECE_BYTES = 16 << 10 };

struct piece {
    struct text *text;
    size_t consumed;
    bool is_ours; /* Nobody shares the text. */
    struct parcel *parcel;
    struct piece *next;
};

static void append_chain(struct message *message, struct piece *first, struct piece *last)
{
    *(message->last ? &message->last->next : &message->first) = first;
    message->last = last;
}

/* Takes over the reference. */
static bool add_piece(struct message *message, struct text *text, bool is_ours)
{
    struct piece *piece = text ? malloc(sizeof *piece) : NULL;
    if (!piece) {
        text_release(text);
        message->incomplete = true;
        return false;
    }
    *piece = (struct piece){.text = text, .is_ours = is_ours};
    append_chain(message, piece, piece);
    message->bytes += text->length;
    return true;
}

void message_add_text(struct message *message, struct text *text)
{
    add_piece(message, text_hold(text), false);
}

void message_add_bytes(struct message *message, const char *bytes, size_t length)
{
    bool can_extend = message->last && message->last->is_ours;
    if (!can_extend && !add_piece(message, text_new(NULL), true))
        return;
    struct text *text = message->last->text;
    message->own_memory -= text->capacity;
    if (text_append(text, bytes, length))
        message->bytes += length;
    else
        message->incomplete = true;
    message->own_memory += text->capacity;
}

void message_add_string(struct message *message, const char *string)
{
    message_add_bytes(message, string, strlen(string));
}

void message_retract(struct message *message, size_t bytes)
{
    if (message->incomplete)
        return;
    message->last->text->length -= bytes;
    message->bytes -= bytes;
}

void message_attach(struct message *message, struct parcel *parcel)
{
    if (!message->first) {
        parcel_free(parcel);
        return;
    }
    message->first->parcel = parcel;
    message->fds += parcel->count;
}

const struct parcel *message_parcel(const struct message *message)
{
    return message->first ? message->first->parcel : NULL;
}

static bool is_small(const struct piece *piece)
{
    return piece && piece->is_ours && piece->text->length < SMALL_PIECE_BYTES;
}

void message_move(struct message *to, struct message *from)
{
    to->incomplete |= from->incomplete;
    if (from->bytes && !from->fds && from->first == from->last && is_small(from->first) &&
        is_small(to->last)) {
        message_add_bytes(to, from->first->text->bytes + from->first->consumed, from->bytes);
        message_clear(from);
    } else if (from->first) {
        append_chain(to, from->first, from->last);
        to->bytes += from->bytes;
        to->fds += from->fds;
        to->own_memory += from->own_memory;
    }
    *from = (struct message){0};
}

size_t message_peek(const struct message *message, struct iovec *vectors, size_t capacity)
{
    size_t count = 0;
    for (struct piece *piece = message->first;
         piece && count < capacity && !(count && piece->parcel); piece = piece->next)
        vectors[count++] = (struct iovec){piece->text->bytes + piece->consumed,
                                          piece->text->length - piece->consumed};
    return count;
}

void message_consume(struct message *message, size_t bytes)
{
    message->bytes -= bytes;
    for (struct piece *piece; (piece = message->first);) {
        size_t left = piece->text->length - piece->consumed;
        if (piece->parcel && (bytes || !left)) {
            message->fds -= piece->parcel->count;
            parcel_free(piece->parcel);
            piece->parcel = NULL;
        }
        if (bytes < left) {
            piece->consumed += bytes;
            return;
        }
        bytes -= left;
        message->first = piece->next;
        message->own_memory -= piece->is_ours ? piece->text->capacity : 0;
        text_release(piece->text);
        free(piece);
    }
    message->last = NULL;
}

void message_clear(struct message *message)
{
    message_consume(message, message->bytes);
    message->incomplete = false;
}
