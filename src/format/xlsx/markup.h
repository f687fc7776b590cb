/* The XML of a workbook's parts. */
#pragma once

#include "format/xlsx/archive.h"
#include "io/xml.h"

/* Like xml_feed, but malformed XML means a damaged workbook. */
bool markup_feed(struct xml *xml, struct text bytes, bool last);
/* Feeds a whole part, and releases. */
bool markup_read_part(struct xml *xml, struct archive *archive, const char *path);
