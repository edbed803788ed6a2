/* Each file in targets/ is one program. It defines the first function, and aborts on a finding. */
#pragma once

#include "runtime/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Text for people: not empty, valid UTF-8, and safe on one line of a log or a terminal. */
void require_sentence(const char *text);
/* `err` must have been zeroed before the call that failed. */
void require_explained(const struct error *err);

#define COUNT(array) (sizeof(array) / sizeof *(array))
