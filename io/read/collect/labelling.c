#include "io/read/collect/labelling.h"

#include "graph/ids_table.h"
#include "graph/more_ids.h"
#include "graph/translation.h"
#include "io/read/collect/numbering.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct pair_note {
    uint64_t place : 63;
    uint64_t is_blank : 1; /* The id stands in for the label. */
};

/* What a distinct text stands for. It can be both an id and a label. */
struct meaning {
    bool is_id, is_label;
    uint32_t vertex, label;
};

struct application {
    const struct labelling *labelling;
    struct read_result *graph;
    struct budget *budget;
    struct control *control;

    struct ids *texts;
    uint32_t text_count;
    struct meaning *meanings; /* [text_count] */

    struct property_draft draft;
};

__attribute__((format(printf, 4, 5))) static bool refuse(const struct labelling *labelling,
                                                         uint64_t place, struct error *err,
                                                         const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (labelling->place_kind == PLACES_ARE_ROWS)
        return error_set(err, ERR_BAD_INPUT, "row %" PRIu64 ": %s", place, cause);
    return labelling->place_kind == PLACES_ARE_LINES
               ? error_on_line(err, place, "%s", cause)
               : error_set(err, ERR_BAD_INPUT, "labels[%" PRIu64 "]: %s", place, cause);
}

bool labelling_init(struct labelling *labelling, enum place_kind place_kind, struct budget *budget,
                    struct control *control, struct error *err)
{
    *labelling = (struct labelling){.place_kind = place_kind, .collector.into = &labelling->pairs};
    return collection_init(&labelling->pairs, budget, control, err);
}

void labelling_free(struct labelling *labelling)
{
    collector_close(&labelling->collector);
    collection_free(&labelling->pairs);
    counted_free(labelling->notes);
}

bool labelling_add(struct labelling *labelling, struct id id, struct id label, uint64_t place,
                   struct error *err)
{
    bool is_blank = label.name && label.length == 0;
    struct id pair[2] = {id, is_blank ? id : label};
    for (size_t i = 0; i < 2; i++) {
        const char *fault = id_settle(&pair[i]);
        if (fault)
            return refuse(labelling, place, err, "the %s %s %s", i ? "label" : "id",
                          quote_id(pair[i]).text, fault);
    }
    if (!COUNTED_GROW(labelling->pairs.budget, labelling->notes, labelling->count + 1, err))
        return false;
    labelling->notes[labelling->count++] = (struct pair_note){place, is_blank};
    return collector_add(&labelling->collector, pair, err) &&
           collector_flush(&labelling->collector, err);
}

typedef bool pair_visitor(struct application *application, struct edge pair, struct pair_note note,
                          struct error *err);

static bool for_each_pair(struct application *application, pair_visitor *visit, struct error *err)
{
    const struct edge_list *pairs = &application->labelling->pairs.edges;
    const struct pair_note *note = application->labelling->notes;
    for (size_t b = 0; b < pairs->block_count; b++) {
        if (!control_check(application->control, err))
            return false;
        for (size_t i = 0; i < pairs->blocks[b].count; i++)
            if (!visit(application, pairs->blocks[b].edges[i], *note++, err))
                return false;
    }
    return true;
}

static bool mark_uses(struct application *application, struct edge pair, struct pair_note note,
                      struct error *err)
{
    (void)err;
    application->meanings[pair.source].is_id = true;
    application->meanings[pair.target].is_label |= !note.is_blank;
    return true;
}

/* Sets the vertex of each id, and lists in `absent` those that have none. */
static bool find_vertices(struct application *application, uint32_t *absent, uint32_t *absent_count,
                          struct error *err)
{
    const struct ids *ids = application->graph->ids;
    *absent_count = 0;
    for (uint32_t text = 0; text < application->text_count; text++) {
        if (!check_now_and_then(application->control, text, err))
            return false;
        struct meaning *meaning = &application->meanings[text];
        if (meaning->is_id &&
            !(ids && ids_find(ids, ids_get(application->texts, text), &meaning->vertex))) {
            meaning->vertex = NO_VERTEX;
            absent[(*absent_count)++] = text;
        }
    }
    return true;
}

/* The old vertices keep their order, so the keys of the weights stay sorted. */
static bool renumber(struct read_result *graph, const uint32_t *moved_to, struct host_work work)
{
    struct translation translation = {.table = (uint32_t *)moved_to};
    struct overlay *weights = graph->weights ? graph->weights->layers : NULL;
    for (uint64_t i = 0; weights && i < weights->count; i++) {
        if (!check_now_and_then(work.control, i, work.err))
            return false;
        weights->keys[i] = edge_key(translate_edge(&translation, edge_from_key(weights->keys[i])));
    }
    return translate_edges(&translation, &graph->edges, work);
}

