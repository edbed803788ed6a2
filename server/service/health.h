/* Whether the daemon can do its work. Loop thread only, so an answer also proves the loop alive. */
#pragma once

#include "runtime/error.h"

struct engine;
struct server;

/* False, with the cause in `why`, after a device fault or while a call to the engine has shown no
 * sign of life for stall-ms. A daemon that drains is healthy; see server->pipeline.is_draining. */
bool health_check(struct server *server, struct error *why);

/* For an engine that is not healthy: why, as a clause. */
const char *health_fault(const struct engine *engine);
