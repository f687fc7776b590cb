/* What the writers of all formats share. */
#include "format/format.h"
#include "io/path.h"

/* A file's name must not promise a format that it does not have. */
static bool check_extension(const struct writer *request, const char *path, const char *option,
                            struct error *error)
{
    static const char *const unwritten[] = {"parquet", "avro", "orc",  "arrow", "feather", "xls", "xlsb",
                                            "ods",     "zip",  "bz2",  "xz",    "7z",      "lz4", "sqlite",
                                            "tar",     "tgz",  "gzip", "zstd",  "xlsm"};
    if (request->fate != FATE_MAIN && request->format != FORMAT_XLSX && path_has_extension(path, "xlsx")) {
        fail_usage(error, "%s takes records as they were read, so %s would not be a workbook", option,
                   quoted(text_of(path)).text);
        return error_hint(error, "give it the input's extension");
    }
    for (size_t i = 0; i < COUNT_OF(unwritten); i++) {
        if (path_has_extension(path, unwritten[i])) {
            fail_usage(error, "%s %s: keyway does not write .%s files", option, quoted(text_of(path)).text,
                       unwritten[i]);
            if (request->fate == FATE_MAIN && path_has_extension(path, "parquet"))
                return error_hint(error, "keyway.enrich writes them in Python, with pyarrow");
            return error_hint(
                error, "it writes .csv, .tsv, .jsonl, .json and .xlsx, and compresses to .gz and .zst");
        }
    }
    return true;
}

struct output *writer_open_output(const struct writer *request, struct outputs *outputs, const char *path,
                                  const char *option, struct error *error)
{
    bool stays = request->source && format_stays(request->source->format, request->format);
    struct output_request wanted = {path, option, stays ? &request->source->encoding : NULL,
                                    .is_aside = request->fate == FATE_BAD};
    return check_extension(request, path, option, error) ? outputs_open(outputs, &wanted, error) : NULL;
}

struct writer *writer_open(const struct writer *request, struct outputs *outputs, const char *path,
                           const char *option, struct error *error)
{
    const struct format *format = format_of(request->format);
    struct output *output = writer_open_output(request, outputs, path, option, error);
    struct writer *writer = output ? memory_allocate(1, format->writer_size, error) : NULL;
    if (!writer)
        return NULL;
    *writer = *request;
    writer->operations = format->writer_operations;
    writer->output = output;
    if (format->prepare(writer, error))
        return writer;
    writer_close(writer);
    return NULL;
}

void writer_close(struct writer *writer)
{
    if (writer)
        writer->operations->close(writer);
}
