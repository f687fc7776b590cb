/* Copies a delimited table byte for byte, but for the fields that changed, and adds the new rows. */
#pragma once

#include "source/write_back/write_back.h"

bool text_copy_changed(const struct write_back *write_back, struct output *output, struct error *error);
