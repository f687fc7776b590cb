/* A YAML file as a tree in which every scalar is text. No message shows what may be a password. */
#pragma once

#include "base/arena.h"

enum yaml_kind { NODE_TEXT, NODE_LIST, NODE_MAPPING };

/* Both count from 0. Columns are characters. */
struct yaml_place {
    size_t line, column;
};

/* An alias is its anchor's node, and a mapping has taken in what `<<` names. */
struct yaml_node {
    enum yaml_kind kind;
    struct yaml_place place;
    const char *text;               /* NULL unless it is text */
    const struct yaml_node **items; /* of a mapping: a key, which is text, then its value, and so on */
    size_t count;
    size_t weight;  /* its nodes and bytes, with aliases written out */
    bool is_folded; /* YAML has made blanks of its line ends */
};

struct yaml_file {
    const char *path;
    const struct yaml_node *root; /* NULL if the file holds nothing */
    bool is_private;              /* no line of it is ever shown */
    struct buffer bytes;
    struct buffer private_lines; /* the numbers of those that carry on a value with a password */
    struct arena arena;
};

/* Set `path` and `is_private`, and zero the rest. It must be released even on failure. */
bool yaml_read(struct yaml_file *file, struct error *error);
void yaml_release(struct yaml_file *file);

/* The value of a mapping's key, or NULL. */
const struct yaml_node *yaml_find(const struct yaml_node *mapping, const char *key);

/* Adds the file, line and column to the failure just set, and the line itself. Returns false. */
bool yaml_blame(const struct yaml_file *file, struct yaml_place place, struct error *error);

/* Where in `text` a password may start, or NULL. */
const char *yaml_find_secret(struct text text);
