#include "jobs/small_table.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"

struct small_table {
    const struct table *table;
    char *free_text; /* The texts follow the cells. */
    size_t filled;
    struct id cells[];
};

static void fill_rows(void *source, struct chunk *chunk)
{
    const struct small_table *small = source;
    size_t width = small->table->column_count;
    for (size_t i = 0; i < width; i++)
        for (uint64_t row = 0; row < chunk->count; row++) {
            uint64_t cell = (chunk->first + row) * width + i;
            if (small->table->columns[i].coding == CODING_NONE)
                ((int64_t *)chunk->columns[i].values)[row] = small->cells[cell].integer;
            else
                ((uint32_t *)chunk->columns[i].values)[row] = (uint32_t)cell;
        }
}

bool small_table_open(struct job_context *context, uint64_t rows, size_t text_bytes)
{
    struct table *table = &context->table;
    uint64_t cells = rows * table->column_count;
    struct small_table *small = context->small_table = counted_alloc(
        context->budget, sizeof *small + cells * sizeof *small->cells + text_bytes, context->err);
    if (!small)
        return false;
    small->table = table;
    small->free_text = (char *)(small->cells + cells);
    table->rows = rows;
    table->cells = small->cells;
    table->fill = fill_rows;
    table->source = small;
    return true;
}

static void add_cell(struct job_context *context, struct id cell)
{
    struct small_table *small = context->small_table;
    if (cell.name) {
        cell.name = memcpy(small->free_text, cell.name, cell.length);
        small->free_text += cell.length;
        context->table.longest_label = larger(context->table.longest_label, cell.length);
    }
    small->cells[small->filled++] = cell;
}

void small_table_add_number(struct job_context *context, uint64_t number)
{
    add_cell(context, (struct id){.integer = (int64_t)number});
}

void small_table_add_text(struct job_context *context, const char *text)
{
    add_cell(context, text_as_name(text));
}

void small_table_add_digits(struct job_context *context, const char *digits)
{
    struct id count = id_from_text(digits, strlen(digits));
    context->table.has_wide_counts |= count.name != NULL;
    add_cell(context, count);
}

void small_table_add_count(struct job_context *context, const struct count *count)
{
    char digits[COUNT_DIGITS + 1];
    count_format(count, digits);
    small_table_add_digits(context, digits);
}
