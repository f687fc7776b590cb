/* What the JSON reader's parts and the writer share. */
#pragma once

#include "format/format.h"
#include "format/json/shapes.h"

/* How a file holds its objects. Its first bytes decide, whatever its name says. */
enum framing {
    FRAMING_LINES,
    FRAMING_ARRAY,
    FRAMING_SEQUENCE, /* one after another, on any lines */
};

/*
 * A record's `length` reaches to where members are added, in front of the closing brace. In FRAMING_LINES it
 * is a whole line, and its `ending` is the length of the line end. Otherwise it is the object alone, and a
 * chunk ends where an object does.
 */
struct json_reader {
    struct reader reader;
    enum framing framing;
    bool marked;           /* starts with UTF-8's byte order mark */
    bool crlf;             /* its first line ends so */
    size_t column;         /* the characters that the next chunk's line has before it */
    struct buffer closing; /* what follows an array's last object, once that has been read */
    struct arena arena;
    struct watch watch;
    const struct key **sources; /* each column's watched key; NULL for one that no option names */
    struct survey *survey;      /* while a named column has yet to be seen in a pipe */
};

/* A batch's layout. The spans are in its `fields`. */
struct json_chunk {
    bool first;
    size_t column;
    struct shapes shapes;
};

/* framing.c */

/* Opens the file, or opens it afresh, and finds its framing. */
bool json_start(struct json_reader *self, const char *path, const struct reader_request *request,
                struct error *error);
/* As a chunker_split does. `first` is whether the bytes start the file. */
size_t json_split(const struct json_reader *self, struct text bytes, bool first);
/* The characters on the line that `bytes` end in, when `column` stood before them on their first. */
size_t json_column_after(size_t column, struct text bytes);

/* parser.c */

/* Finds the records of a batch whose layout has its `first` and `column`. */
bool json_parse(struct batch *batch, const struct watch *watch);
/* A column's value as a record of a parsed batch spells it. Its length is 0 if there is none. */
bool json_find_column(struct batch *batch, size_t record, size_t column, struct text *value);
bool json_locate(struct batch *batch, size_t column, struct cell *cells);

/* columns.c */

/* Sets the schema, the watch and the sources, and leaves the file at its start. */
bool json_choose_columns(struct json_reader *self, const char *path, const struct reader_request *request,
                         struct error *error);

/* writer.c and render.c */

struct json_writer {
    struct writer writer;
    const struct json_reader *source; /* NULL unless records keep their bytes */
    enum framing framing;
    struct text line_end;
    struct arena arena;
    struct text *names, *labels; /* for each column: `a`, and `,"a":` */
    bool has_elements;           /* an array's first has been delivered */
};

bool json_prepare_writer(struct writer *writer, struct error *error);
bool json_render(struct writer *writer, struct batch *batch, struct buffer *out);
extern const struct writer_operations json_writer_operations;
