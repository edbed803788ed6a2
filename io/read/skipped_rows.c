#include "io/read/skipped_rows.h"

#include <string.h>

size_t skipped_rows_kept(const struct skipped_rows *skipped)
{
    return skipped->count < SKIPPED_ROWS_KEPT ? skipped->count : SKIPPED_ROWS_KEPT;
}

void skipped_rows_add(struct skipped_rows *skipped, const struct error *row)
{
    size_t at = skipped_rows_kept(skipped);
    for (; at > 0 && skipped->first[at - 1].line > row->line; at--)
        if (at < SKIPPED_ROWS_KEPT)
            skipped->first[at] = skipped->first[at - 1];
    if (at < SKIPPED_ROWS_KEPT)
        skipped->first[at] = *row;
    skipped->count++;
}

void skipped_rows_merge(struct skipped_rows *into, const struct skipped_rows *from)
{
    size_t kept = skipped_rows_kept(from);
    for (size_t i = 0; i < kept; i++)
        skipped_rows_add(into, &from->first[i]);
    into->count += from->count - kept;
}

const char *skipped_row_reason(const struct error *row)
{
    return strchr(row->message, ':') + strlen(": ");
}
