#include "cli/scope_options.h"

#include <limits.h>

#include "base/text.h"
#include "bpf/record.h"
#include "cli/option_words.h"
#include "cli/options.h"
#include "cli/quantity.h"
#include "plan/glob.h"

enum {
    MOST_PIDS = 1024,
    LONGEST_NAME = RECORD_COMM_SIZE - 1
};

static struct error *parse_pid(const char *option, const char *text, pid_t *pid)
{
    uint64_t number;
    if (quantity_parse_count(text, &number) && number <= INT_MAX) {
        *pid = (pid_t)number;
        return NULL;
    }
    struct error *error =
        error_create(ERROR_USAGE, "%s takes the id of a process, not '%s'", option, text);
    if (!*text)
        return error_hint(error, "if pidof or pgrep was to give it, that found nothing");
    return strchr(TEXT_LETTERS, *text)
               ? error_hint(error, "for a name: %s \"$(pidof %s)\"", option, text)
               : error;
}

/* pidof separates them with spaces, and pgrep with line ends. */
static struct error *add_pids(struct pids *pids, struct arena *arena, const char *list)
{
    static const char separators[] = ", \t\r\n";
    char *rest = arena_strdup(arena, list + strspn(list, separators));
    do {
        pid_t pid = 0;
        TRY(parse_pid("--pid", strsep(&rest, separators), &pid));
        if (!pids_have(*pids, pid))
            pids_add(pids, arena, pid);
        if (pids->count > MOST_PIDS)
            return error_hint(
                error_create(ERROR_USAGE, "--pid takes up to %d processes", MOST_PIDS),
                "choose so many by --cgroup or --comm");
        rest = rest ? rest + strspn(rest, separators) : NULL;
    } while (rest && *rest);
    return NULL;
}

static struct error *set_once(const char *option, const char **field, const char *value)
{
    if (*field)
        return error_hint(error_create(ERROR_USAGE, "%s is given twice", option),
                          "run xprobe once for each");
    if (!*value)
        return error_hint(error_create(ERROR_USAGE, "%s is given an empty name", option),
                          "if a variable or a command was to give it, that gave nothing");
    *field = value;
    return NULL;
}

/* A longer name would never match, and nothing would show why. */
static struct error *check_name(const char *pattern)
{
    struct glob glob = {0};
    union glob_use use = {0};
    const char *problem = glob_compile(pattern, &glob, &use);
    size_t shortest = 63U - use.first_state - !text_ends_with(pattern, "*");
    if (problem && strlen(pattern) <= GLOB_MOST_STEPS)
        return error_create(ERROR_USAGE, "--comm '%s' is no glob: %s", pattern, problem);
    if (!problem && shortest <= LONGEST_NAME)
        return NULL;
    return error_hint(error_create(ERROR_USAGE, "--comm '%s' is longer than any name", pattern),
                      "the kernel keeps the first %d bytes: --comm '%.*s'", LONGEST_NAME,
                      LONGEST_NAME, pattern);
}

struct error *scope_options_apply(struct scope_options *scope, struct arena *arena, int option,
                                  const char *value)
{
    switch (option) {
    case OPTION_PID:
        return add_pids(&scope->pids, arena, value);
    case OPTION_TARGET_NS:
        return parse_pid("--target-ns", value, &scope->target_ns);
    case OPTION_CONTAINER:
        return set_once("--container", &scope->container, value);
    case OPTION_CGROUP:
        return set_once("--cgroup", &scope->cgroup, value);
    case OPTION_COMM:
        TRY(set_once("--comm", &scope->comm, value));
        return check_name(value);
    default:
        scope->follows_forks = true;
        return NULL;
    }
}

static struct error *clash(const char *first, const char *second, const char *cure)
{
    return error_hint(error_create(ERROR_USAGE, "%s cannot be used with %s", first, second), "%s",
                      cure);
}

static struct error *check_action(const struct options *options, const char *action_option,
                                  const char *place)
{
    const struct scope_options *scope = &options->scope;
    enum action action = options->action;
    const char *filter = scope->comm ? "--comm" : scope->follows_forks ? "--follow-forks" : NULL;
    place = place ? place : scope->target_ns ? "--target-ns" : NULL;
    if (action == ACTION_CHECK || action == ACTION_LIST_EVENTS || action == ACTION_DELETE_EVENTS)
        return place || filter ? clash(place ? place : filter, action_option, "leave it out")
                               : NULL;
    if (filter && (action == ACTION_ADD_EVENTS || action == ACTION_DEFINITIONS))
        return clash(filter, action_option,
                     "an event in tracefs is everyone's; choose the processes when you record it");
    return NULL;
}

struct error *scope_options_check(const struct options *options, const char *action_option)
{
    const struct scope_options *scope = &options->scope;
    const char *place = scope->pids.count  ? "--pid"
                        : scope->container ? "--container"
                        : scope->cgroup    ? "--cgroup"
                                           : NULL;
    if (place && options->command)
        return clash(place, "a command", "to stop after a time, use --for 10s");
    if (scope->container && scope->pids.count)
        return clash("--container", "--pid",
                     "--pid finds the files of a process in a container by itself; give it the "
                     "pid as ps shows it here");
    if (scope->container && (scope->cgroup || scope->target_ns))
        return clash("--container", scope->cgroup ? "--cgroup" : "--target-ns",
                     "the container says both whose calls count and where the files are");
    if (scope->follows_forks && !scope->pids.count && !options->command && !place)
        return error_hint(error_create(ERROR_USAGE, "--follow-forks has no process to follow"),
                          "add --pid PID");
    return check_action(options, action_option, place);
}
