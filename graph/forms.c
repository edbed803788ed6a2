#include "graph/forms.h"

#include "graph/deadline.h"
#include "graph/engine.h"

/* How long a job that waits for a form can go without noticing that it was stopped. */
enum { STOP_POLL_MS = 10 };

void forms_init(struct forms *forms)
{
    *forms = (struct forms){0};
    pthread_mutex_init(&forms->building, NULL);
}

void forms_destroy(struct forms *forms, struct engine *engine)
{
    struct form *chain = NULL;
    forms_detach(forms, &chain);
    forms_free_chain(chain, engine);
    pthread_mutex_destroy(&forms->building);
}

static bool lock_unless_stopped(pthread_mutex_t *mutex, struct control *control, struct error *err)
{
    while (control_check(control, err)) {
        struct timespec until = deadline_after(CLOCK_REALTIME, STOP_POLL_MS);
        if (pthread_mutex_timedlock(mutex, &until) == 0)
            return true;
    }
    return false;
}

struct form *forms_get(struct forms *forms, enum form_kind kind, form_builder *build, void *context,
                       struct control *control, struct error *err)
{
    struct form *form = forms_peek(forms, kind);
    if (form)
        return form;

    double started = now_ms();
    control_report(control, "preparing", 0, 0);
    if (!lock_unless_stopped(&forms->building, control, err))
        return NULL;
    form = forms_peek(forms, kind);
    if (!form && (form = build(context, err))) {
        __atomic_fetch_add(&forms->bytes, form->bytes, __ATOMIC_RELAXED);
        __atomic_store_n(&forms->built[kind], form, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&forms->building);
    control->prepare_ms += now_ms() - started;
    return form;
}

struct form *forms_offer(struct forms *forms, enum form_kind kind, struct form *form)
{
    struct form *present = NULL;
    if (!__atomic_compare_exchange_n(&forms->built[kind], &present, form, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return present;
    __atomic_fetch_add(&forms->bytes, form->bytes, __ATOMIC_RELAXED);
    return form;
}

void forms_note_elsewhere(struct forms *forms, uint64_t bytes)
{
    if (bytes > __atomic_load_n(&forms->most_elsewhere, __ATOMIC_RELAXED))
        __atomic_store_n(&forms->most_elsewhere, bytes, __ATOMIC_RELAXED);
}

struct form *forms_peek(const struct forms *forms, enum form_kind kind)
{
    return __atomic_load_n(&forms->built[kind], __ATOMIC_ACQUIRE);
}

uint64_t forms_bytes(const struct forms *forms)
{
    uint64_t here = __atomic_load_n(&forms->bytes, __ATOMIC_RELAXED);
    uint64_t elsewhere = __atomic_load_n(&forms->most_elsewhere, __ATOMIC_RELAXED);
    return here > elsewhere ? here : elsewhere;
}

void forms_detach(struct forms *forms, struct form **chain)
{
    for (int kind = 0; kind < FORM_KINDS; kind++) {
        struct form *form = __atomic_exchange_n(&forms->built[kind], NULL, __ATOMIC_ACQ_REL);
        if (form) {
            form->next = *chain;
            *chain = form;
        }
    }
    __atomic_store_n(&forms->bytes, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&forms->most_elsewhere, 0, __ATOMIC_RELAXED);
}

void forms_free_chain(struct form *chain, struct engine *engine)
{
    if (engine && engine->wrapped)
        engine = engine->wrapped;
    while (chain) {
        struct form *next = chain->next;
        chain->free(engine, chain);
        chain = next;
    }
}
