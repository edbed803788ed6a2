#include "io/read/relabel.h"

#include "graph/labels_table.h"
#include "graph/more_ids.h"
#include "io/read/keyed_weights.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

enum { CHANGE_BYTES = sizeof(uint64_t) + sizeof(union overlay_value) };

/* The next table, which nothing shares yet, on its way from being a copy of the last. */
struct relabelling {
    struct labels_table *table;
    struct batch_work work;
    const struct labels *given; /* The input's; NULL if all its labels are blank. */
    uint32_t *serial_of_given;
};

static struct labels_table *copy_table(struct labels *labels, uint32_t vertices,
                                       struct batch_work work)
{
    struct labels_table *table = counted_alloc(work.budget, sizeof *table, work.err);
    if (!table)
        return NULL;
    *table = (struct labels_table){.vertices = vertices, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!labels)
        return table;
    table->labels.count = labels->count;
    const struct labels_table *old = labels_table_of(labels);
    struct label_changes changes =
        old->bytes ? (struct label_changes){.base = labels} : old->changes;
    table->changes = (struct label_changes){
        labels_retain(changes.base), changes.new_texts ? ids_retain(changes.new_texts) : NULL,
        overlay_retain(changes.serial_of_vertex), overlay_retain(changes.size_of_serial),
        changes.bytes};
    return table;
}

static uint32_t find_serial(const struct label_changes *changes, struct id text)
{
    uint32_t found;
    if (changes->new_texts && ids_find(changes->new_texts, text, &found))
        return count_in_base(changes) + found;
    return labels_find_id(changes->base, text);
}

static bool add_texts(struct label_changes *changes, const struct id_choice *texts,
                      struct batch_work work)
{
    struct ids *more = ids_extend(changes->new_texts, texts, work.budget, work.control, work.err);
    if (more) {
        ids_free(changes->new_texts);
        changes->new_texts = more;
    }
    return more != NULL;
}

static struct id given_text(const void *labels, uint32_t label)
{
    return label_as_id(labels, label);
}

static bool find_serials(struct relabelling *relabelling)
{
    struct batch_work work = relabelling->work;
    struct label_changes *changes = &relabelling->table->changes;
    uint32_t count = relabelling->given->count, next = count_serials(changes);
    uint32_t *serials = counted_alloc(work.budget, count * (2 * sizeof *serials), work.err);
    if (!(relabelling->serial_of_given = serials))
        return false;
    uint32_t *unknown = serials + count;
    struct id_choice texts = {given_text, relabelling->given, unknown, 0};
    for (uint32_t label = 0; label < count; label++) {
        if (!check_now_and_then(work.control, label, work.err))
            return false;
        struct id text = label_as_id(relabelling->given, label);
        if ((serials[label] = find_serial(changes, text)) == NO_LABEL) {
            serials[label] = next++;
            unknown[texts.count++] = label;
            changes->bytes += CHANGE_BYTES + text.length;
        }
    }
    return texts.count == 0 || add_texts(changes, &texts, work);
}

/* The rows of this file have a number for a key, and a whole number for a weight. */
static struct keyed_weights rows_below(uint32_t bound, struct batch_work work)
{
    return (struct keyed_weights){
        .keying.source_bits = vertex_bits(bound), .budget = work.budget, .control = work.control};
}

static struct keyed_weight row_of(const struct keyed_weights *rows, uint32_t number, double weight)
{
    return (struct keyed_weight){key_of_edge(rows->keying, (struct edge){number, 0}), weight};
}

/* Sorts the rows, and returns for each its key and the value that it has now: that of `map`, else
 * of `base`, else `otherwise`. */
static struct overlay *find_present(struct keyed_weights *rows, const struct overlay *map,
                                    const uint32_t *base, uint32_t base_count, uint32_t otherwise,
                                    struct error *err)
{
    struct overlay *present =
        keyed_weights_sort(rows, err) ? overlay_new(rows->count, rows->budget, err) : NULL;
    if (!present)
        return NULL;
    for (uint64_t row = 0; row < rows->count; row++)
        present->keys[row] = edge_of_key(rows->keying, rows->items[row].key).source;
    if (!overlay_look_up(map, present, rows->control, err)) {
        overlay_free(present);
        return NULL;
    }
    for (uint64_t row = 0; row < rows->count; row++) {
        uint64_t key = present->keys[row], *value = &present->values[row].integer;
        if (*value == OVERLAY_ABSENT)
            *value = key < base_count ? base[key] : otherwise;
    }
    return present;
}

/* Takes `changes`. */
static bool commit(struct relabelling *relabelling, struct overlay **map, struct overlay *changes)
{
    struct batch_work work = relabelling->work;
    relabelling->table->changes.bytes += changes->count * CHANGE_BYTES;
    bool is_empty = changes->count == 0;
    if (is_empty || !overlay_apply(&changes, *map, work.budget, work.control, work.err)) {
        overlay_free(changes);
        return is_empty;
    }
    overlay_free(*map);
    *map = changes;
    return true;
}

