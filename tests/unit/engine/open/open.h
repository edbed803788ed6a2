/* The suites in tests/unit/engine are linked with one file of this folder, which picks the engine.
 */
#pragma once

#include "graph/model.h"

/* Fails the test if the engine cannot be opened. A `budget` of 0 means a default. */
struct engine *open_test_engine(int variant, uint64_t budget);

/* The next two never touch the device, so they may be called before Check forks. */

/* Variants are settings that steer small graphs into different code. */
int test_engine_variants(void);

/* True on the emulator, which cannot afford the large cases. */
bool test_engine_is_slow(void);
