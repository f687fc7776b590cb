#include "io/codec.h"

static const struct codec *const codecs[] = {
    [COMPRESSION_GZIP] = &gzip_codec, [COMPRESSION_ZSTD] = &zstd_codec};

const struct codec *codec_of_path(const char *path)
{
    return codecs[path_compression(path)];
}

bool codec_check_start(const struct codec *named, struct text start, struct error *error)
{
    const struct codec *found = NULL;
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i] && codecs[i]->recognises(start))
            found = codecs[i];
    if (found == named)
        return true;
    if (found) {
        fail(error, "this is %s data, but its name does not end in .%s", found->name, found->extension);
        return error_hint(error, "rename it, or pipe it through `%s -dc`", found->name);
    }
    if (start.length < CODEC_MAGIC_SIZE)
        return codec_fail_cut(named, start.length, error);
    fail(error, "this is not %s data, though its name ends in .%s", named->name, named->extension);
    return error_hint(error, "if it is not compressed, take .%s off its name", named->extension);
}

bool codec_fail_cut(const struct codec *codec, uint64_t offset, struct error *error)
{
    fail(error, "the %s data is cut short at byte %s", codec->name, counted(offset).text);
    return error_hint(error, "check that the file was written and copied to its end");
}

bool codec_fail_corrupt(const struct codec *codec, uint64_t offset, const char *cause, struct error *error)
{
    fail(error, "the %s data is corrupt near byte %s: %s", codec->name, counted(offset).text, cause);
    return error_hint(error, "get a new copy of the file");
}