/* `rows` give each vertex its serial. Lists in `moves` a 1 for each serial that gains a vertex, and
 * a -1 for each that loses one. */
static bool change_vertices(struct relabelling *relabelling, struct keyed_weights *rows,
                            struct keyed_weights *moves)
{
    struct error *err = relabelling->work.err;
    struct label_changes *changes = &relabelling->table->changes;
    const struct labels_table *base = labels_table_of(changes->base);
    if (!keyed_weights_reserve(moves, 2 * rows->count, err))
        return false;
    struct overlay *serials =
        find_present(rows, changes->serial_of_vertex, base ? base->labels.of_vertex : NULL,
                     base ? base->vertices : 0, NO_LABEL, err);
    if (!serials)
        return false;
    moves->count = serials->count = 0;
    for (uint64_t row = 0; row < rows->count; row++) {
        uint32_t old = serials->values[row].integer, next = (uint32_t)rows->items[row].weight;
        if (old == next)
            continue;
        if (old != NO_LABEL)
            moves->items[moves->count++] = row_of(moves, old, -1);
        if (next != NO_LABEL)
            moves->items[moves->count++] = row_of(moves, next, 1);
        serials->keys[serials->count] = serials->keys[row];
        serials->values[serials->count++].integer = next;
    }
    return commit(relabelling, &changes->serial_of_vertex, serials);
}

static bool change_sizes(struct relabelling *relabelling, struct keyed_weights *moves)
{
    struct label_changes *changes = &relabelling->table->changes;
    struct overlay *sizes =
        find_present(moves, changes->size_of_serial, changes->base ? changes->base->sizes : NULL,
                     count_in_base(changes), 0, relabelling->work.err);
    if (!sizes)
        return false;
    sizes->count = 0;
    for (uint64_t row = 0; row < moves->count;) {
        uint64_t serial = sizes->keys[row], old = sizes->values[row].integer, size = old;
        for (; row < moves->count && sizes->keys[row] == serial; row++)
            size += (int64_t)moves->items[row].weight;
        relabelling->table->labels.count += (size > 0) - (old > 0);
        sizes->keys[sizes->count] = serial;
        sizes->values[sizes->count++].integer = size;
    }
    return commit(relabelling, &changes->size_of_serial, sizes);
}

static bool list_rows(const struct relabelling *relabelling, const struct translation *translation,
                      struct keyed_weights *rows)
{
    if (!keyed_weights_reserve(rows, ids_count(translation->from), relabelling->work.err))
        return false;
    for (uint32_t vertex = 0; vertex < rows->count; vertex++) {
        uint32_t label = relabelling->given ? relabelling->given->of_vertex[vertex] : NO_LABEL;
        rows->items[vertex] =
            row_of(rows, translate(translation, vertex),
                   label == NO_LABEL ? NO_LABEL : relabelling->serial_of_given[label]);
    }
    return true;
}

/* Replaces `*labels` by what `table` stands for. A new base also forgets the texts that have fallen
 * out of use. */
static bool replace_labels(struct labels **labels, struct labels_table *table,
                           struct batch_work work)
{
    const struct labels_table *base = labels_table_of(table->changes.base);
    uint64_t flat_bytes = table->vertices * sizeof(uint32_t);
    if (base)
        flat_bytes += base->bytes - base->vertices * sizeof(uint32_t);
    struct labels *next = table->labels.count > 0 ? &table->labels : NULL;
    if (next && is_due_to_merge(table->changes.bytes, flat_bytes)) {
        if (!labels_flatten(next, work.budget, work.control, work.err))
            return false;
        next = table->flat;
    }
    labels_free(*labels);
    *labels = labels_retain(next);
    return true;
}

bool relabel(struct labels **labels, uint32_t vertices, const struct read_result *input,
             const struct translation *translation, struct batch_work work)
{
    struct relabelling relabelling = {copy_table(*labels, vertices, work), work, input->labels,
                                      NULL};
    if (!relabelling.table)
        return false;
    bool ok = !input->labels || find_serials(&relabelling);
    struct keyed_weights rows = rows_below(vertices, work);
    struct keyed_weights moves = rows_below(count_serials(&relabelling.table->changes), work);
    ok = ok && list_rows(&relabelling, translation, &rows) &&
         change_vertices(&relabelling, &rows, &moves) &&
         (moves.count == 0 ||
          (change_sizes(&relabelling, &moves) && replace_labels(labels, relabelling.table, work)));
    counted_free(rows.items);
    counted_free(moves.items);
    counted_free(relabelling.serial_of_given);
    labels_free(&relabelling.table->labels);
    return ok;
}

bool labels_cover(struct labels **labels, uint32_t vertices, struct batch_work work)
{
    if (!*labels || labels_table_of(*labels)->vertices == vertices)
        return true;
    struct labels_table *table = copy_table(*labels, vertices, work);
    if (!table)
        return false;
    labels_free(*labels);
    *labels = &table->labels;
    return true;
}
