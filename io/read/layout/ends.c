/* The two ends of edges are drawn from one set of ids, so their columns share values, and are alike
 * in other ways too. Columns that share none may be the sides of a bipartite graph, and are doubted
 * only if another pair does better. */
#include "io/read/layout/ends.h"

#include "runtime/counted.h"

#include <math.h>
#include <stdlib.h>

enum {
    ENOUGH_BYTES = 512 << 10, /* In so many, a million vertices give hundreds of shared ids. */
    ENOUGH_SHARED = 16,       /* So many shared values are no accident. */
    SURE_RATIO = 4,           /* A pair that shares so many times more is the better one. */
    UNIX_TIME = 1000000000,
    HIGHEST_RATING = 10,
    WIDEST_EDGE = 4, /* Two ids, a weight and a time. */
};

bool check_not_matrix(const struct sample *sample, bool complete, struct error *err)
{
    if (sample->usual_width < 3)
        return true;
    const struct row *rows = sample->rows;
    size_t count = (size_t)(sample->end - rows);
    bool is_cut = !complete || count == SAMPLE_ROWS;
    uint32_t left = !field_is_number(row_field(sample->end - 1, 0));
    uint32_t width = sample->usual_width - left;
    size_t top = !field_is_number(row_field(rows, 1)) || (count == width + 1 && !is_cut);
    size_t height = count - top;
    bool is_binary = true, has_no_loops = true;
    for (size_t i = 0; i < height; i++) {
        struct row row = row_again(&rows[top + i]);
        for (struct field field; row_next(&row, &field) && row.fields <= left + width;) {
            if (row.fields <= left || field.length == 0)
                continue;
            if (!field_is_number(field))
                return true;
            double value = is_binary || has_no_loops ? strtod(field.text, NULL) : 0;
            is_binary &= value == 0 || value == 1;
            has_no_loops &= value == 0 || row.fields != left + i + 1;
        }
    }
    bool is_named =
        left && top && height && fields_equal(row_field(rows, 1), row_field(rows + 1, 0));
    bool is_square = height >= 3 && (is_cut ? height <= width : height == width);
    /* A batch may well have only a few rows of a wide table. */
    bool is_wide = width > (sample->kind->known ? COLUMNS_TESTED : WIDEST_EDGE);
    bool is_matrix = is_square ? is_binary || has_no_loops || is_named || is_wide
                               : is_binary && height >= 3 && width >= WIDEST_EDGE;
    bool is_sideways =
        !top && height <= 3 && is_wide && width > (height == 1 ? COLUMNS_TESTED : height + 2);
    return !(is_matrix || is_sideways) ||
           error_on_line(err, rows->line, "%s, or give format=edgelist if each row is an edge",
                         is_sideways ? "this seems to have an edge in each column, as an "
                                       "edge_index does; transpose it"
                                     : "this looks like an adjacency matrix, which cannot be read; "
                                       "list its edges");
}

struct column_stats {
    double distinct, runs, bytes, highest; /* The first two are equal if the rows are sorted. */
    double texts, smalls, measures; /* The last are fractions and dates, which no vertex is. */
    double known;                   /* Vertices among the first few rows of a batch. */
    uint64_t last_hash;
    uint32_t shared[COLUMNS_TESTED], equal[COLUMNS_TESTED]; /* With earlier columns. */
    bool is_small, is_measure, is_time;                     /* Mostly. */
};

struct tally {
    const struct table_kind *kind;
    uint32_t first, width, rows; /* The source was taken from `first`, the target from the next. */
    bool is_ragged;              /* So an id may hold the separator, which its row will tell. */
    struct column_stats columns[COLUMNS_TESTED];
    uint64_t *slots, slot_count; /* Each has a value's hash, above a bit for each of its columns. */
};

