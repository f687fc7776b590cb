#include "base/simd_portable.h"

#include "format/kernels_body.h"

const struct kernels kernels_portable = KERNELS;
