#include "server/methods/export/losses.h"

#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/rpc/reply.h"

static bool has_names(const struct export_state *export)
{
    return ids_longest_name(export->version->annotations.ids) > 0;
}

/* An .npy file has no place for the number of vertices, but graph.load can be told it. */
static bool takes_vertex_count(const struct export_state *export)
{
    uint32_t vertices = export->version->vertices;
    return export->format == EXPORT_NPY && vertices && !has_names(export) &&
           export_id_at(export, 0).integer == 0 &&
           export_id_at(export, vertices - 1).integer == vertices - 1;
}

static bool is_renumbered(const struct export_state *export, uint32_t place)
{
    if (export->format != EXPORT_MTX)
        return false;
    struct id id = export_id_at(export, place);
    return id.name || id.integer != (int64_t)place + 1;
}

static bool mark_ends(const struct graph_image *lists, bool *is_written,
                      const struct control *control, struct error *err)
{
    for (uint32_t source = 0; source < lists->vertices; source++)
        is_written[source] = lists->offsets[source] < lists->offsets[source + 1];
    for (uint64_t arc = 0; arc < lists->arcs; arc++) {
        if (!check_now_and_then(control, arc, err))
            return false;
        is_written[lists->neighbours[arc]] = true;
    }
    return true;
}

bool losses_count(struct export_state *export, struct budget *budget, const struct control *control,
                  struct error *err)
{
    uint32_t vertices = export->version->vertices;
    bool *is_written = NULL, ok = true;
    if (export->per_vertex)
        return true;
    if (export->format != EXPORT_MTX && !takes_vertex_count(export))
        ok = (is_written = counted_alloc(budget, vertices, err)) &&
             mark_ends(export->edges.by_place, is_written, control, err);
    for (uint32_t place = 0; ok && place < vertices; place++) {
        ok = check_now_and_then(control, place, err);
        if (is_written && !is_written[place])
            export->lost.isolated_vertices++;
        else
            export->lost.names += is_renumbered(export, place);
        export->lost.labels += export_label_at(export, place) != NO_LABEL;
    }
    counted_free(is_written);
    return ok;
}

static json_t *load_parameters(const struct export_state *export, bool is_escaped)
{
    json_t *with = json_pack("{so*}", "escaped", is_escaped ? json_true() : NULL);
    if (export->per_vertex)
        return with;
    const struct version *version = export->version;
    json_object_update_new(with,
                           json_pack("{ss sb sb}", "format", export_formats[export->format],
                                     "directed", version->directed, "weighted", version->weighted));
    bool is_csv = export->format == EXPORT_CSV;
    if (is_csv || export->format == EXPORT_EDGELIST) {
        json_object_set_new(with, "header", json_boolean(export_has_header(export)));
        json_object_set_new(with, "separator", json_string(is_csv ? "," : "tab"));
    }
    if (takes_vertex_count(export))
        json_object_set_new(with, "vertices", reply_count(version->vertices));
    return with;
}

static void add_loss(json_t *result, const char *what, uint64_t count, const char *one,
                     const char *many, const char *why)
{
    if (!count)
        return;
    json_object_set_new(json_object_get(result, "lost"), what, reply_count(count));
    json_array_append_new(
        json_object_get(result, "warnings"),
        json_sprintf("%ju %s %s", (uintmax_t)count, count == 1 ? one : many, why));
}

static const char kept_apart[] =
    "left out; export with per=vertex too, and give that file as labels when loading";

static const char *fate_of_labels(const struct export_state *export)
{
    return export->lost.names ? "left out; per=vertex gives them, but by the old ids" : kept_apart;
}

void losses_describe(const struct export_state *export, bool is_escaped, json_t *result)
{
    static const char renumbered[] =
        "changed, since Matrix Market numbers the vertices from 1; they are in id order, as the "
        "rows of per=vertex are";
    const struct losses *lost = &export->lost;
    if (export_loads_back(export))
        json_object_set_new(result, "load_with", load_parameters(export, is_escaped));
    json_object_set_new(result, "lost", json_object());
    json_object_set_new(result, "warnings", json_array());
    add_loss(result, "isolated_vertices", lost->isolated_vertices, "isolated vertex was",
             "isolated vertices were", kept_apart);
    add_loss(result, "names", lost->names, "id was", "ids were", renumbered);
    add_loss(result, "labels", lost->labels, "label was", "labels were", fate_of_labels(export));
    if (!export_loads_back(export))
        json_array_append_new(json_object_get(result, "warnings"),
                              json_string("graph.load cannot read this file; choose csv or "
                                          "edgelist for one that loads back"));
}
