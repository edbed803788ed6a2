#include "io/read/formats/number_columns.h"

#include <float.h>
#include <math.h>

/* From 2^24 or 2^53 on, a float may be what is left of another id. */
static double exact_limit(size_t bytes)
{
    return (double)(UINT64_C(1) << (bytes == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG));
}

bool real_to_id(double real, size_t bytes, const char *what, struct id *id, struct error *err)
{
    if (!(fabs(real) < exact_limit(bytes)) && isfinite(real))
        return error_set(err, ERR_BAD_INPUT,
                         "the %s %.17g is too large for a float%zu to hold exactly; save the %ss "
                         "as integers, in a table or records if there are weights",
                         what, real, 8 * bytes, what);
    *id = (struct id){.integer = isfinite(real) ? (int64_t)real : 0};
    return (double)id->integer == real ||
           error_set(err, ERR_BAD_INPUT,
                     "the %s %.17g is not a whole number; correct it, or choose other columns",
                     what, real);
}

bool check_declared(const struct read_options *options, struct id id, struct error *err)
{
    return !options->has_vertex_count ||
           (!id.name && id.integer >= 0 && id.integer < options->vertex_count) ||
           error_set(err, ERR_BAD_INPUT,
                     "the id %s is not a whole number from 0 and below vertices=%u; correct one "
                     "of them, or leave vertices out",
                     quote_id(id).text, options->vertex_count);
}

/* The commonest types have loops of their own, in which the type is a constant. */
static const struct npy_type int32 = {.kind = 'i', .bytes = 4}, int64 = {.kind = 'i', .bytes = 8},
                             float64 = {.kind = 'f', .bytes = 8};

static bool is_type(const struct npy_type *type, const struct npy_type *native)
{
    return type->kind == native->kind && type->bytes == native->bytes && !type->swapped;
}

/* False if an unsigned integer is above INT64_MAX. */
static inline bool load_integers(struct number_column column, const struct npy_type *type,
                                 size_t count, int64_t *restrict integers)
{
    int64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= integers[i] = (int64_t)load_integer(type, column.items + i * column.stride);
    return type->kind == 'i' || bits >= 0;
}

static bool load_reals(struct number_column column, size_t count, double *restrict reals)
{
    if (column.type.kind != 'f' && !is_integer(&column.type))
        return false;
    if (is_type(&column.type, &float64))
        for (size_t i = 0; i < count; i++)
            reals[i] = load_real(&float64, column.items + i * column.stride);
    else
        for (size_t i = 0; i < count; i++)
            reals[i] = load_real(&column.type, column.items + i * column.stride);
    return true;
}

static bool load_ids(struct number_column column, size_t count, const struct read_options *options,
                     int64_t *restrict ids)
{
    const struct npy_type *type = &column.type;
    bool are_usual = true;
    if (is_integer(type)) {
        are_usual = is_type(type, &int64)   ? load_integers(column, &int64, count, ids)
                    : is_type(type, &int32) ? load_integers(column, &int32, count, ids)
                                            : load_integers(column, type, count, ids);
    } else {
        double reals[PLAIN_ROWS], limit = exact_limit(type->bytes);
        if (!load_reals(column, count, reals))
            return false;
        for (size_t i = 0; i < count; i++) {
            ids[i] = fabs(reals[i]) < limit ? (int64_t)reals[i] : 0;
            are_usual &= (double)ids[i] == reals[i];
        }
    }
    for (size_t i = 0; options->has_vertex_count && i < count; i++)
        are_usual &= (uint64_t)ids[i] < options->vertex_count;
    return are_usual;
}

static bool load_weights(struct number_column column, size_t count, double *restrict weights)
{
    if (!load_reals(column, count, weights))
        return false;
    bool are_usual = true;
    for (size_t i = 0; i < count; i++)
        are_usual &= (weights[i] >= 0) & (weights[i] <= DBL_MAX);
    return are_usual;
}

bool load_plain_rows(const struct number_column *columns, size_t count,
                     const struct read_options *options, struct plain_rows *rows)
{
    rows->count = count;
    rows->weighted = options->weighted;
    return load_ids(columns[0], count, options, rows->ends[0]) &&
           load_ids(columns[1], count, options, rows->ends[1]) &&
           (!rows->weighted || load_weights(columns[WEIGHT_COLUMN], count, rows->weights));
}

bool collect_plain_rows(const struct plain_rows *rows, uint64_t first, struct collector *collector,
                        struct error *err)
{
    return collector_add_integers(collector, rows->ends[0], rows->ends[1],
                                  rows->weighted ? rows->weights : NULL, rows->count, first + 1,
                                  err);
}
