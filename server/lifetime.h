/* How long the daemon serves: until a signal, or for as long as the command of --run. */
#pragma once

#include "server/server.h"

/* Serves, closes the server, and returns the daemon's exit status. `command` may be NULL. It is
 * run in `environment`, with the signals that would have stopped the daemon passed on to it. */
int lifetime_serve(struct server *server, char **command, char **environment);
