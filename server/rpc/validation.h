/* The checks that a request passes before it reaches its method. Loop thread only. */
#pragma once

#include "server/rpc/request.h"

/* Sets the request's id, method and parameters from `value`, which is any JSON. Returns 0, or the
 * code of the error. */
enum rpc_code validate_request(struct request *request, json_t *value, struct error *err);
