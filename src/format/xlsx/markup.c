#include "format/xlsx/markup.h"

enum { READ_SIZE = 32 << 10 };

bool markup_feed(struct xml *xml, struct text bytes, bool last)
{
    return xml_feed(xml, bytes, last) ||
           (xml->flaw && fail_damaged(xml->error, "its XML is malformed: %s", xml->flaw));
}

bool markup_read_part(struct xml *xml, struct archive *archive, const char *path)
{
    struct part *part = part_open(archive, path, xml->error);
    bool ok = part != NULL;
    char bytes[READ_SIZE];
    for (size_t got = sizeof bytes; ok && got == sizeof bytes;) {
        ok =
            part_read(part, bytes, sizeof bytes, &got, xml->error) &&
            (markup_feed(xml, (struct text){bytes, got}, got < sizeof bytes) || part_place(part, xml->error));
    }
    part_close(part);
    xml_release(xml);
    return ok;
}
