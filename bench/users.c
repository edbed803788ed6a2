/* Writes a CSV of random edges between names such as user_1a2b3c4d.
 *
 *     users ROWS NAMES
 *
 * Every name is used, so there may be at most two for each row. */
#include "bench/parallel_text.h"
#include "graph/generator.h"

#include <string.h>

enum { ROWS_PER_BLOCK = 1 << 14, ID_BYTES = sizeof "user_1a2b3c4d" };

/* Multiplying by an odd number permutes the 32-bit integers, so no two names are alike. */
static void write_id(char *out, uint64_t name, char after)
{
    uint32_t digits = (uint32_t)name * 0x9e3779b1U;
    out = mempcpy(out, "user_", strlen("user_"));
    for (int shift = 28; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[digits >> shift & 15];
    *out = after;
}

static void put_row(FILE *out, const void *context, uint64_t row)
{
    uint64_t names = *(const uint64_t *)context;
    char ids[2][ID_BYTES];
    for (uint64_t i = 2 * row; i < 2 * row + 2; i++) {
        uint64_t name = i < names ? i : (uint64_t)(generator_uniform(i) * (double)names);
        write_id(ids[i % 2], name, i % 2 ? '\n' : ',');
    }
    fwrite(ids, 1, sizeof ids, out);
}

int main(int argc, char **argv)
{
    uint64_t rows = argc == 3 ? strtoull(argv[1], NULL, 10) : 0;
    uint64_t names = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
    if (names == 0 || names > 2 * rows || names > UINT32_MAX) {
        fputs("usage: users ROWS NAMES\n", stderr);
        return EXIT_FAILURE;
    }
    puts("source,target");
    return parallel_text_write((struct parallel_text){rows, ROWS_PER_BLOCK, put_row, &names});
}
