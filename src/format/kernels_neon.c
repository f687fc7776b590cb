#include "base/simd_neon.h"

#include "format/kernels_body.h"

const struct kernels kernels_neon = KERNELS;
