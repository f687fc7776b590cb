#include "format/format.h"

const struct format format_json = {0};
