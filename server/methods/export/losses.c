#include "server/methods/export/losses.h"

#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/rpc/reply.h"

enum { ARCS_PER_STEP = 1 << 18 };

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

struct marking {
    const struct graph_image *lists;
    bool *is_target;
};

static bool mark_targets(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct marking *marking = context;
    const uint32_t *arcs = marking->lists->neighbours;
    /* Threads would take a hub's cache line from each other if all of them wrote to it. */
    for (uint64_t arc = step * ARCS_PER_STEP,
                  end = step_end(step, ARCS_PER_STEP, marking->lists->arcs);
         arc < end; arc++)
        if (!__atomic_load_n(&marking->is_target[arcs[arc]], __ATOMIC_RELAXED))
            __atomic_store_n(&marking->is_target[arcs[arc]], true, __ATOMIC_RELAXED);
    return true;
}

static bool count_isolated(struct export_state *export, struct budget *budget,
                           const struct control *control, struct error *err)
{
    const struct graph_image *lists = export->edges.by_place;
    struct marking marking = {lists, counted_alloc(budget, lists->vertices, err)};
    uint64_t one_way_arcs = lists->directed ? lists->arcs : 0;
    bool ok = marking.is_target &&
              run_steps(mark_targets, &marking, divide_up(one_way_arcs, ARCS_PER_STEP),
                        one_way_arcs, control, err);
    uint64_t isolated = 0;
    for (uint32_t place = 0; ok && place < lists->vertices; place++)
        isolated +=
            (lists->offsets[place] == lists->offsets[place + 1]) & !marking.is_target[place];
    export->lost.isolated_vertices = isolated;
    counted_free(marking.is_target);
    return ok;
}

bool losses_count(struct export_state *export, struct budget *budget, const struct control *control,
                  struct error *err)
{
    if (export->per_vertex)
        return true;
    for (uint32_t label = 0; export->labels && label < export->labels->count; label++)
        export->lost.labels += export->labels->sizes[label];
    if (export->format != EXPORT_MTX)
        return takes_vertex_count(export) || count_isolated(export, budget, control, err);
    for (uint32_t place = 0; place < export->version->vertices; place++) {
        if (!check_now_and_then(control, place, err))
            return false;
        struct id id = export_id_at(export, place);
        export->lost.names += id.name || id.integer != (int64_t)place + 1;
    }
    return true;
}

static json_t *load_parameters(const struct export_state *export, bool is_escaped)
{
    json_t *with = json_pack("{so*}", "escaped", is_escaped ? json_true() : NULL);
    if (export->per_vertex)
        return with;
    const struct version *version = export->version;
    json_object_update_new(
        with, json_pack("{ss sb sb}", "format",
                        export_formats[export->format == EXPORT_TSV ? EXPORT_CSV : export->format],
                        "directed", version->directed, "weighted", version->weighted));
    bool is_csv = export->format == EXPORT_CSV;
    if (is_csv || export->format == EXPORT_TSV || export->format == EXPORT_EDGELIST) {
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
