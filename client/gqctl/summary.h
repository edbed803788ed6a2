/* `gqctl status` without a job: the card, memory, graphs and jobs at a glance. */
#pragma once

#include "client/gqctl/options.h"

bool summary_is_asked(const struct options *options);

/* On the unconnected `gqd`. Fails, after showing it all, if the daemon is not healthy. */
enum status summary_show(struct gqd *gqd, const struct options *options);
