#include "base/simd_avx2.h"

#include "format/kernels_body.h"

const struct kernels kernels_avx2 = KERNELS;
