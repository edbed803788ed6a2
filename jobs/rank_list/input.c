#include "jobs/rank_list/input.h"

#include "jobs/fault.h"
#include "jobs/numbers.h"
#include "runtime/steps.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum { SUCCESSORS, WEIGHTS }; /* The driver's inputs. */
enum { STEP_ITEMS = 1 << 16 };

static struct quoted show_item(const struct number_array *array, uint32_t index)
{
    struct quoted shown;
    union number number = number_at(array->type, array->items, index);
    if (number_is_real(array->type))
        snprintf(shown.text, sizeof shown.text, "%.16g", number.real);
    else if (number_is_signed(array->type))
        snprintf(shown.text, sizeof shown.text, "%" PRId64, number.integer);
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, number.natural);
    return shown;
}

/* Exact wherever a check depends on it: rounding never brings a number nearer than 2^53 to 0. */
static inline double real_item(struct number_array array, uint64_t index)
{
    union number number = number_at(array.type, array.items, index);
    if (number_is_real(array.type))
        return number.real;
    return number_is_signed(array.type) ? (double)number.integer : (double)number.natural;
}

/* What every item of an array must be. */
struct check {
    const struct number_array *array;
    double lowest, highest;
    bool is_whole;           /* Then the bounds must fit an int32_t. */
    _Atomic uint32_t misfit; /* The first that has been found, or the array's count. */
};

/* The usual case, NUMBER_INT32, in vector instructions. */
static bool all_fit(const struct check *check, uint32_t i, uint32_t end)
{
    const int32_t *items = check->array->items;
    int32_t lowest = (int32_t)check->lowest, highest = (int32_t)check->highest, misfits = 0;
    for (; i < end; i++)
        misfits |= (items[i] < lowest) | (items[i] > highest);
    return !misfits;
}

static bool check_step(void *context, size_t index, struct error *err)
{
    (void)err;
    struct check *check = context;
    const struct number_array array = *check->array;
    double lowest = check->lowest, highest = check->highest;
    bool may_have_fraction = check->is_whole && number_is_real(array.type);
    uint32_t i = index * STEP_ITEMS, end = step_end(index, STEP_ITEMS, array.count);
    if (check->is_whole && array.type == NUMBER_INT32 && all_fit(check, i, end))
        return true;
    for (; i < end; i++) {
        double item = real_item(array, i);
        if (!(item >= lowest && item <= highest) ||
            (may_have_fraction && item != (double)(int64_t)item))
            break;
    }
    for (uint32_t seen = check->misfit; i < end && i < seen;)
        if (atomic_compare_exchange_weak(&check->misfit, &seen, i))
            break;
    return true;
}

/* False only if the job is stopped. */
static bool find_misfit(struct job_context *context, struct check *check)
{
    uint32_t count = check->array->count;
    check->misfit = count;
    control_report(context->control, "checking", 0, 0);
    return run_steps(check_step, check, divide_up(count, STEP_ITEMS), count, context->control,
                     context->err);
}

static bool check_successors(struct job_context *context, const struct number_array *successors)
{
    uint32_t nodes = successors->count;
    struct check check = {successors, -1, (double)nodes - 1, .is_whole = true};
    if (!find_misfit(context, &check))
        return false;
    uint32_t node = check.misfit;
    return node == nodes ||
           error_set(context->err, ERR_BAD_INPUT,
                     "node %s has the successor %s, which is no node; write 0 to %" PRIu32
                     ", or -1 to end a list",
                     fault_name_node(context, node).text, show_item(successors, node).text,
                     nodes - 1);
}

_Static_assert((uint32_t)-1 == NO_NODE, "-1 in an int32_t ends a list");

bool list_read_successors(struct job_context *context, struct number_array *successors)
{
    return numbers_of_input(context, SUCCESSORS, (struct number_options){.may_narrow = true},
                            successors) &&
           check_successors(context, successors) &&
           (successors->type == NUMBER_UINT32 ||
            numbers_convert(successors, NUMBER_INT32, "successors", context->err));
}

static bool check_weights(struct job_context *context, const struct number_array *weights)
{
    struct check check = {weights, 0, DBL_MAX, .is_whole = false};
    if (!find_misfit(context, &check))
        return false;
    uint32_t node = check.misfit;
    return node == weights->count ||
           error_set(context->err, ERR_BAD_INPUT,
                     "weights[%s] is %s; a weight must be finite and not negative",
                     fault_name_node(context, node).text, show_item(weights, node).text);
}

static bool check_integer_total(const uint64_t *weights, uint32_t count, struct error *err)
{
    uint64_t room = INT64_MAX;
    for (uint32_t node = 0; node < count; room -= weights[node++])
        if (weights[node] > room)
            return error_set(err, ERR_BAD_INPUT,
                             "weights: their total passes 2^63 - 1 at node %" PRIu32
                             "; scale them down, or give them as reals",
                             node);
    return true;
}

static bool check_real_total(const double *weights, uint32_t count, struct error *err)
{
    double total = 0;
    for (uint32_t node = 0; node < count; node++)
        total += weights[node];
    return isfinite(total) ||
           error_set(err, ERR_BAD_INPUT,
                     "weights: their total is too large for float64; scale them down");
}

bool list_read_weights(struct job_context *context, uint32_t nodes, struct number_array *weights)
{
    struct error *err = context->err;
    if (!numbers_of_input(context, WEIGHTS, (struct number_options){0}, weights))
        return false;
    if (weights->count != nodes)
        return error_set(err, ERR_BAD_INPUT,
                         "weights: there are %" PRIu32 " for %" PRIu32 " nodes; give one for each",
                         weights->count, nodes);
    bool is_real = number_is_real(weights->type);
    if (!check_weights(context, weights) ||
        !numbers_convert(weights, is_real ? NUMBER_FLOAT64 : NUMBER_UINT64, "weights", err))
        return false;
    return is_real ? check_real_total(weights->items, nodes, err)
                   : check_integer_total(weights->items, nodes, err);
}
