#include "base/simd_avx512.h"

#include "format/kernels_body.h"

const struct kernels kernels_avx512 = KERNELS;
