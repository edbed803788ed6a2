/* The file of settings: lines of NAME = VALUE, and comments that begin with # or ;. */
#pragma once

#include "server/service/options.h"

/* The defaults, then the file if the options name one, then the flags. Logs every mistake, those of
 * the file as FILE:LINE. After a mistake `settings` must not be used. */
bool config_load(const struct options *options, struct settings *settings);

/* Loads again, and publishes in `live` what can change. A mistake leaves `live` as it was. */
void config_reload(const struct options *options, struct settings *live);
