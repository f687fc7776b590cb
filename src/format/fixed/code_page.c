#include "format/fixed/code_page.h"

#include <pthread.h>
#include <utf8proc.h>

struct shared_converters {
    pthread_mutex_t lock;
    struct converter *decoder, *encoder;
    struct buffer converted;
};

/* The first character's code point and length, or false if it is invalid or beyond the table. */
static bool read_character(struct text text, size_t *code, size_t *length)
{
    utf8proc_int32_t found;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.length, &found);
    *code = (size_t)found;
    *length = (size_t)size;
    return size > 0 && found < CODE_PAGE_TABLE;
}

static bool has_character(const struct code_page *page, size_t code, struct text character)
{
    const struct code_spelling *spelling = &page->spellings[page->bytes[code]];
    return text_equal((struct text){spelling->bytes, spelling->length}, character);
}

static bool convert(struct shared_converters *shared, struct converter *converter, struct text text,
                    struct error *error)
{
    shared->converted.length = 0;
    return converter_append(converter, text, &shared->converted, error);
}

static void fill_tables(struct code_page *page)
{
    struct shared_converters *shared = page->converters;
    struct error not_a_character;
    /* Of two bytes for one character, the lower is written. */
    for (int byte = UINT8_MAX; byte >= 0; byte--) {
        size_t code, length;
        if (!convert(shared, shared->decoder, (struct text){&(char){(char)byte}, 1}, &not_a_character) ||
            !read_character(buffer_text(&shared->converted), &code, &length) ||
            length != shared->converted.length)
            continue;
        memcpy(page->spellings[byte].bytes, shared->converted.data, length);
        page->spellings[byte].length = (uint8_t)length;
        page->bytes[code] = (uint8_t)byte;
    }
    page->blank = (char)page->bytes[' '];
    page->has_ascii = true;
    for (size_t code = ' '; code <= '~'; code++) {
        page->has_ascii &= has_character(page, code, (struct text){&(char){(char)code}, 1});
        for (size_t next = ' '; next <= '~'; next++)
            page->ascii_pairs[next << 8 | code] = (uint16_t)(page->bytes[next] << 8 | page->bytes[code]);
    }
}

static bool prepare(struct code_page *page, const struct encoding *encoding, struct error *error)
{
    struct shared_converters *shared = page->converters = memory_allocate(1, sizeof *shared, error);
    if (!shared)
        return false;
    shared->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!(shared->decoder = converter_open(encoding, CONVERT_TO_UTF8, error)) ||
        !(shared->encoder = converter_open(encoding, CONVERT_FROM_UTF8, error)) ||
        !buffer_reserve(&shared->converted, (size_t)2 * FLOW_LEAST_ROOM, error))
        return false;
    fill_tables(page);
    page->ebcdic = page->spellings[0xF0].bytes[0] == '0';
    if (has_character(page, ' ', TEXT(" ")))
        return true;
    fail_usage(error, "%s %s has no blank of one byte to pad the fields of records with", encoding->option,
               encoding->name);
    return error_hint(error, "read the file as lines, where positions count characters");
}

struct code_page *code_page_open(const struct encoding *encoding, struct error *error)
{
    struct code_page *page = memory_allocate(1, sizeof *page, error);
    if (page && prepare(page, encoding, error))
        return page;
    code_page_close(page);
    return NULL;
}

void code_page_close(struct code_page *page)
{
    if (page && page->converters) {
        converter_close(page->converters->decoder);
        converter_close(page->converters->encoder);
        buffer_release(&page->converters->converted);
        memory_free(page->converters);
    }
    memory_free(page);
}

/* Sets `length` to that of the result, and writes it only as far as there is `room`. */
static bool convert_shared(struct shared_converters *shared, struct converter *converter, struct text text,
                           char *into, size_t room, size_t *length, struct error *error)
{
    pthread_mutex_lock(&shared->lock);
    bool ok = convert(shared, converter, text, error);
    *length = shared->converted.length;
    if (ok && room)
        memcpy(into, shared->converted.data, MIN(*length, room));
    pthread_mutex_unlock(&shared->lock);
    return ok;
}

static char *decode_slowly(const struct code_page *page, struct text text, char *into, struct error *error)
{
    size_t room = CODE_PAGE_GROWTH * text.length, length;
    if (!convert_shared(page->converters, page->converters->decoder, text, into, room, &length, error))
        return NULL;
    if (length <= room)
        return into + length;
    fail(error, "the text takes more than %d bytes of UTF-8 for each of its own", CODE_PAGE_GROWTH);
    return NULL;
}

char *code_page_decode(const struct code_page *page, struct text text, char *into, struct error *error)
{
    char *at = into;
    for (size_t i = 0; i < text.length; i++) {
        const struct code_spelling *spelling = &page->spellings[(uint8_t)text.data[i]];
        size_t length = spelling->length;
        if (UNLIKELY(!length))
            return decode_slowly(page, text, into, error);
        memcpy(at, spelling, sizeof *spelling);
        at += length;
    }
    return at;
}

bool code_page_encode(const struct code_page *page, struct text text, char *into, size_t room, size_t *length,
                      struct error *error)
{
    size_t count = 0;
    for (size_t done = 0, code, size; done < text.length; done += size, count++) {
        code = (uint8_t)text.data[done];
        size = 1;
        bool is_known = page->has_ascii && code >= ' ' && code <= '~';
        if (!is_known && !(read_character(text_after(text, done), &code, &size) &&
                           has_character(page, code, (struct text){text.data + done, size})))
            return convert_shared(page->converters, page->converters->encoder, text, into, room, length,
                                  error);
        if (count < room)
            into[count] = (char)page->bytes[code];
    }
    *length = count;
    return true;
}
