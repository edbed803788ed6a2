#pragma once

#include <jansson.h>

/* The OpenRPC document of every method, as a new reference to one value that nobody may change, or
 * NULL if memory is short. For one thread only. */
json_t *discover_document(void);
