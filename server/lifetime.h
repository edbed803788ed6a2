/* How long the daemon serves: until a signal or a device fault, or for as long as the command of
 * --run. It keeps systemd informed. */
#pragma once

#include "server/service/options.h"
#include "server/service/server.h"

/* Serves, closes the server, and returns the daemon's exit status. `settings` are the server's,
 * which a reload changes. A command is run in `environment`, and the signals are passed on to it.
 * After a device fault this does not return, since closing could wait for the driver for ever. */
int lifetime_serve(struct server *server, const struct options *options, struct settings *settings,
                   char **environment);
