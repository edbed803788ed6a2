/* Hands a request to its method. Loop thread only. */
#pragma once

#include "server/rpc/request.h"

/* For struct clients, whose `context` must be the struct server. */
void dispatch(struct request *request);