static void tally_field(struct tally *tally, uint32_t place, struct field field)
{
    struct column_stats *column = &tally->columns[place];
    uint64_t hash = 0, count;
    for (size_t i = 0; i < field.length; i++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)field.text[i]) * UINT64_C(0x9e3779b97f4a7c15);
    hash >>= COLUMNS_TESTED;
    bool is_count = field_to_count(field, &count), is_number = is_count || field_is_number(field);
    double value = is_count ? (double)count : is_number ? strtod(field.text, NULL) : INFINITY;
    column->known += tally->rows < FEW_ROWS && is_known_id(tally->kind, field, 0);
    column->texts += !is_number;
    column->measures += is_number ? value != floor(value) : field_is_date(field);
    column->smalls += value <= HIGHEST_RATING;
    column->highest = fmax(column->highest, value);
    column->bytes += (double)field.length;
    column->runs += hash != column->last_hash;
    column->last_hash = hash;
    for (uint32_t other = 0; other < place; other++)
        column->equal[other] += tally->columns[other].last_hash == hash;

    uint64_t at = hash % tally->slot_count;
    while (tally->slots[at] && tally->slots[at] >> COLUMNS_TESTED != hash)
        at = at + 1 < tally->slot_count ? at + 1 : 0;
    if (tally->slots[at] >> place & 1)
        return;
    column->distinct++;
    for (uint32_t other = 0; other < tally->width; other++)
        tally->columns[other > place ? other : place].shared[other > place ? place : other] +=
            tally->slots[at] >> other & 1;
    tally->slots[at] |= hash << COLUMNS_TESTED | 1U << place;
}

static bool tally_rows(struct tally *tally, const struct head *head, const struct layout *layout,
                       struct error *err)
{
    struct lines lines = head->lines;
    size_t bytes = (size_t)(lines.end - lines.at); /* A value and its separator take two. */
    size_t cells = count_line_ends(lines.at, bytes) * layout->open_width;
    *tally = (struct tally){layout->shape.kind, layout->columns[0], .width = layout->open_width};
    tally->slot_count = 1 + (2 * cells < bytes ? 2 * cells : bytes);
    if (!(tally->slots = counted_alloc(head->budget, tally->slot_count * sizeof(uint64_t), err)))
        return false;
    for (struct row row; lines.at < lines.end; lines = row.rest) {
        row = row_begin(&lines, layout->separator);
        if (row.mark && judge_comment(&layout->shape, &row) == MARKED_ROW)
            row = row_again(&row);
        struct field field = {0};
        while (row_next(&row, &field))
            if (row.fields <= tally->width && field.length)
                tally_field(tally, row.fields - 1, field);
        tally->rows += row.filled > 0;
        tally->is_ragged |= row.filled && (row.fields != layout->width || field_holds(field, '{'));
    }
    for (struct column_stats *at = tally->columns; at < tally->columns + tally->width; at++) {
        at->is_small = at->smalls * 4 > tally->rows * 3;
        at->is_measure = at->measures * 2 > tally->rows;
        at->is_time = !at->texts && at->highest > UNIX_TIME && at->runs == at->distinct;
    }
    counted_free(tally->slots);
    return true;
}

