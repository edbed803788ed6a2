/* A range of device addresses, and the memory behind parts of it. Sizes and addresses are
 * multiples of MAPPING_GRANULE. The caller's thread must have the device current. */
#pragma once

#include "runtime/error.h"

enum { MAPPING_GRANULE = 2 << 20 };

bool mapping_reserve(uint64_t bytes, uint64_t *address, struct error *err);
void mapping_release(uint64_t address, uint64_t bytes);

/* Fails with ERR_OUT_OF_MEMORY if another process has taken the card's memory, and otherwise with
 * ERR_BUSY, even where the cause is a device fault. */
bool mapping_map(uint64_t address, uint64_t bytes, struct error *err);
/* Takes exactly a range that mapping_map() was given. */
void mapping_unmap(uint64_t address, uint64_t bytes);
