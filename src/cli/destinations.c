#include "cli/destinations.h"

#include "io/path.h"

#include <sys/stat.h>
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

static void add_place(struct destinations *destinations, const char *path)
{
    if (!path)
        return;
    int inherited = path_descriptor(path, STDOUT_FILENO);
    struct stat status = inherited >= 0 ? status_of_descriptor(inherited) : status_of_path(path);
    destinations->have_paths |= inherited < 0;
    destinations->have_redirection |= inherited >= 0 && S_ISREG(status.st_mode);
    destinations->share_terminal |=
        S_ISCHR(status.st_mode) && status.st_rdev == status_of_descriptor(STDERR_FILENO).st_rdev;
}

static void add_lookup(struct destinations *destinations, const struct options *options)
{
    add_place(destinations, options_text(options, OPTION_UNMATCHED));
    if (options_given(options, OPTION_WRITE_BACK))
        add_place(destinations, options_text(options, OPTION_TABLE));
}

void destinations_survey(struct destinations *destinations, const struct job *job)
{
    const struct options *options = job->options;
    const char *output = options_text(options, OPTION_OUTPUT);
    add_place(destinations, output ? output : "-");
    add_place(destinations, options_text(options, OPTION_BAD_ROWS));
    add_place(destinations, options_text(options, OPTION_STATS));
    for (const struct setting *route = NULL; (route = options_next(options, OPTION_ROUTE, route));) {
        const char *mark = strchr(route->text, '=');
        add_place(destinations, mark ? mark + 1 : NULL);
    }
    add_lookup(destinations, options);
    for (size_t i = 0; i < job->step_count; i++)
        add_lookup(destinations, job->steps[i].options);
}
