#pragma once

// Compiles a function, with all that it calls, for AVX2 as well, and picks a version at run time. Both
// give the same bits, as neither fuses or reorders arithmetic.
#if defined(__clang__) || defined(__CUDACC__)
#define BAKEFARM_WIDE
#else
#define BAKEFARM_WIDE [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#endif
