#include "format/xlsx/links.h"

#include "io/path.h"

static int folder_length(const char *path)
{
    return (int)(path_last_name(path) - path);
}

/* Drops, in place, the empty names and `.`, and each `..` with the name before it. */
static void simplify(char *path)
{
    char *out = path;
    for (const char *at = path; *at;) {
        struct text name = {at, strcspn(at, "/\\")};
        at += name.length + (at[name.length] != '\0');
        if (text_equal(name, TEXT(".."))) {
            while (out > path && *--out != '/')
                continue;
        } else if (name.length && !text_equal(name, TEXT("."))) {
            if (out > path)
                *out++ = '/';
            memmove(out, name.data, name.length);
            out += name.length;
        }
    }
    *out = '\0';
}

static bool on_start(struct xml *xml, struct text name)
{
    static const char *const wanted[] = {"officeDocument", "worksheet", "styles", "sharedStrings", "table"};
    struct links *links = xml->context;
    struct link link = {0};
    for (size_t i = 0; i < COUNT_OF(wanted) && text_equal(name, TEXT("Relationship")); i++) {
        if (strcmp(path_last_name(xml_attribute(xml, "Type").data), wanted[i]) == 0)
            link.type = wanted[i];
    }
    if (!link.type)
        return true;
    if (BUFFER_COUNT(&links->list, struct link) == MOST_PARTS)
        return fail(xml->error, "it links to more sheets or tables than the limit of %s",
                    counted(MOST_PARTS).text);

    const char *target = xml_attribute(xml, "Target").data;
    char *path = arena_print(links->arena, xml->error, "%.*s%s",
                             *target == '/' ? 0 : folder_length(links->source), links->source, target);
    if (!path || !(link.id = arena_copy(links->arena, xml_attribute(xml, "Id"), xml->error)))
        return false;
    simplify(path);
    link.path = path;
    return buffer_append(&links->list, &link, sizeof link, xml->error);
}

bool links_load(struct links *links, struct archive *archive, const struct expat *expat, struct error *error)
{
    const char *path = arena_print(links->arena, error, "%.*s_rels/%s.rels", folder_length(links->source),
                                   links->source, path_last_name(links->source));
    struct xml xml = {expat, on_start, .context = links, .error = error};
    return path && (!archive_has(archive, path) || markup_read_part(&xml, archive, path));
}

const char *links_find(const struct links *links, const char *type, const char *id)
{
    const struct link *list = BUFFER_ITEMS(&links->list, struct link);
    for (size_t i = 0; i < BUFFER_COUNT(&links->list, struct link); i++) {
        if ((!id || strcmp(list[i].id, id) == 0) && strcmp(list[i].type, type) == 0)
            return list[i].path;
    }
    return NULL;
}
