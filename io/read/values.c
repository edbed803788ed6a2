/* Opens the bulk inputs that are not graphs, and hands each to its reader. */
#include "io/read/values.h"

#include "io/read/formats/foreign.h"
#include "io/read/formats/npy_header.h"
#include "io/read/values/distribution_rows.h"
#include "io/read/values/npy.h"
#include "io/read/values/number_rows.h"

static bool read_npy_or_text(struct head *head, const enum number_type *wanted,
                             const struct control *control, struct number_array *array,
                             struct error *err)
{
    char start[NPY_MAGIC_BYTES];
    size_t length;
    if (!source_read(head->source, 0, start, sizeof start, &length, err))
        return false;
    if (is_npy_magic(start, length))
        return read_npy(head->source, head->budget, control, array, err);
    head_take_long_lines(head);
    return head_begin_text(head, NULL, start, length, err) && head_fill(head, err) &&
           refuse_binary(&head->lines, "text or .npy", false, err) &&
           read_number_rows(head, wanted, control, array, err);
}

bool read_numbers(const struct descriptor *input, const enum number_type *wanted,
                  struct budget *budget, struct control *control, struct number_array *array,
                  struct error *err)
{
    *array = (struct number_array){0};
    struct head head;
    if (!head_open(&head, input, budget, control, err))
        return false;
    bool ok = head_close(&head, read_npy_or_text(&head, wanted, control, array, err), err);
    if (!ok)
        numbers_free(array);
    return ok;
}

bool read_distribution(const struct descriptor *input, const struct ids *ids, const char *what,
                       struct budget *budget, struct control *control,
                       struct read_distribution *result, struct error *err)
{
    *result = (struct read_distribution){0};
    struct head head;
    bool ok = head_open(&head, input, budget, control, err);
    if (ok) {
        ok = head_fill(&head, err) && refuse_binary(&head.lines, "CSV", false, err) &&
             head_skip_comments(&head, NULL, true, err) &&
             refuse_json(&head.lines, "weight", err) &&
             read_distribution_rows(&head, ids, control, result, err);
        ok = head_close(&head, ok, err);
    }
    if (!ok) {
        read_distribution_free(result);
        name_place(what, err);
    }
    return ok;
}
