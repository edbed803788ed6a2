/* What an exported file cannot hold. */
#pragma once

#include "server/methods/export/state.h"

/* Sets export->lost, once the places, labels and edges are at hand. Not for the loop thread. */
bool losses_count(struct export_state *export, struct budget *budget, const struct control *control,
                  struct error *err);

/* Adds `load_with`, `lost` and `warnings`. `is_escaped` if a cell was given an apostrophe. */
void losses_describe(const struct export_state *export, bool is_escaped, json_t *result);
