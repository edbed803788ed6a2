#include "io/read/values/arrow.h"

#include "io/read/arrow/slices.h"
#include "runtime/counted.h"

struct arrow_numbers {
    struct arrow_table table;
    struct number_array *array;
};

static enum number_type type_of(const struct arrow_type *type)
{
    return type->kind == ARROW_NULLS
               ? NUMBER_INT64
               : number_type_for(type->kind == ARROW_REALS, type->is_signed, type->bytes);
}

/* For all the rows that are listed. Only a stream, which one thread reads, ever lists more. */
static bool make_room(const struct arrow_numbers *numbers, struct error *err)
{
    struct number_array *array = numbers->array;
    uint64_t count = numbers->table.rows;
    if (count == array->count)
        return true;
    if (!numbers_check_count(count, err))
        return false;
    void *items =
        counted_extend(array->budget, array->items, count * number_bytes(array->type), err);
    if (items)
        *array = (struct number_array){array->type, (uint32_t)count, items, array->budget};
    return items != NULL;
}

static bool copy_slice(void *context, const struct arrow_slice *slice, struct collector *collector,
                       struct error *err)
{
    (void)collector;
    const struct arrow_numbers *numbers = context;
    const struct arrow_cells *cells = slice->cells;
    size_t bytes = number_bytes(numbers->array->type);
    if (!make_room(numbers, err))
        return false;
    char *into = (char *)numbers->array->items + slice->first * bytes;
    if (!cells->validity && cells->type.bytes == bytes)
        return memcpy(into, cells->values, slice->count * bytes);
    for (size_t row = 0; row < slice->count; row++) {
        struct arrow_cell cell;
        arrow_cell_at(cells, row, &cell);
        if (!cell.bytes) {
            error_set(err, ERR_BAD_INPUT, "the number is null; fill it in");
            return arrow_name_cell(slice, 0, row, err);
        }
        int32_t widened = (int32_t)arrow_integer(&cells->type, cell.bytes);
        memcpy(into + row * bytes, cell.length == bytes ? cell.bytes : (char *)&widened, bytes);
    }
    return true;
}

static bool read_column(struct arrow_numbers *numbers, struct collection *collection,
                        struct error *err)
{
    struct arrow_table *table = &numbers->table;
    if (table->schema.header.fields != 1)
        return error_set(err, ERR_BAD_INPUT,
                         "the Arrow table has the columns %s, but an array has one; select it",
                         quote_line(table->schema.header.start).text);
    return arrow_table_choose(table, 0, ARROW_AS_NUMBER, err) &&
           numbers_new(numbers->array, type_of(&table->schema.fields[0].type), 0,
                       collection->budget, err) &&
           arrow_table_list(table, err) && make_room(numbers, err) &&
           arrow_read_slices(table, !table->has_ended, copy_slice, numbers, collection, err);
}

bool read_arrow_numbers(struct source *source, const struct magic *magic, struct budget *budget,
                        struct control *control, struct number_array *array, struct error *err)
{
    struct arrow_numbers numbers = {.array = array};
    struct collection collection;
    bool ok = collection_init(&collection, budget, control, err) &&
              arrow_table_open(&numbers.table, source, magic, budget, control, err) &&
              read_column(&numbers, &collection, err);
    arrow_table_close(&numbers.table);
    collection_free(&collection);
    return ok;
}
