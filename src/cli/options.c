#include "cli/options.h"

#include <getopt.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/quantity.h"

enum {
    DEFAULT_MAX_PROBES = 100000,
    DEFAULT_MAX_STRING = 256,
    LARGEST_MAX_STRING = 32 << 10,
    DEFAULT_BUFFER_SIZE = 16 << 20,
    LARGEST_BUFFER_SIZE = 1 << 30,
};

enum {
    OPTION_BUFFER_SIZE = 256,
    OPTION_CHECK,
    OPTION_DEBUG_DIR,
    OPTION_FOR,
    OPTION_FORMAT,
    OPTION_KERNEL,
    OPTION_MAX_PROBES,
    OPTION_MAX_STRING,
    OPTION_NO_INLINES,
    OPTION_SYMFS,
    OPTION_VERSION,
};

/* "-" reports stray words in place, and ":" tells a missing value from an unknown option. */
static const char short_options[] = "-:p:x:k:s:no:c:qvh";

static const struct option long_options[] = {
    {"probe", required_argument, NULL, 'p'},
    {"exec", required_argument, NULL, 'x'},
    {"kernel", no_argument, NULL, OPTION_KERNEL},
    {"vmlinux", required_argument, NULL, 'k'},
    {"source", required_argument, NULL, 's'},
    {"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR},
    {"symfs", required_argument, NULL, OPTION_SYMFS},
    {"no-inlines", no_argument, NULL, OPTION_NO_INLINES},
    {"max-probes", required_argument, NULL, OPTION_MAX_PROBES},
    {"dry-run", no_argument, NULL, 'n'},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"count", required_argument, NULL, 'c'},
    {"for", required_argument, NULL, OPTION_FOR},
    {"max-string", required_argument, NULL, OPTION_MAX_STRING},
    {"buffer-size", required_argument, NULL, OPTION_BUFFER_SIZE},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

struct parser {
    struct options *options;
    struct arena *arena;
    struct target_option target;
    bool target_used;
    bool dry_run;
};

/* A target that no probe follows applies to the earlier probes that have none. */
static struct error *finish_target(struct parser *parser)
{
    if (parser->target.kind == TARGET_DEFAULT || parser->target_used)
        return NULL;
    for (size_t i = 0; i < parser->options->probe_count; i++) {
        struct target_option *target = &parser->options->probes[i].target;
        if (target->kind == TARGET_DEFAULT) {
            *target = parser->target;
            parser->target_used = true;
        }
    }
    if (parser->target_used)
        return NULL;
    const char *program = parser->target.program;
    return error_hint(error_create(ERROR_USAGE, "%s%s applies to no probe",
                                   program ? "-x " : "--kernel", program ? program : ""),
                      "put each target before its probes: -x FILE -p PROBE");
}

static struct error *set_target(struct parser *parser, enum target_kind kind, const char *program)
{
    TRY(finish_target(parser));
    parser->target = (struct target_option){kind, program};
    parser->target_used = false;
    return NULL;
}

static void add_probe(struct parser *parser, const char *text)
{
    struct options *options = parser->options;
    options->probes =
        arena_grow(parser->arena, options->probes, options->probe_count, sizeof *options->probes);
    options->probes[options->probe_count++] = (struct probe_option){text, parser->target};
    parser->target_used = true;
}

static struct error *set_format(struct parser *parser, const char *name)
{
    static const struct format *const formats[] = {&format_text, &format_json};
    struct strings names = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0) {
            parser->options->format = formats[i];
            return NULL;
        }
        strings_add(&names, parser->arena, formats[i]->name);
    }
    return suggest_among(error_create(ERROR_USAGE, "no format '%s'", name), name, "Formats",
                         &names);
}

static struct error *bad_value(const char *option, const char *value, const char *expected)
{
    return error_create(ERROR_USAGE, "%s takes %s, not '%s'", option, expected, value);
}

static struct error *set_count(struct options *options, const char *text)
{
    if (quantity_parse_count(text, &options->count))
        return NULL;
    struct error *error = bad_value("-c", text, "a number of events, 1 or more");
    if (strspn(text, "-+0123456789") == 0 && *text)
        error_hint(error, "to run a command, put it last: xprobe -p PROBE -- %s", text);
    return error;
}

static struct error *set_buffer_size(struct options *options, const char *text)
{
    uint64_t size;
    if (!quantity_parse_size(text, &size) || size > LARGEST_BUFFER_SIZE)
        return bad_value("--buffer-size", text, "a size up to 1G, such as 64M");
    options->buffer_size = (uint64_t)sysconf(_SC_PAGESIZE);
    while (options->buffer_size < size)
        options->buffer_size *= 2;
    return NULL;
}

static struct error *explain_stray_word(const struct options *options, const char *word)
{
    struct error *error = error_create(ERROR_USAGE, "unexpected word '%s'", word);
    if (options->probe_count)
        error_hint(error, "if it belongs to the probe, quote the whole probe: -p '%s %s'",
                   options->probes[options->probe_count - 1].text, word);
    else
        error_hint(error, "if it is a probe, put -p before it: -p '%s'", word);
    return error_hint(error, "if it is a command to trace, put -- before it");
}

