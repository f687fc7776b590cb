/* The loops that touch every byte, compiled once for each instruction set and chosen at run time. */
#pragma once

#include "base/cpu.h"

/* What one pass over delimited records found. The caller provides the arrays, with 64 entries to spare. */
struct separators {
    uint32_t *ends;   /* where each field ends: at a delimiter or a line end outside quotes */
    uint32_t *breaks; /* which of those ends are line ends */
    size_t break_count;
    bool doubled_quotes; /* set if a quoted field may hold one; never cleared */
};

struct dialect;

/* Each reads whole vectors, so its text must be padded. */
struct kernels {
    /* LF, CRLF and CR count one each. */
    size_t (*count_lines)(struct text text);
    /* Where the first invalid or cut UTF-8 sequence is found, or SIZE_MAX. */
    size_t (*find_invalid_utf8)(struct text text);
    /*
     * Scans from `start`, where a record starts, to `stop`, or to the first quote that neither opens a field
     * nor ends one. It reports only the records that end before that.
     */
    void (*find_separators)(const struct dialect *dialect, const char *data, size_t start, size_t stop,
                            struct separators *found);
    /*
     * Lists all that would end a JSON string: unescaped quotes, control characters, and escapes that stand
     * for no character. `start` is not inside an escape, and `stops` has 64 entries to spare.
     */
    size_t (*find_string_stops)(const char *data, size_t start, size_t stop, uint32_t *stops);
    /* Where the last whole JSON object that lies in no other ends, or 0. The text starts outside any. */
    size_t (*find_objects_end)(struct text text);
    /* Lists the tabs, LFs and backslashes of PostgreSQL's COPY. `stops` has 64 entries to spare. */
    size_t (*find_copy_stops)(const char *data, size_t start, size_t stop, uint32_t *stops);
};

extern const struct kernels kernels_portable, kernels_neon, kernels_avx2, kernels_avx512;

const struct kernels *kernels_choose(struct error *error);
