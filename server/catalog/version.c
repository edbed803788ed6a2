#include "server/catalog/version.h"

#include "server/catalog/stored.h"

#include <string.h>

bool version_is_out_of_core(const struct version *version)
{
    return version->csr.graph && version->csr.graph->is_out_of_core;
}

uint64_t version_engine_bytes(const struct version *version)
{
    return version->csr.graph ? version->csr.graph->bytes : 0;
}

uint64_t version_indexes_bytes(const struct version *version)
{
    return version->csr.graph ? indexes_bytes(&version->csr.graph->indexes) : 0;
}

uint64_t version_image_bytes(const struct version *version)
{
    return graph_image_bytes(version->vertices, version->edges * (version->directed ? 1 : 2));
}

uint64_t version_bytes(const struct version *version)
{
    return version->csr.graph && !version_is_out_of_core(version) ? version_engine_bytes(version)
                                                                  : version_image_bytes(version);
}

bool version_is_on_disk(const struct version *version)
{
    return !version->csr.graph && !version->csr.image;
}

const char *version_location(const struct version *version)
{
    if (version_is_out_of_core(version))
        return "hosted";
    return version->csr.graph ? "engine" : version->csr.image ? "host" : "disk";
}

struct version_facts version_facts(const struct version *version)
{
    const struct stored *stored = version->stored;
    struct version_facts facts = {
        .number = version->number,
        .edges = version->edges,
        .bytes = version_bytes(version),
        .derived_bytes = version_indexes_bytes(version),
        .vertices = version->vertices,
        .labels = version->labels,
        .ownership = version->ownership,
        .directed = version->directed,
        .weighted = version->weighted,
        .is_stored = stored != NULL,
        .stored_bytes = stored ? entry_bytes(&stored->entry) : 0,
        .location = version_location(version),
    };
    strcpy(facts.name, version->name);
    strcpy(facts.damage, stored ? stored->damage.message : "");
    return facts;
}

json_t *version_facts_describe(const struct version_facts *facts)
{
    return json_pack("{ss sI sI sI sb sb sI ss sI sI sI sb sb sI ss*}", "graph", facts->name,
                     "version", (json_int_t)facts->number, "vertices", (json_int_t)facts->vertices,
                     "edges", (json_int_t)facts->edges, "directed", facts->directed, "weighted",
                     facts->weighted, "labels", (json_int_t)facts->labels, "location",
                     facts->location, "bytes", (json_int_t)facts->bytes, "derived_bytes",
                     (json_int_t)facts->derived_bytes, "owner",
                     (json_int_t)facts->ownership.owner->uid, "shared", facts->ownership.is_shared,
                     "persist", facts->is_stored, "stored_bytes", (json_int_t)facts->stored_bytes,
                     "damage", facts->damage[0] ? facts->damage : NULL);
}

json_t *version_describe(const struct version *version)
{
    struct version_facts facts = version_facts(version);
    return version_facts_describe(&facts);
}
