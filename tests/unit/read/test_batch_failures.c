/* A limit refuses only an allocation that sets a new peak. To reach every one, this program links
 * a budget of its own, which counts down to a mishap. */
#include "tests/unit/read/model.h"

static struct {
    uint64_t countdown;      /* 0 once it has struck, or if none is planned. */
    struct control *to_stop; /* If NULL, the allocation is refused. */
} mishap;

bool budget_take(struct budget *budget, uint64_t bytes, const char *what, struct error *err)
{
    if (mishap.countdown > 0 && --mishap.countdown == 0) {
        if (!mishap.to_stop)
            return error_over_budget(err, what, bytes, 0);
        control_stop(mishap.to_stop, ERR_CANCELLED);
    }
    budget->used += bytes;
    return true;
}

void budget_give(struct budget *budget, uint64_t bytes)
{
    budget->used -= bytes;
}

uint64_t budget_used(const struct budget *budget)
{
    return budget->used;
}

bool budget_check(const struct budget *budget, uint64_t bytes, const char *what, struct error *err)
{
    return bytes <= budget_left(budget) || error_over_budget(err, what, bytes, 0);
}

uint64_t budget_left(const struct budget *budget)
{
    return budget->limit - budget->used;
}

static void plan_mishap(uint64_t allocation, enum error_kind kind, struct control *control)
{
    *control = (struct control){0};
    mishap.countdown = allocation;
    mishap.to_stop = kind == ERR_CANCELLED ? control : NULL;
}

/* A stop may come too late to be noticed, but a refusal must be. */
static bool struck(bool ok, enum error_kind kind, const struct error *err)
{
    bool has_struck = mishap.countdown == 0;
    mishap.countdown = 0;
    if (ok ? has_struck && kind == ERR_OUT_OF_MEMORY : !has_struck || err->kind != kind)
        ck_abort_msg("a mishap and its report do not agree");
    return has_struck;
}

/* Returns false once there are fewer allocations than that. */
static bool update_with_mishap(const struct modelled *graph, const struct model_batch *rows,
                               uint64_t allocation, enum error_kind kind, struct load *load)
{
    static struct modelled next;
    uint64_t used = budget_used(&load->budget);
    struct control control;
    struct batch_inputs batch;
    model_batch_read(rows, &graph->model, load, &batch);
    plan_mishap(allocation, kind, &control);
    bool resolved =
        batch_resolve(batch_of_inputs(&batch), &graph->version, graph->model.directed,
                      &next.version, (struct host_work){&load->budget, &control, &load->err});
    bool ok = resolved && annotations_flatten(&next.version, &load->budget, &control, &load->err);
    bool has_struck = struck(ok, kind, &load->err);
    batch_inputs_free(&batch);
    if (resolved) {
        next.model = graph->model;
        model_apply(&next.model, rows);
        modelled_expect(&next, &load->budget);
        annotations_free(&next.version);
    } else if (next.version.ids || budget_used(&load->budget) != used) {
        ck_abort_msg("a failure at allocation %d left a trace", (int)allocation);
    }
    return has_struck;
}

START_TEST(a_mishap_at_any_allocation_changes_nothing)
{
    enum { BATCHES = 60 };
    enum error_kind kind = _i ? ERR_CANCELLED : ERR_OUT_OF_MEMORY;
    uint64_t random = 11, mishaps = 0;
    struct load load = {0};
    static struct modelled graph, next;
    modelled_begin(&graph, _i, true, &load);
    for (int i = 0; i < BATCHES; i++) {
        struct model_batch rows = model_batch_random(&graph.model, i % 20 == 10 ? MODEL_ROWS : 3,
                                                     1 + i * MODEL_IDS / BATCHES, &random);
        for (uint64_t at = 1; update_with_mishap(&graph, &rows, at, kind, &load); at++)
            mishaps++;
        modelled_expect(&graph, &load.budget);
        modelled_update(&graph, &rows, &load, &next);
        annotations_free(&graph.version);
        graph = next;
    }
    ck_assert_uint_gt(mishaps, 10 * BATCHES);
    annotations_free(&graph.version);
    ck_assert_uint_eq(budget_used(&load.budget), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mishap_at_any_allocation_changes_nothing, 0, 2);
}
