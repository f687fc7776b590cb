#include "base/hash.h"

#include <sys/auxv.h>

uint64_t hash_seed(void)
{
    /* The kernel hands every process 16 random bytes. */
    return XXH3_64bits((const void *)getauxval(AT_RANDOM), 16); // NOLINT(performance-no-int-to-ptr)
}
