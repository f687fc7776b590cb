/* The compressed formats. In both, pieces compressed apart make one valid file when joined. */
#pragma once

#include "base/memory.h"
#include "io/path.h"
#include "io/transform.h"

/* Enough of a file's start to recognise any codec. */
enum { CODEC_MAGIC_SIZE = 4 };

/* One thread at a time. */
struct compressor {
    /* Appends `bytes`, under 2 GiB of them, as a member or frame of their own, with a checksum. */
    bool (*append)(struct compressor *compressor, struct text bytes, struct buffer *buffer,
                   struct error *error);
    void (*close)(struct compressor *compressor);
};

struct codec {
    const char *name;
    const char *extension;
    bool (*recognises)(struct text start);
    struct transform *(*open_decompressor)(struct error *error);
    struct compressor *(*open_compressor)(struct error *error);
};

extern const struct codec gzip_codec, zstd_codec;

/* NULL for a plain file. */
const struct codec *codec_of_path(const char *path);

/* Fails unless the file starts as `named`, the codec of its path, says. */
bool codec_check_start(const struct codec *named, struct text start, struct error *error);

/* The offset is as far as the file had been read when the fault showed. */
bool codec_fail_cut(const struct codec *codec, uint64_t offset, struct error *error);
bool codec_fail_corrupt(const struct codec *codec, uint64_t offset, const char *cause, struct error *error);
