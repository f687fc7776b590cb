/* Encodes and compresses one piece of an output at a time, knowing nothing of the others. */
#pragma once

#include "io/codec.h"
#include "io/encoding.h"

struct packer {
    struct text packed; /* valid until the next piece */
    uint64_t lines;     /* ended in an encoded piece, before the fault if there is one */
    struct error fault; /* a character that the encoding lacks; then nothing is packed */

    struct encoding encoding;
    struct converter *converter;
    struct compressor *compressor;
    struct buffer encoded;
    struct buffer compressed;
};

/* `codec` may be NULL. */
struct packer *packer_open(const struct encoding *encoding, const struct codec *codec, struct error *error);
void packer_close(struct packer *packer);

bool packer_pack(struct packer *packer, struct text bytes, struct error *error);
