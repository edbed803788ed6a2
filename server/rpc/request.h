/* A call, from its arrival until nothing needs it. Every request is answered exactly once, even a
 * notification, whose answer goes nowhere. Loop thread only, except that a job's threads may read
 * its parameters and use its descriptors. */
#pragma once

#include "protocol/params.h"
#include "server/rpc/exchange.h"

struct request {
    struct client *client;
    const struct caller *caller; /* That client's. */
    struct exchange *exchange;
    json_t *id; /* NULL for a notification. */
    const struct method *method;
    json_t *params;
    int fds[MAX_REQUEST_FDS]; /* Whoever closes one early sets it to -1. */
    size_t fd_count;
    size_t shed_fds; /* Of those, the ones that were past user-descriptors, and are -1. */

    struct parcel *parcel; /* Goes with a result. */
    size_t most_parts;     /* Of that. So many descriptors are counted for it. */

    bool answered;
    struct order_place place;
    struct hook on_abandon, on_turn;
};

/* Moves up to `fds` descriptors from the connection's queue. NULL if memory is short. */
struct request *request_new(struct client *client, struct exchange *exchange, size_t fds);

/* Gives it an empty parcel, which may have fewer parts if its user is short of descriptors. */
bool request_open_parcel(struct request *request, size_t wanted_parts, struct error *err);

/* The parameters that name a graph. */
extern const char *const graph_parameters[MAX_NAMED_GRAPHS];
/* Calls `begin` when the request's turn comes: see server/rpc/order.h. */
void request_enter_order(struct request *request, hook_fn *begin, void *context);

/* These answer the request and leave it alive. */
void request_send_result(struct request *request, struct result result);
void request_send_error(struct request *request, enum rpc_code code, const struct error *err);
/* Takes over the reference. */
void request_send_error_object(struct request *request, json_t *error);
/* Lets later requests on the same graph go ahead. */
void request_free(struct request *request);

/* These answer the request and free it. */
void request_answer(struct request *request, json_t *result);
void request_refuse(struct request *request, const struct error *err);

/* `on_abandon` is called if the client hangs up before the answer. */
void request_on_abandon(struct request *request, hook_fn *on_abandon, void *context);

/* `on_turn` is called once, in the client's own time on the loop. NULL takes that back. For work
 * that timers or cleanup set off, of which one user could have thousands at once. */
void request_on_turn(struct request *request, hook_fn *on_turn, void *context);