/* Adds isolated vertices, and renumbers the others to keep all in the order of their ids. */
static bool add_vertices(struct read_result *graph, const struct id_choice *newcomers,
                         struct host_work work)
{
    if (!ids_extend(&graph->ids, newcomers, work))
        return false;
    struct ids *ids = graph->ids;
    graph->edges.vertices = ids_count(ids);
    struct id_places places;
    if (!ids_places(ids, &places, work))
        return false;
    if (!places.vertex_at && !ids->newest->earlier)
        return true;
    struct id_choice all = {id_of_vertex, ids, places.vertex_at, ids_count(ids)};
    if ((places.place_of && !renumber(graph, places.place_of, work)) ||
        !(ids = ids_choose(&all, work)))
        return false;
    ids_free(graph->ids);
    graph->ids = ids;
    return true;
}

static bool admit_ids(struct application *application, struct error *err)
{
    struct read_result *graph = application->graph;
    uint32_t *absent =
        counted_alloc(application->budget, application->text_count * sizeof *absent, err);
    struct id_choice newcomers = {
        .get = id_of_vertex, .from = application->texts, .chosen = absent};
    bool ok = absent && find_vertices(application, absent, &newcomers.count, err);
    if (ok && (!graph->ids || (newcomers.count > 0 && !graph->ids->declared)))
        ok = add_vertices(graph, &newcomers,
                          (struct host_work){application->budget, application->control, err}) &&
             find_vertices(application, absent, &newcomers.count, err);
    counted_free(absent);
    return ok;
}

/* Numbers the labels and keeps their texts. No vertex has one yet. */
static bool make_table(struct application *application, struct error *err)
{
    uint32_t count = 0, vertices = application->graph->edges.vertices;
    size_t text_bytes = 0;
    for (uint32_t text = 0; text < application->text_count; text++) {
        if (application->meanings[text].is_label) {
            application->meanings[text].label = count++;
            text_bytes += property_text_bytes(ids_get(application->texts, text));
        }
    }
    if (count == 0)
        return true;
    if (!property_draft_begin(&application->draft, count, text_bytes, vertices, application->budget,
                              err))
        return false;
    for (uint32_t text = 0; text < application->text_count; text++)
        if (application->meanings[text].is_label)
            property_draft_add(&application->draft, ids_get(application->texts, text));
    return true;
}

static bool give_label(struct application *application, struct edge pair, struct pair_note note,
                       struct error *err)
{
    uint32_t vertex = application->meanings[pair.source].vertex;
    if (vertex == NO_VERTEX)
        return refuse(application->labelling, note.place, err,
                      "the id %s is not among the %u vertices that the graph's file declares; "
                      "correct or remove it, and check where that file starts counting",
                      quote_id(ids_get(application->texts, pair.source)).text,
                      application->graph->edges.vertices);
    if (note.is_blank)
        return true;
    const struct property_draft *draft = &application->draft;
    uint32_t label = application->meanings[pair.target].label, had = draft->codes[vertex];
    if (had != NO_LABEL && had != label)
        return refuse(application->labelling, note.place, err,
                      "vertex %s is given the label %s, but already has %s; keep one of them",
                      quote_id(ids_get(application->texts, pair.source)).text,
                      quote_string(draft->texts[label]).text, quote_string(draft->texts[had]).text);
    draft->sizes[label] += had == NO_LABEL;
    draft->codes[vertex] = label;
    return true;
}

bool labelling_apply(struct labelling *labelling, struct read_result *graph, struct error *err)
{
    collector_close(&labelling->collector);
    struct application application = {.labelling = labelling,
                                      .graph = graph,
                                      .budget = labelling->pairs.budget,
                                      .control = labelling->pairs.control,
                                      .texts = number_vertices(&labelling->pairs, err)};
    if (!application.texts)
        return false;
    application.text_count = labelling->pairs.edges.vertices;
    application.meanings =
        counted_alloc(application.budget, application.text_count * sizeof(struct meaning), err);
    bool ok = application.meanings && for_each_pair(&application, mark_uses, err) &&
              admit_ids(&application, err) && make_table(&application, err) &&
              for_each_pair(&application, give_label, err);

    struct property *labels = application.draft.property;
    property_free(ok ? graph->labels : labels);
    if (ok) {
        graph->labels = labels;
        graph->gives_labels = true;
    }
    counted_free(application.meanings);
    ids_free(application.texts);
    return ok;
}
