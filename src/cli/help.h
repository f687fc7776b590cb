/* The help, made from the commands and the table of options. */
#pragma once

#include "cli/command.h"

/* `commands` ends with NULL. The page goes to standard error if it answers a mistake. */
bool help_print_overview(const struct command *const *commands, bool after_mistake, struct error *error);
bool help_print_group(const struct command *group, bool after_mistake, struct error *error);
bool help_print_command(const struct command *command, struct error *error);
