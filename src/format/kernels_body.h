/* Every kernel, in terms of whichever base/simd_SET.h was included before this. */
#pragma once

#include "format/delimited/scan_body.h"
#include "format/json/scan_body.h"
#include "format/kernels.h"
#include "format/text_body.h"

#define KERNELS \
    { \
        count_lines, find_invalid_utf8, find_separators, find_string_stops, find_objects_end, \
            find_copy_stops \
    }
