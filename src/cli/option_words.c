#include "cli/option_words.h"

#include <getopt.h>

#include "base/suggest.h"
#include "base/text.h"

/* "-" reports stray words in place, and ":" tells a missing value from an unknown option. */
static const char short_options[] = "-:p:P:L:V:F::D:a:d:l::fx:m:k:s:no:c:i:qvh";

static const struct option long_options[] = {
    {"probe", required_argument, NULL, 'p'},
    {"probe-everywhere", required_argument, NULL, 'P'},
    {"probes", required_argument, NULL, OPTION_PROBES},
    {"line", required_argument, NULL, 'L'},
    {"vars", required_argument, NULL, 'V'},
    {"funcs", optional_argument, NULL, 'F'},
    {"definition", required_argument, NULL, 'D'},
    {"add", required_argument, NULL, 'a'},
    {"del", required_argument, NULL, 'd'},
    {"list", optional_argument, NULL, 'l'},
    {"force", no_argument, NULL, 'f'},
    {"externs", no_argument, NULL, OPTION_EXTERNS},
    {"range", no_argument, NULL, OPTION_RANGE},
    {"filter", required_argument, NULL, OPTION_FILTER},
    {"exec", required_argument, NULL, 'x'},
    {"module", required_argument, NULL, 'm'},
    {"kernel", no_argument, NULL, OPTION_KERNEL},
    {"vmlinux", required_argument, NULL, 'k'},
    {"attach", required_argument, NULL, OPTION_ATTACH},
    {"kallsyms", required_argument, NULL, OPTION_KALLSYMS},
    {"source", required_argument, NULL, 's'},
    {"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR},
    {"symfs", required_argument, NULL, OPTION_SYMFS},
    {"no-inlines", no_argument, NULL, OPTION_NO_INLINES},
    {"no-move", no_argument, NULL, OPTION_NO_MOVE},
    {"no-debuginfod", no_argument, NULL, OPTION_NO_DEBUGINFOD},
    {"demangle", no_argument, NULL, OPTION_DEMANGLE},
    {"no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE},
    {"max-probes", required_argument, NULL, OPTION_MAX_PROBES},
    {"pid", required_argument, NULL, OPTION_PID},
    {"follow-forks", no_argument, NULL, OPTION_FOLLOW_FORKS},
    {"container", required_argument, NULL, OPTION_CONTAINER},
    {"cgroup", required_argument, NULL, OPTION_CGROUP},
    {"comm", required_argument, NULL, OPTION_COMM},
    {"target-ns", required_argument, NULL, OPTION_TARGET_NS},
    {"dry-run", no_argument, NULL, 'n'},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"count", required_argument, NULL, 'c'},
    {"for", required_argument, NULL, OPTION_FOR},
    {"interval", required_argument, NULL, 'i'},
    {"cumulative", no_argument, NULL, OPTION_CUMULATIVE},
    {"top", required_argument, NULL, OPTION_TOP},
    {"max-keys", required_argument, NULL, OPTION_MAX_KEYS},
    {"color", required_argument, NULL, OPTION_COLOR},
    {"max-string", required_argument, NULL, OPTION_MAX_STRING},
    {"buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

static struct error *explain_unknown_option(struct arena *arena, const char *word, int letter)
{
    bool is_long = text_starts_with(word, "--");
    const char *name = is_long ? arena_strndup(arena, word, strcspn(word, "="))
                               : arena_printf(arena, "-%c", letter);
    struct error *error = error_create(ERROR_USAGE, "no option %s", name);
    if (strcmp(name, "-e") == 0)
        return error_hint(error, "xprobe runs no scripts; give a probe: -p 'vfs_read count'");

    struct suggestion suggestion = suggestion_for(name + 2);
    for (const struct option *option = long_options; is_long && option->name; option++) {
        if (text_starts_with(option->name, name + 2))
            return error_hint(error, "did you mean '--%s'?", option->name);
        suggestion_offer(&suggestion, option->name);
    }
    if (suggestion.best)
        return error_hint(error, "did you mean '--%s'?", suggestion.best);
    return error_hint(error, "xprobe -h lists the options");
}

/* getopt would take any unique prefix, and a new option could then break a script. */
static struct error *check_long_option(struct arena *arena, const char *word)
{
    if (!text_starts_with(word, "--"))
        return NULL;
    size_t length = strcspn(word + 2, "=");
    for (const struct option *option = long_options; option->name; option++) {
        if (strlen(option->name) != length || strncmp(option->name, word + 2, length) != 0)
            continue;
        if (option->has_arg == no_argument && word[2 + length])
            return error_create(ERROR_USAGE, "--%s takes no value", option->name);
        return NULL;
    }
    return explain_unknown_option(arena, word, 0);
}

struct error *option_words_read(struct option_words *words, struct arena *arena, int *option,
                                const char **value)
{
    const char *word = words->words[words->next];
    TRY(check_long_option(arena, word));
    optind = words->started ? words->next : 0; /* 0 makes getopt start afresh */
    words->started = true;
    *option = getopt_long(words->count, words->words, short_options, long_options, NULL);
    *value = optarg;
    words->next = optind;
    /* getopt takes an optional value only from the option's own word. */
    if ((*option == 'F' || *option == 'l') && !*value && words->next < words->count &&
        words->words[words->next][0] != '-')
        *value = words->words[words->next++];
    if (*option == ':' && optopt == 'V')
        return error_hint(
            error_create(ERROR_USAGE, "%s needs a value", word),
            "name the function or line whose variables you want; the version is --version");
    if (*option == '?')
        return explain_unknown_option(arena, word, optopt);
    if (*option == ':')
        return error_hint(error_create(ERROR_USAGE, "%s needs a value", word),
                          "xprobe -h lists the options");
    return NULL;
}
