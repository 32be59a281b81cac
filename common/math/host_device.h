#pragma once

// Marks code that the GPU runs too. It may also call whatever is constexpr, which includes the readers of
// std::vector.
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif
