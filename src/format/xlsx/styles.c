#include "format/xlsx/styles.h"

#include "value/scan.h"

enum { FORMAT_IDS = 1 << 16, MOST_MASKS = 250 };
_Static_assert(STYLE_MASKED + MOST_MASKS <= UINT8_MAX, "a style is one byte");

struct loading {
    struct styles *styles;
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

static bool read_format(struct buffer *masks, struct text code, uint8_t *style, struct error *error)
{
    struct mask mask;
    if (!mask_read(code, &mask)) {
        *style = (uint8_t)style_of_code(code);
        return true;
    }
    size_t index = 0, count = BUFFER_COUNT(masks, struct mask);
    while (index < count && strcmp(BUFFER_ITEMS(masks, struct mask)[index].pattern, mask.pattern) != 0)
        index++;
    if (index == MOST_MASKS) {
        fail(error, "more number formats pad with zeros than the limit of %d", MOST_MASKS);
        return error_hint(error, "save the sheet as CSV");
    }
    *style = (uint8_t)(STYLE_MASKED + index);
    return index < count || buffer_append(masks, &mask, sizeof mask, error);
}

static bool on_start(struct xml *xml, struct text name)
{
    struct loading *loading = xml->context;
    if (xml->depth == 2)
        xml->skip = !text_equal(name, TEXT("numFmts")) && !text_equal(name, TEXT("cellXfs"));
    uint32_t id;
    bool has_id = xml_count(xml_attribute(xml, "numFmtId"), &id) && id < FORMAT_IDS;
    if (has_id && text_equal(name, TEXT("numFmt")))
        return read_format(&loading->styles->masks, xml_attribute(xml, "formatCode"), &loading->by_id[id],
                           xml->error);
    uint8_t style = has_id ? loading->by_id[id] : STYLE_NUMBER;
    return !text_equal(name, TEXT("xf")) || buffer_append(&loading->styles->of_cells, &style, 1, xml->error);
}

bool styles_load(struct styles *styles, struct archive *archive, const struct expat *expat, const char *path,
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

void styles_release(struct styles *styles)
{
    buffer_release(&styles->of_cells);
    buffer_release(&styles->masks);
}
