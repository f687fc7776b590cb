/* What the top of the workbook format shares: head.c, reader.c and writer.c. */
#pragma once

#include "format/format.h"
#include "format/xlsx/rows.h"

struct xlsx_reader {
    struct reader reader;
    struct workbook workbook;
    const struct sheet *sheet;
    struct pieces pieces;
    struct text comment;
    struct area area;      /* of the records; its columns are those that are looked at */
    uint32_t first_column; /* the sheet's column that is the schema's first */
    bool ignores_strays;   /* values in `area` but beside the schema's columns */
    bool started;
    size_t skipped; /* rows before the header */
};

/* Settles the area and the columns. It reads some of the pieces. */
bool xlsx_read_head(struct xlsx_reader *self, const struct reader_request *request, struct error *error);

extern const struct writer_operations xlsx_writer_operations;

struct xlsx_writer {
    struct writer writer;
    bool has_header;
    size_t width;
    size_t typed_width; /* of the first columns, whose text is text at its source too */
    struct sheet_writer *sheet;
};

bool xlsx_prepare_writer(struct writer *writer, struct error *error);
