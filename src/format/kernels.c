#include "format/kernels.h"

const struct kernels *kernels_choose(struct error *error)
{
    static const struct kernels *const compiled[SET_COUNT] = {
        [SET_PORTABLE] = &kernels_portable,
#if defined(__x86_64__)
        [SET_AVX2] = &kernels_avx2,
        [SET_AVX512] = &kernels_avx512,
#elif defined(__aarch64__)
        [SET_NEON] = &kernels_neon,
#endif
    };
    enum instruction_set set;
    return cpu_choose(&set, error) ? compiled[set] : NULL;
}