static struct error *explain_unknown_option(struct arena *arena, const char *word, int letter)
{
    bool is_long = text_starts_with(word, "--");
    const char *name = is_long ? arena_strndup(arena, word, strcspn(word, "="))
                               : arena_printf(arena, "-%c", letter);
    struct error *error = error_create(ERROR_USAGE, "no option %s", name);
    if (strcmp(name, "-e") == 0)
        return error_hint(error, "xprobe runs no scripts; give a probe: -p 'vfs_read count'");
    if (strcmp(name, "-f") == 0)
        return error_hint(error, "did you mean '--format json'?");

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

static struct error *apply_valued(struct parser *parser, int option, const char *value)
{
    struct options *options = parser->options;
    switch (option) {
    case 'p':
        add_probe(parser, value);
        return NULL;
    case 'x':
        return set_target(parser, TARGET_PROGRAM, value);
    case 'k':
        options->vmlinux = value;
        return NULL;
    case 's':
        strings_add(&options->paths.source_folders, parser->arena, value);
        return NULL;
    case OPTION_DEBUG_DIR:
        strings_add(&options->paths.debug_folders, parser->arena, value);
        return NULL;
    case OPTION_SYMFS:
        options->paths.symfs = value;
        return NULL;
    case OPTION_MAX_PROBES:
        if (!quantity_parse_count(value, &options->max_probes))
            return bad_value("--max-probes", value, "a number of sites, 1 or more");
        return NULL;
    case 'o':
        options->output = value;
        return NULL;
    case 'c':
        return set_count(options, value);
    case OPTION_FORMAT:
        return set_format(parser, value);
    case OPTION_FOR:
        if (!quantity_parse_duration(value, &options->duration_ns))
            return bad_value("--for", value, "a duration such as 10s, 500ms or 2m");
        return NULL;
    case OPTION_MAX_STRING:
        if (!quantity_parse_size(value, &options->max_string) ||
            options->max_string > LARGEST_MAX_STRING)
            return bad_value("--max-string", value, "a length from 1 to 32K");
        return NULL;
    case OPTION_BUFFER_SIZE:
        return set_buffer_size(options, value);
    default:
        return explain_stray_word(options, value);
    }
}

static struct error *apply(struct parser *parser, int option, const char *word)
{
    struct options *options = parser->options;
    switch (option) {
    case '?':
        return explain_unknown_option(parser->arena, word, optopt);
    case ':':
        return error_hint(error_create(ERROR_USAGE, "%s needs a value", word),
                          "xprobe -h lists the options");
    case OPTION_KERNEL:
        return set_target(parser, TARGET_KERNEL, NULL);
    case OPTION_NO_INLINES:
        options->no_inlines = true;
        return NULL;
    case 'n':
        parser->dry_run = true;
        return NULL;
    case 'q':
    case 'v':
        options->verbosity = option == 'q' ? VERBOSITY_QUIET : VERBOSITY_DETAILED;
        return NULL;
    case OPTION_CHECK:
        options->action = ACTION_CHECK;
        return NULL;
    case 'h':
    case OPTION_VERSION:
        options->action = option == 'h' ? ACTION_HELP : ACTION_VERSION;
        return NULL;
    default:
        return apply_valued(parser, option, optarg);
    }
}

static struct error *check_whole(struct parser *parser)
{
    struct options *options = parser->options;
    if (options->command && !options->command[0])
        return error_hint(error_create(ERROR_USAGE, "no command after --"),
                          "name one to run and trace, or leave -- out to trace every process");
    if (options->action == ACTION_CHECK) {
        if (options->probe_count || options->command)
            return error_hint(error_create(ERROR_USAGE, "--check takes no probe or command"),
                              "to check a probe without attaching it, use -n");
        return NULL;
    }
    if (options->probe_count == 0)
        return error_hint(error_create(ERROR_USAGE, "no probe given"),
                          "try xprobe -p 'do_sys_open filename:string', or xprobe -h");
    if (parser->dry_run)
        options->action = ACTION_DRY_RUN;
    return finish_target(parser);
}

struct error *options_parse(struct options *options, struct arena *arena, int argc, char **argv)
{
    *options = (struct options){.format = &format_text,
                                .max_probes = DEFAULT_MAX_PROBES,
                                .max_string = DEFAULT_MAX_STRING,
                                .buffer_size = DEFAULT_BUFFER_SIZE};
    struct parser parser = {.options = options, .arena = arena};
    optind = 0; /* makes getopt start afresh */
    for (int next = 1; next < argc; next = optind) {
        if (strcmp(argv[next], "--") == 0) {
            options->command = argv + next + 1;
            break;
        }
        TRY(check_long_option(arena, argv[next]));
        TRY(apply(&parser, getopt_long(argc, argv, short_options, long_options, NULL), argv[next]));
        if (options->action == ACTION_HELP || options->action == ACTION_VERSION)
            return NULL;
    }
    return check_whole(&parser);
}
