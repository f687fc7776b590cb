/* From the words of a command line to options and arguments. */
#pragma once

#include "cli/command.h"

/* Zeroed, it is empty. */
struct arguments {
    struct options options;
    struct buffer plain; /* const char *: the words that are not options */
    bool help;           /* was asked for, so nothing after it was read */
};

bool arguments_ask_for_help(const char *word);
/* `words` are those after the command's name, up to a NULL. */
bool arguments_read(struct arguments *arguments, const struct command *command, char *const *words,
                    struct error *error);
void arguments_release(struct arguments *arguments);
