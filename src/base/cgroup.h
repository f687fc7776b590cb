/* What the process's control group and its ancestors allow. SIZE_MAX means no limit. */
#pragma once

#include <stddef.h>

size_t cgroup_memory(void);
size_t cgroup_cpus(void);
