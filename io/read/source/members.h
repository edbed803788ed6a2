/* What the paths in an archive say about which of its files is the graph. */
#pragma once

#include "runtime/error.h"

/* False for what is never the graph, such as a README. */
bool path_could_be_graph(const char *path);

/* Collections ship further files about a graph, under names that could also be a graph's own. For
 * such a name, this is how the path of the graph that it would belong to starts; otherwise empty.
 */
struct owner {
    char path[1024];
};
struct owner owner_of(const char *path);

bool is_owner(const struct owner *owner, const char *path);

/* For an archive that failed with `err` at this path: names it instead, if it is a file format of
 * its own, such as a workbook. */
void explain_archive(const char *path, struct error *err);
