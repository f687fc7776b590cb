#include "format/signature.h"

bool signature_has_utf16_mark(struct text start)
{
    return text_starts_with(start, TEXT("\xFF\xFE")) || text_starts_with(start, TEXT("\xFE\xFF"));
}

bool signature_is_utf16(struct text start)
{
    const char *bytes = start.data;
    return signature_has_utf16_mark(start) ||
           (start.length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3]);
}

static bool looks_like_tar(struct text start)
{
    enum { MAGIC_PLACE = 256 };
    return start.length > MAGIC_PLACE && text_starts_with(text_after(start, MAGIC_PLACE), TEXT("\0ustar"));
}

bool signature_check_text(const struct stream *stream, struct text start, struct error *error)
{
    static const struct {
        const char *magic, *what, *hint;
    } known[] = {
        {"PK\x03\x04", "a zip archive or a workbook",
         "unpack it; or if it is a workbook, give it the extension .xlsx"},
        {"\xD0\xCF\x11\xE0", "an old .xls or an encrypted workbook",
         "save it as .xlsx without a password, or as CSV"},
        {"PAR1\x15", "a Parquet file",
         "keyway.enrich reads it in Python, with pyarrow, by the extension .parquet"},
        {"SQLite format 3", "an SQLite database", "read a table of it with --db sqlite:PATH --table NAME"},
        {"BZh91AY", "compressed with bzip2", "decompress it into a pipe; .gz and .zst are read directly"},
        {"\xFD"
         "7zXZ",
         "compressed with xz", "decompress it into a pipe; .gz and .zst are read directly"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_starts_with(start, text_of(known[i].magic))) {
            fail(error, "%s is %s, not text", stream->name, known[i].what);
            return error_hint(error, "%s", known[i].hint);
        }
    }
    if (looks_like_tar(start)) {
        fail(error, "%s is a tar archive, not text", stream->name);
        return error_hint(error, "unpack it, or send one of its files into a pipe with tar -xOf");
    }
    if (!signature_is_utf16(start))
        return true;
    fail(error, "the text is not UTF-8, and looks like UTF-16");
    error_hint(error, "give %sencoding UTF-16", stream_option_prefix(stream));
    return stream_place(stream, 1, NULL, error);
}
