/* The steps of a daemon's main(), which gqd and gqd-mpi share. */
#pragma once

#include "graph/model.h"
#include "server/service/options.h"

/* Reads the command line and the settings, and prepares the process. False if there is nothing to
 * serve, and the program is to exit with `*status`. */
bool startup_configure(struct options *options, struct settings *settings, int argc, char **argv,
                       int *status);

/* The GPU or the CPU, as the settings say. `why` tells the user how it came to be chosen. */
struct engine *startup_open_engine(const struct settings *settings, uint64_t budget,
                                   struct budget *host_memory, struct error *why,
                                   struct error *err);

typedef struct engine *engine_opener(void *context, struct budget *host_memory, struct error *why,
                                     struct error *err);

/* Opens the sockets and then the engine, serves, and closes both. Returns the exit status. */
int startup_serve(const struct options *options, struct settings *settings,
                  engine_opener *open_engine, void *context);
