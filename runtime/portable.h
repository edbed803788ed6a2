#pragma once

/* For a function in a header that both host code and kernels call. */
#ifdef __CUDACC__
#define PORTABLE_FUNCTION static inline __host__ __device__
#else
#define PORTABLE_FUNCTION static inline
#endif
