#include "tests/fuzz/fuzz.h"

#include "runtime/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void require_sentence(const char *text)
{
    REQUIRE(*text && utf8_valid(text, strlen(text)));
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        REQUIRE(*at >= ' ' && *at != 0x7f && !(*at == 0xc2 && at[1] < 0xa0));
}

void require_explained(const struct error *err)
{
    REQUIRE(err->kind != ERR_NONE);
    require_sentence(err->message);
    /* The advice comes last, so a message that fills its buffer has lost it. */
    REQUIRE(strlen(err->message) < sizeof err->message - 1);
}
