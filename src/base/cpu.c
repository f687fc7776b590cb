#include "base/cpu.h"

#include <stdlib.h>

const char *instruction_set_name(enum instruction_set set)
{
    static const char *const names[SET_COUNT] = {"portable", "neon", "avx2", "avx512"};
    return names[set];
}

static bool cpu_has(enum instruction_set set)
{
#if defined(__x86_64__)
    bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
    if (set == SET_AVX2)
        return avx2;
    if (set == SET_AVX512)
        return avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
#elif defined(__aarch64__)
    if (set == SET_NEON)
        return true;
#endif
    return set == SET_PORTABLE;
}

bool cpu_choose(enum instruction_set *set, struct error *error)
{
    const char *wanted = getenv("KEYWAY_SIMD");
    for (*set = SET_COUNT; (*set)-- > 0;) {
        if (cpu_has(*set) && (!wanted || !*wanted || strcmp(wanted, instruction_set_name(*set)) == 0))
            return true;
    }
    fail_usage(error, "KEYWAY_SIMD names %s, which this CPU does not have", quoted(text_of(wanted)).text);
    return error_hint(error, "unset it, or name one of portable, neon, avx2 and avx512");
}
