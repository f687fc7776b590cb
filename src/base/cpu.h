/* Which vector instructions to use. */
#pragma once

#include "base/error.h"

/* From the least to the most preferred. */
enum instruction_set { SET_PORTABLE, SET_NEON, SET_AVX2, SET_AVX512, SET_COUNT };

/* The best that this CPU has, or the one named by the variable KEYWAY_SIMD. */
bool cpu_choose(enum instruction_set *set, struct error *error);
const char *instruction_set_name(enum instruction_set set);
