#include "graph/more_ids.h"
#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/store/format/parts.h"

enum { INTEGERS_ARE_LISTED = 1, ORDER_IS_LISTED = 2, KNOWN_FLAGS = 3 };
enum { STEP_IDS = 1 << 14 };

struct ids_head {
    uint64_t flags, integers;
    int64_t first;
    uint64_t names, name_bytes;
};

/* Goes through the ids of several runs in their order. */
struct id_cursor {
    const struct ids *ids;
    struct id_places places;
    uint32_t place;
    uint64_t offset; /* Among all names for their starts, and within one for their bytes. */
};

static struct id id_at(const struct id_cursor *cursor)
{
    return ids_get(cursor->ids, id_vertex_at(cursor->places, cursor->place));
}

static void make_integers(void *context, void *into, size_t bytes)
{
    struct id_cursor *cursor = context;
    for (size_t i = 0; i < bytes / sizeof(int64_t); i++, cursor->place++)
        ((int64_t *)into)[i] = id_at(cursor).integer;
}

static void make_starts(void *context, void *into, size_t bytes)
{
    struct id_cursor *cursor = context;
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++, cursor->place++) {
        ((uint64_t *)into)[i] = cursor->offset;
        cursor->offset += cursor->place < ids_count(cursor->ids) ? id_at(cursor).length : 0;
    }
}

static void make_names(void *context, void *into, size_t bytes)
{
    struct id_cursor *cursor = context;
    for (size_t done = 0; done < bytes;) {
        struct id id = id_at(cursor);
        size_t length = step_end(0, bytes - done, id.length - cursor->offset);
        memcpy((char *)into + done, id.name + cursor->offset, length);
        done += length;
        cursor->offset = cursor->offset + length < id.length ? cursor->offset + length : 0;
        cursor->place += cursor->offset == 0;
    }
}

/* `array` is the field if there is only one run. */
static bool put_array(struct fields *fields, const void *array, piece_maker *make,
                      struct id_cursor cursor, uint64_t bytes)
{
    return cursor.ids->newest->earlier ? fields_put_made(fields, make, &cursor, bytes)
                                       : fields_put(fields, array, bytes);
}

bool put_ids(struct fields *fields, struct ids *ids)
{
    struct host_work work = fields->work;
    struct id_totals totals = ids_totals(ids);
    struct ids_head head = {
        .flags = (totals.lists_integers ? INTEGERS_ARE_LISTED : 0) |
                 (ids_are_in_order(ids) ? 0 : ORDER_IS_LISTED),
        .integers = totals.integers,
        .first = totals.lists_integers ? 0 : totals.lowest,
        .names = totals.names,
        .name_bytes = totals.name_bytes,
    };
    struct id_places places;
    if (!ids_places(ids, &places, work))
        return false;
    const struct id_run *run = ids->newest;
    struct id_cursor integers = {ids, places, 0, 0}, names = {ids, places, head.integers, 0};
    return fields_put(fields, &head, sizeof head) &&
           (!totals.lists_integers || put_array(fields, run->integers, make_integers, integers,
                                                head.integers * sizeof(int64_t))) &&
           (!head.names || (put_array(fields, run->name_starts, make_starts, names,
                                      (head.names + 1) * sizeof(uint64_t)) &&
                            put_array(fields, run->names, make_names, names, head.name_bytes))) &&
           (ids_are_in_order(ids) ||
            fields_put(fields, places.vertex_at, ids_count(ids) * sizeof(uint32_t)));
}

static bool is_plausible(const struct ids_head *head)
{
    int64_t last;
    return head->flags <= KNOWN_FLAGS && head->integers <= MAX_VERTICES &&
           head->names <= MAX_VERTICES - head->integers && (head->names || !head->name_bytes) &&
           (head->integers ? !__builtin_add_overflow(head->first, head->integers - 1, &last)
                           : !(head->flags & INTEGERS_ARE_LISTED));
}

static bool get_names(struct fields *fields, struct id_run *run, uint64_t name_bytes)
{
    if (!(run->name_starts =
              fields_take(fields, run->name_count + UINT64_C(1), sizeof(uint64_t))) ||
        !(run->names = fields_take(fields, name_bytes, 1)))
        return false;
    const uint64_t *starts = run->name_starts;
    bool is_sound = starts[0] == 0 && starts[run->name_count] == name_bytes;
    for (uint32_t i = 0; is_sound && i < run->name_count; i++) {
        is_sound = starts[i] <= starts[i + 1];
        if (starts[i + 1] - starts[i] > run->longest_name)
            run->longest_name = starts[i + 1] - starts[i];
    }
    return fields_require(fields, is_sound, "the names of its vertices overlap");
}

static bool inspect_step(void *context, size_t index, struct error *err)
{
    const struct id_run *run = context;
    uint32_t end = step_end(index, STEP_IDS, id_run_count(run)), place = index * STEP_IDS;
    if (!run->integers && place < run->integer_count)
        place = run->integer_count;
    for (; place < end; place++) {
        struct id id = id_run_at(run, place), settled = id;
        if (id_settle(&settled) || settled.name != id.name ||
            (place > 0 && id_compare(id_run_at(run, place - 1), id) >= 0))
            return error_set(err, ERR_STORAGE, "id number %u is malformed or out of order", place);
    }
    return true;
}

static bool get_order(struct fields *fields, struct ids *ids)
{
    uint32_t count = ids_count(ids);
    uint32_t *order =
        fields_expect(fields, count, sizeof *order)
            ? counted_alloc(fields->work.budget, count * (2 * sizeof *order), fields->work.err)
            : NULL;
    bool ok = order && fields_get(fields, order, count * sizeof *order);
    for (uint32_t place = 0; ok && place < count; place++)
        ok = fields_require(fields, order[place] < count && !order[count + order[place]]++,
                            "the ids do not have one vertex each");
    if (!ok) {
        counted_free(order);
        return false;
    }
    ids->newest->places = id_places_from_order(order, 0, count);
    ids->out_of_order = ids->newest->places.vertex_at != NULL;
    return true;
}

static bool fill(struct fields *fields, const struct ids_head *head, struct ids *ids)
{
    struct id_run *run = ids->newest;
    run->name_count = (uint32_t)head->names;
    return (!(head->flags & INTEGERS_ARE_LISTED) ||
            (run->integers = fields_take(fields, head->integers, sizeof(int64_t)))) &&
           (!head->names || get_names(fields, run, head->name_bytes)) &&
           run_steps(inspect_step, run, divide_up(id_run_count(run), STEP_IDS), id_run_count(run),
                     fields->work.control, fields->work.err) &&
           (!(head->flags & ORDER_IS_LISTED) || get_order(fields, ids));
}

struct ids *get_ids(struct fields *fields)
{
    struct ids_head head;
    if (!fields_get(fields, &head, sizeof head) ||
        !fields_require(fields, is_plausible(&head), "the counts of its ids are impossible"))
        return NULL;
    struct ids *ids = ids_range(head.first, (uint32_t)head.integers);
    if (!ids)
        error_no_host_memory(fields->work.err);
    else if (fill(fields, &head, ids))
        return ids;
    ids_free(ids);
    return NULL;
}
