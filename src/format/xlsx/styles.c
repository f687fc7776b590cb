#include "format/xlsx/styles.h"

#include "value/scan.h"

enum { FORMAT_IDS = 1 << 16 };

struct loading {
    struct buffer *styles;
    uint8_t by_id[FORMAT_IDS];
};

/* ECMA-376 part 1, 18.8.30. From 27 to 36 and from 50 on they are East Asian and Thai. */
static const struct {
    uint8_t first, last, style;
} built_in[] = {
    {14, 17, STYLE_DATE},   {18, 21, STYLE_TIME}, {22, 22, STYLE_MOMENT},   {27, 31, STYLE_DATE},
    {32, 33, STYLE_TIME},   {34, 36, STYLE_DATE}, {45, 45, STYLE_TIME},     {46, 46, STYLE_DURATION},
    {47, 47, STYLE_TIME},   {50, 58, STYLE_DATE}, {71, 74, STYLE_DATE},     {75, 76, STYLE_TIME},
    {77, 77, STYLE_MOMENT}, {78, 78, STYLE_TIME}, {79, 79, STYLE_DURATION}, {80, 80, STYLE_TIME},
    {81, 81, STYLE_DATE},
};

/* The code's first section decides. It has a NUL after it. */
static unsigned style_of_code(struct text code)
{
    if (code.length > 1 && code.length <= MOST_PADDED_DIGITS && strspn(code.data, "0") == code.length)
        return STYLE_PADDED + (unsigned)code.length;

    bool has_date = false, has_time = false, has_m = false;
    for (size_t i = 0; i < code.length && code.data[i] != ';'; i++) {
        const char *at = code.data + i;
        if (*at == '"') {
            i += 1 + strcspn(at + 1, "\"");
        } else if (*at == '[') {
            size_t length = strcspn(at + 1, "]");
            if (length && strspn(at + 1, "hHmMsS") == length)
                return STYLE_DURATION;
            i += 1 + length;
        } else if (strchr("\\_*", *at)) {
            i++;
        } else if (*at == '#' || (*at == '0' && !has_date && !has_time && !has_m)) {
            return STYLE_NUMBER;
        } else {
            has_date |= strchr("yYdD", *at) != NULL;
            has_time |= strchr("hHsS", *at) != NULL;
            has_m |= ascii_lower(*at) == 'm'; /* minutes beside hours or seconds, else the month */
        }
    }
    if (has_time)
        return has_date ? STYLE_MOMENT : STYLE_TIME;
    return has_date || has_m ? STYLE_DATE : STYLE_NUMBER;
}

static bool on_start(struct xml *xml, struct text name)
{
    struct loading *loading = xml->context;
    if (xml->depth == 2)
        xml->skip = !text_equal(name, TEXT("numFmts")) && !text_equal(name, TEXT("cellXfs"));
    uint32_t id;
    bool has_id = xml_count(xml_attribute(xml, "numFmtId"), &id) && id < FORMAT_IDS;
    if (has_id && text_equal(name, TEXT("numFmt")))
        loading->by_id[id] = (uint8_t)style_of_code(xml_attribute(xml, "formatCode"));
    uint8_t style = has_id ? loading->by_id[id] : STYLE_NUMBER;
    return !text_equal(name, TEXT("xf")) || buffer_append(loading->styles, &style, 1, xml->error);
}

bool styles_load(struct buffer *styles, struct archive *archive, const struct expat *expat, const char *path,
                 struct error *error)
{
    struct loading *loading = memory_allocate(1, sizeof *loading, error);
    if (!loading)
        return false;
    loading->styles = styles;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        memset(loading->by_id + built_in[i].first, built_in[i].style,
               built_in[i].last + 1u - built_in[i].first);
    struct xml xml = {expat, on_start, .context = loading, .error = error};
    bool ok = markup_read_part(&xml, archive, path);
    memory_free(loading);
    return ok;
}
