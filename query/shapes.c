#include "query/shapes.h"

#include "query/mask.h"

#include <string.h>
#include <strings.h>

static bool clique_joins(int low, int high, int size)
{
    (void)size;
    return low != high;
}

static bool path_joins(int low, int high, int size)
{
    (void)size;
    return high == low + 1;
}

static bool cycle_joins(int low, int high, int size)
{
    return high == low + 1 || high - low == size - 1;
}

static bool star_joins(int low, int high, int size)
{
    (void)high, (void)size;
    return low == 0;
}

static bool book_joins(int low, int high, int size)
{
    (void)high, (void)size;
    return low <= 1;
}

static bool wheel_joins(int low, int high, int size)
{
    return low == 0 || cycle_joins(low, high, size - 1);
}

static const struct shape shapes[] = {
    {"clique", 1, .joins = clique_joins},
    {"path", 1, .joins = path_joins},
    {"cycle", 3, .joins = cycle_joins},
    {"star", 1, .joins = star_joins},
    {"book", 3, .joins = book_joins},
    {"wheel", 4, .joins = wheel_joins},
    {"vertex", 1, .edges = ""},
    {"edge", 2, .edges = "ab"},
    {"wedge", 3, .edges = "ab bc"},
    {"triangle", 3, .edges = "ab bc ca"},
    {"claw", 4, .edges = "ab ac ad"},
    {"square", 4, .edges = "ab bc cd da"},
    {"paw", 4, .edges = "ab bc ca ad"},
    {"diamond", 4, .edges = "ab bc cd da ac"},
    {"fork", 5, .edges = "ab ac ad de"},
    {"chair", 5, .edges = "ab ac ad de"},
    {"pentagon", 5, .edges = "ab bc cd de ea"},
    {"cricket", 5, .edges = "ab bc ca ad ae"},
    {"bull", 5, .edges = "ab bc ca ad be"},
    {"tadpole", 5, .edges = "ab bc ca ad de"},
    {"banner", 5, .edges = "ab bc cd da ae"},
    {"bowtie", 5, .edges = "ab bc ca ad de ea"},
    {"house", 5, .edges = "ab bc cd da ae be"},
    {"dart", 5, .edges = "ab bc cd da ac ae"},
    {"kite", 5, .edges = "ab bc cd da ac be"},
    {"gem", 5, .edges = "ab ac ad ae bc cd de"},
};

const struct shape *shape_find(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (strlen(shapes[i].name) == length && strncasecmp(shapes[i].name, name, length) == 0)
            return &shapes[i];
    return NULL;
}

static void join(uint64_t *joined, int one, int other)
{
    joined[one] |= mask_of(other);
    joined[other] |= mask_of(one);
}

void shape_draw(const struct shape *shape, int vertices, uint64_t *joined)
{
    memset(joined, 0, vertices * sizeof *joined);
    if (!shape->joins) {
        for (const char *pair = shape->edges; *pair; pair += pair[2] ? 3 : 2)
            join(joined, pair[0] - 'a', pair[1] - 'a');
        return;
    }
    for (int high = 1; high < vertices; high++)
        for (int low = 0; low < high; low++)
            if (shape->joins(low, high, vertices))
                join(joined, low, high);
}
