#pragma once

#include <jansson.h>

/* The method table as an OpenRPC document: a new reference, or NULL if memory is short. */
json_t *discover_document(void);
