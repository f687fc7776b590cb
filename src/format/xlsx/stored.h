/* A cell as a sheet stores it, and the text that it stands for. */
#pragma once

#include "batch/cell.h"
#include "format/xlsx/workbook.h"

enum storage {
    STORED_NUMBER,
    STORED_TEXT, /* an error such as #N/A too */
    STORED_BOOLEAN,
    STORED_DATE,    /* as ISO 8601 */
    STORED_FORMULA, /* that was never calculated */
};

/* Its text is padded. */
struct stored {
    const char *data;
    uint32_t length;
    uint16_t column;
    uint8_t storage;
    uint8_t style;
};

static inline struct text stored_text(const struct stored *stored)
{
    return (struct text){stored->data, stored->length};
}

/* The cell's text is the stored one, or is in the arena. A fault is reported without a place. */
bool stored_spell(const struct stored *stored, const struct workbook *workbook, struct arena *arena,
                  struct cell *cell, struct error *error);
