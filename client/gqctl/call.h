#pragma once

#include "client/gqctl/options.h"

/* Runs the command in the options' words, on the unconnected `gqd`, and shows its result. */
enum status call_command(struct gqd *gqd, const struct options *options);
