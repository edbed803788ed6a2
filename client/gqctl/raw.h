#pragma once

#include "client/gqctl/options.h"

/* Sends the options' -d texts on the unconnected `gqd`, and prints every message that comes back.
 */
enum status raw_exchange(struct gqd *gqd, const struct options *options);
