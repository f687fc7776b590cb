#include "cli/destinations.h"

#include "io/path.h"

#include <unistd.h>

static struct stat status_of_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static struct stat status_of_descriptor(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status : (struct stat){0};
}

void destinations_survey(struct destinations *destinations, const struct options *options)
{
    const char *output = options_text(options, OPTION_OUTPUT);
    const char *paths[COUNT_OF(destinations->places)] = {
        output ? output : "-",
        options_text(options, OPTION_UNMATCHED),
        options_text(options, OPTION_BAD_ROWS),
        options_text(options, OPTION_STATS),
        options_given(options, OPTION_WRITE_BACK) ? options_text(options, OPTION_TABLE) : NULL,
    };
    const struct setting *route = NULL;
    for (size_t i = COUNT_OF(paths) - MOST_ROUTES;
         i < COUNT_OF(paths) && (route = options_next(options, OPTION_ROUTE, route)); i++)
        paths[i] = strchr(route->text, '=') ? strchr(route->text, '=') + 1 : NULL;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        int inherited = path_descriptor(paths[i], STDOUT_FILENO);
        destinations->places[destinations->count++] =
            inherited >= 0 ? (struct destination){NULL, status_of_descriptor(inherited)}
                           : (struct destination){paths[i], status_of_path(paths[i])};
    }
}

static bool any(const struct destinations *destinations, bool (*holds)(const struct destination *))
{
    for (size_t i = 0; i < destinations->count; i++) {
        if (holds(&destinations->places[i]))
            return true;
    }
    return false;
}

static bool has_path(const struct destination *place)
{
    return place->path != NULL;
}

static bool is_redirection(const struct destination *place)
{
    return !place->path && S_ISREG(place->before.st_mode);
}

static bool shares_terminal(const struct destination *place)
{
    return S_ISCHR(place->before.st_mode) &&
           place->before.st_rdev == status_of_descriptor(STDERR_FILENO).st_rdev;
}

bool destinations_have_paths(const struct destinations *destinations)
{
    return any(destinations, has_path);
}

bool destinations_have_redirection(const struct destinations *destinations)
{
    return any(destinations, is_redirection);
}

bool destinations_share_terminal(const struct destinations *destinations)
{
    return any(destinations, shares_terminal);
}
