/* Stands for the whole of gpu/ in a build made without nvcc. */
#include "gpu/gpu.h"

struct engine *gpu_engine_open(uint64_t budget, const char *tuning, struct error *err)
{
    (void)budget;
    (void)tuning;
    error_set(err, ERR_NOT_FOUND,
              "this gqd was built without CUDA and cannot use a GPU; rebuild it with nvcc on PATH");
    return NULL;
}
