#include "io/write/arrays.h"

static void get_item(const void *source, uint64_t row, union cell *cells)
{
    const struct array *array = source;
    cells[0] = item_cell(array->type, array->items, row);
}

static void get_items(const void *source, uint64_t row, union cell *cells)
{
    const struct array_set *set = source;
    if (set->position_column)
        (cells++)->count = row;
    for (size_t i = 0; i < set->count; i++)
        get_item(&set->arrays[i], row, &cells[i]);
}

const struct table *arrays_view_all(struct array_view *view, const struct array_set *set)
{
    size_t width = 0;
    if (set->position_column)
        view->columns[width++] = (struct table_column){set->position_column, COLUMN_COUNT};
    for (const struct array *array = set->arrays; array < set->arrays + set->count; array++)
        view->columns[width++] =
            (struct table_column){array->column, item_column_type(array->type)};
    view->table = (struct table){.columns = view->columns,
                                 .column_count = width,
                                 .rows = set->length,
                                 .get_row = get_items,
                                 .source = set,
                                 .arrays = set};
    return &view->table;
}

const struct table *arrays_view_one(struct array_view *view, const struct array_set *set,
                                    size_t index)
{
    const struct array *array = &set->arrays[index];
    view->columns[0] = (struct table_column){array->name, item_column_type(array->type)};
    view->table = (struct table){.columns = view->columns,
                                 .column_count = 1,
                                 .rows = set->length,
                                 .get_row = get_item,
                                 .source = array};
    return &view->table;
}