/* Whether column `a` and the later `y` are likelier ends than the columns that were taken. */
static bool is_better_pair(const struct tally *tally, uint32_t a, const struct column_stats *y)
{
    const struct column_stats *source = &tally->columns[tally->first], *target = source + 1;
    const struct column_stats *x = &tally->columns[a], *odd = x == target ? source : target;
    double shared = y->shared[a], rows = tally->rows, taken = target->shared[tally->first];
    /* In a batch, a low number may be a vertex by chance, but not beside what could be none. */
    if (!odd->known && 2 * fmin(x->known, y->known) > fmin(rows, FEW_ROWS) &&
        (y->highest / ENOUGH_SHARED > ids_count(tally->kind->known) ||
         (odd->highest > UNIX_TIME && !ids_longest_name(tally->kind->known))))
        return true;

    /* The source may be a key; and more surely so if it has row numbers or Unix times. */
    bool is_key = x != source && source->distinct == rows;
    bool is_serial = (x != source && source->is_time) || (is_key && source->highest == rows - 1);
    bool is_text = x->texts * 2 > rows, are_small = x->is_small || y->is_small;
    double fewer = fmin(x->distinct, y->distinct), more = fmax(x->distinct, y->distinct);
    bool are_alike = 4 * fewer >= more && fabs(x->smalls - y->smalls) < 3 + rows / 4 &&
                     (is_text || fabs(x->bytes - y->bytes) < rows);
    bool is_sorted = x->runs == x->distinct && x->distinct <= y->distinct; /* So it starts low. */
    /* The column left out may be a relation, a weight or a layer: it varies less than ends do. */
    bool is_dull = more < rows && odd->distinct < fewer, is_weight = target->is_small && !are_small;
    bool is_relation = odd->texts ? odd->distinct < (1 + are_alike) * more || (are_alike && is_text)
                                  : is_weight || 2 * odd->distinct <= y->distinct;
    bool is_between = x == source ? is_relation : odd->distinct < more && !taken && !y->is_time;
    /* Ratings and scores meet ids by chance, and then within a row too. */
    bool is_shared = 2 * shared > more ? is_key || is_dull : is_dull && shared > odd->distinct;
    bool has_subject = source->texts > x->texts && !is_key && 2 * source->distinct > fewer;
    bool is_chance = y->equal[a] ? are_small || has_subject : are_small && !is_serial && !is_shared;
    double enough = are_small ? 0 : fmin(ENOUGH_SHARED, fewer / ENOUGH_SHARED);
    if (is_chance || shared < fmax(enough, is_text || is_serial ? 1 : 2) ||
        !(are_alike || is_sorted) || !(x == target || is_between || is_key || is_serial) ||
        (source->known + target->known >= fmax(1, x->known + y->known) && !is_serial))
        return false;
    /* Keys, layers and small weights are among the ids of any graph that counts from 0. But edges
     * seldom repeat or are loops, as the pairs of unrelated columns would. */
    double loops = y->equal[a] ? 0 : rows * shared / fewer / more + target->equal[tally->first];
    double scale = is_weight || source->distinct * target->distinct < rows || loops >= SURE_RATIO
                       ? fmax(source->distinct, target->distinct) / more
                       : fmin(source->distinct, target->distinct) / fewer;
    bool same_range = is_sorted || 2 * fmin(x->highest, y->highest) >= fmax(x->highest, y->highest);
    return (is_key && (shared > taken || (target->distinct < rows && same_range))) ||
           fmax(SURE_RATIO - loops / 2, 2) * taken < shared * scale;
}

/* Whether more rows could change the verdict, as they cannot for ratings or Unix times. */
static bool is_open(const struct tally *tally)
{
    const struct column_stats *source = &tally->columns[tally->first], *target = source + 1;
    for (const struct column_stats *other = source + 2; other < tally->columns + tally->width;
         other++)
        if (!other->is_small && !other->is_measure &&
            (other->texts || other->bytes / 10 < tally->rows || target->bytes / 9 >= tally->rows))
            return target->shared[tally->first] < ENOUGH_SHARED / 2 ||
                   source->distinct == tally->rows;
    return false;
}

bool check_ends(struct head *head, const struct layout *layout, struct error *err)
{
    struct tally tally;
    size_t bytes = 0;
    uint32_t first = layout->columns[0], source = 0, target = 0;
    if (layout->open_width <= (uint64_t)first + 2)
        return true;
    do {
        if (!head_fill_to(head, 3 * bytes, err) || !tally_rows(&tally, head, layout, err))
            return false;
        bytes = (size_t)(head->lines.end - head->lines.at) + 1;
    } while (bytes < ENOUGH_BYTES && !head->complete && is_open(&tally));
    if (tally.is_ragged && !layout->has_header && tally.columns[first + 2].texts &&
        !tally.kind->options->skips_bad_rows)
        return true;
    bool has_measure = tally.columns[first].is_measure || tally.columns[first + 1].is_measure;
    double best = 0;
    for (uint32_t b = first + 2; b < tally.width; b++) {
        for (uint32_t a = first; a < b; a++) {
            const struct column_stats *x = &tally.columns[a], *y = &tally.columns[b];
            double common = y->shared[a] + fmin(x->known, y->known) + (!x->texts == !y->texts) + 1;
            double flaws = y->equal[a] + (a == first && x->distinct == tally.rows ? tally.rows : 1);
            double rating = common * common / (1 + x->distinct + y->distinct) / flaws;
            if (rating > best && !(layout->attributes & (1U << a | 1U << b)) && !x->is_measure &&
                !y->is_measure && y->equal[a] <= 1 + tally.rows / 20 &&
                (has_measure || is_better_pair(&tally, a, y)))
                best = rating, source = a, target = b;
        }
    }
    const char *header = layout->has_header ? "" : " (and header=true if the first row is names)";
    return !target ||
           error_on_line(
               err, head->lines.number,
               "columns %u and %u, counted from 0, look more like the ends of edges; give "
               "columns=%u,%u%s, or columns=%u,%u if those are meant",
               source, target, source, target, header, first, first + 1);
}
