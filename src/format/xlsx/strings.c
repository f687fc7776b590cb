#include "format/xlsx/strings.h"

#include "base/thread.h"
#include "format/xlsx/pieces.h"

#include <utf8proc.h>

enum { BYTES_PER_THREAD = 1 << 20 };

/* The strings of one piece. */
struct string_block {
    struct string_block *next;
    struct buffer bytes;
    struct buffer ends; /* a uint32_t for each string */
};

struct loading {
    pthread_mutex_t lock; /* for the rest */
    struct pieces pieces;
    struct string_block **tail;
    bool failed;
};

struct filling {
    struct string_block *block;
    size_t start; /* of the string that is being gathered */
    struct error *error;
};

int string_escaped_unit(struct text text)
{
    return scan_text(&text, TEXT("_x")) && text.length >= 4 ? hex_unit(text.data) : -1;
}

static int whole_escape(struct text text)
{
    return text.length >= ESCAPE_LENGTH && text.data[ESCAPE_LENGTH - 1] == '_' ? string_escaped_unit(text)
                                                                               : -1;
}

/* Half a surrogate pair is no character, and stays as it is spelt. */
static int scan_escape(struct text *rest)
{
    int unit = whole_escape(*rest);
    if (unit < 0 || (unit & 0xFC00) == 0xDC00)
        return -1;
    struct text after = text_after(*rest, ESCAPE_LENGTH);
    if ((unit & 0xFC00) == 0xD800) {
        int low = whole_escape(after);
        if ((low & 0xFC00) != 0xDC00)
            return -1;
        unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
        after = text_after(after, ESCAPE_LENGTH);
    }
    *rest = after;
    return unit;
}

size_t string_unescape(char *text, size_t length)
{
    char *out = text;
    for (struct text rest = {text, length}; rest.length;) {
        int character = rest.data[0] == '_' ? scan_escape(&rest) : -1;
        if (character >= 0) {
            out += utf8proc_encode_char(character, (utf8proc_uint8_t *)out);
        } else {
            *out++ = rest.data[0];
            rest = text_after(rest, 1);
        }
    }
    return (size_t)(out - text);
}

void string_gather(struct xml *xml, struct text name, struct buffer *text)
{
    if (text_equal(name, TEXT("t")))
        xml->capture = text;
    else
        xml->skip = !text_equal(name, TEXT("r")) && !text_equal(name, TEXT("is"));
}

static bool end_string(struct filling *filling)
{
    uint32_t end = (uint32_t)(filling->start = filling->block->bytes.length);
    return buffer_append(&filling->block->ends, &end, sizeof end, filling->error);
}

static bool take_usual_strings(void *context, struct text *rest)
{
    struct filling *filling = context;
    for (struct text ahead = *rest, string;
         scan_text(&ahead, TEXT("<si>")) && scan_string(&ahead, &string) && scan_text(&ahead, TEXT("</si>"));
         *rest = ahead) {
        if (!buffer_append_text(&filling->block->bytes, string, filling->error) || !end_string(filling))
            return false;
    }
    return true;
}

static bool on_start(struct xml *xml, struct text name)
{
    if (xml->depth == 2)
        xml->skip = !text_equal(name, TEXT("si"));
    else if (xml->depth > 2)
        string_gather(xml, name, &((struct filling *)xml->context)->block->bytes);
    return true;
}

static bool on_end(struct xml *xml, struct text name)
{
    (void)name;
    struct filling *filling = xml->context;
    struct buffer *bytes = &filling->block->bytes;
    if (xml->depth != 2)
        return true;
    bytes->length =
        filling->start + string_unescape(bytes->data + filling->start, bytes->length - filling->start);
    return end_string(filling);
}

/* Gives a block in its place in the list, with its piece; or NULL when there is nothing more to do. */
static bool claim_block(struct loading *loading, struct buffer *piece, struct string_block **block,
                        struct error *error)
{
    bool ok = true;
    *block = NULL;
    pthread_mutex_lock(&loading->lock);
    if (!loading->failed && !loading->pieces.finished) {
        ok = pieces_next(&loading->pieces, piece, error) &&
             (*block = memory_allocate(1, sizeof **block, error));
        loading->failed = !ok;
    }
    if (*block) {
        *loading->tail = *block;
        loading->tail = &(*block)->next;
    }
    pthread_mutex_unlock(&loading->lock);
    return ok;
}

static bool load_blocks(void *context, unsigned worker, size_t index, struct error *error)
{
    (void)worker, (void)index;
    struct loading *loading = context;
    struct buffer piece = {0};
    struct string_block *block;
    bool ok = true;
    while (ok && (ok = claim_block(loading, &piece, &block, error)) && block) {
        struct filling filling = {block, 0, error};
        struct xml xml = {loading->pieces.expat, on_start, on_end, &filling, .error = error};
        ok = buffer_reserve(&block->bytes, 0, error) &&
             (piece_parse(&loading->pieces, buffer_text(&piece), take_usual_strings, &xml) ||
              part_place(loading->pieces.part, error));
    }
    buffer_release(&piece);
    return ok;
}

static bool list_texts(struct strings *strings, struct error *error)
{
    size_t count = 0;
    for (struct string_block *block = strings->blocks; block; block = block->next)
        count += BUFFER_COUNT(&block->ends, uint32_t);
    if (!(strings->texts = memory_allocate(count, sizeof *strings->texts, error)))
        return false;
    for (struct string_block *block = strings->blocks; block; block = block->next) {
        const uint32_t *ends = BUFFER_ITEMS(&block->ends, uint32_t);
        for (size_t i = 0, start = 0; i < BUFFER_COUNT(&block->ends, uint32_t); start = ends[i++])
            strings->texts[strings->count++] = (struct text){block->bytes.data + start, ends[i] - start};
        buffer_release(&block->ends);
    }
    return true;
}

bool strings_load(struct strings *strings, struct archive *archive, const struct expat *expat,
                  const char *path, unsigned threads, struct error *error)
{
    struct part *part = part_open(archive, path, error);
    if (!part)
        return false;
    struct loading loading = {
        PTHREAD_MUTEX_INITIALIZER, {expat, part, "sst", "si", .numbered = false}, &strings->blocks, false};
    threads = (unsigned)MIN(threads, part_size(part) / BYTES_PER_THREAD + 1);
    bool ok = pieces_start(&loading.pieces, error) &&
              parallel_for(threads, threads, load_blocks, &loading, error) && list_texts(strings, error);
    pieces_release(&loading.pieces);
    return ok;
}

void strings_release(struct strings *strings)
{
    for (struct string_block *block = strings->blocks, *next; block; block = next) {
        next = block->next;
        buffer_release(&block->bytes);
        buffer_release(&block->ends);
        memory_free(block);
    }
    memory_free(strings->texts);
}
