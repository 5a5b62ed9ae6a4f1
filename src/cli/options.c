#include "cli/options.h"

#include <string.h>

#include "base/text.h"
#include "cli/option_words.h"
#include "cli/settings.h"

struct parser {
    struct options *options;
    struct arena *arena;
    struct target_option target;
    bool target_used;
    bool check;
    bool has_filter_option;
    const char *action_option; /* the one that gave the probes, such as "-p" */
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
    static const char *const spellings[] = {
        [TARGET_PROGRAM] = "-x ", [TARGET_KERNEL] = "--kernel", [TARGET_MODULE] = "-m "};
    const char *program = parser->target.program;
    return error_hint(error_create(ERROR_USAGE, "%s%s applies to no probe",
                                   spellings[parser->target.kind], program ? program : ""),
                      "put each target before its probes: -x FILE -p PROBE");
}

static struct error *set_target(struct parser *parser, enum target_kind kind, const char *program)
{
    TRY(finish_target(parser));
    parser->target = (struct target_option){kind, program};
    parser->target_used = false;
    return NULL;
}

void options_add_probe(struct options *options, struct arena *arena, struct probe_option probe)
{
    options->probes = arena_grow(arena, options->probes, options->probe_count, sizeof probe);
    options->probes[options->probe_count++] = probe;
}

bool options_have_scope(const struct options *options)
{
    const struct scope_options *scope = &options->scope;
    return options->command || scope->pids.count || scope->container || scope->cgroup ||
           scope->comm;
}

static struct error *conflict(const char *first, const char *second)
{
    return error_hint(error_create(ERROR_USAGE, "%s cannot be used with %s", first, second),
                      "run xprobe once for each");
}

static struct error *set_action(struct parser *parser, enum action action, const char *option)
{
    if (parser->action_option && parser->options->action != action)
        return conflict(option, parser->action_option);
    parser->action_option = option;
    parser->options->action = action;
    return NULL;
}

static struct error *choose_events(struct parser *parser, int letter, const char *names)
{
    struct options *options = parser->options;
    TRY(letter == 'd' ? set_action(parser, ACTION_DELETE_EVENTS, "-d")
                      : set_action(parser, ACTION_LIST_EVENTS, "-l"));
    if (letter == 'd')
        strings_add(&options->deletions, parser->arena, names);
    return names ? filter_widen(&options->filter, parser->arena, names) : NULL;
}

static struct error *add_operand(struct parser *parser, enum action action, const char *option,
                                 const char *text)
{
    TRY(set_action(parser, action, option));
    parser->target_used = true;
    options_add_probe(parser->options, parser->arena,
                      (struct probe_option){.text = text,
                                            .target = parser->target,
                                            .is_file = strcmp(option, "--probes") == 0,
                                            .is_everywhere = strcmp(option, "-P") == 0});
    return NULL;
}

static bool chooses_events(const struct options *options)
{
    return options->action == ACTION_DELETE_EVENTS || options->action == ACTION_LIST_EVENTS;
}

static struct error *explain_stray_word(const struct parser *parser, const char *word)
{
    const struct options *options = parser->options;
    const struct probe_option *last =
        options->probe_count ? &options->probes[options->probe_count - 1] : NULL;
    struct error *error = error_create(ERROR_USAGE, "unexpected word '%s'", word);
    if (options->force && options->action != ACTION_ADD_EVENTS)
        return error_hint(error, "-f is --force; did you mean '--format %s'?", word);
    if (options->scope.pids.count && !word[strspn(word, TEXT_DIGITS)])
        return error_hint(
            error,
            "if it is another pid, join them with commas, or quote them: --pid \"$(pidof NAME)\"");
    if (chooses_events(options))
        return error_hint(error, "%s takes one name or glob: quote it, or repeat the option",
                          parser->action_option);
    if (options->action == ACTION_FUNCTIONS)
        return error_hint(error, "quote a filter, so that the shell leaves it alone: -F 'vfs_*'; "
                                 "to name a program, put -x before it");
    if (options->action == ACTION_LINES || options->action == ACTION_VARIABLES)
        return error_hint(error, "%s takes one word; to name a program, put -x before it",
                          parser->action_option);
    if (last && !last->is_file)
        error_hint(error, "if it belongs to the probe, quote the whole probe: %s '%s %s'",
                   parser->action_option, last->text, word);
    else
        error_hint(error, "if it is a probe, put -p before it: -p '%s'", word);
    return error_hint(error, "if it is a command to trace, put -- before it");
}

static struct error *apply(struct parser *parser, int option, const char *value)
{
    struct options *options = parser->options;
    switch (option) {
    case 'p':
        return add_operand(parser, ACTION_TRACE, "-p", value);
    case 'P':
        return add_operand(parser, ACTION_TRACE, "-P", value);
    case OPTION_PROBES:
        return add_operand(parser, ACTION_TRACE, "--probes", value);
    case 'L':
        return add_operand(parser, ACTION_LINES, "-L", value);
    case 'V':
        return add_operand(parser, ACTION_VARIABLES, "-V", value);
    case 'D':
        return add_operand(parser, ACTION_DEFINITIONS, "-D", value);
    case 'a':
        return add_operand(parser, ACTION_ADD_EVENTS, "-a", value);
    case 'd':
    case 'l':
        return choose_events(parser, option, value);
    case 'F':
        TRY(add_operand(parser, ACTION_FUNCTIONS, "-F", NULL));
        return value ? filter_widen(&options->filter, parser->arena, value) : NULL;
    case 'x':
        return set_target(parser, TARGET_PROGRAM, value);
    case 'm':
        return set_target(parser, TARGET_MODULE, value);
    case OPTION_KERNEL:
        return set_target(parser, TARGET_KERNEL, NULL);
    case OPTION_FILTER:
        parser->has_filter_option = true;
        return filter_widen(&options->filter, parser->arena, value);
    case OPTION_PID:
    case OPTION_FOLLOW_FORKS:
    case OPTION_CONTAINER:
    case OPTION_CGROUP:
    case OPTION_COMM:
    case OPTION_TARGET_NS:
        return scope_options_apply(&options->scope, parser->arena, option, value);
    case OPTION_CHECK:
        parser->check = true;
        return NULL;
    case 'h':
    case OPTION_VERSION:
        options->action = option == 'h' ? ACTION_HELP : ACTION_VERSION;
        return NULL;
    case OPTION_STRAY_WORD:
        return explain_stray_word(parser, value);
    default:
        return settings_apply(options, parser->arena, option, value);
    }
}

static struct error *check_modifiers(const struct parser *parser)
{
    const struct options *options = parser->options;
    if ((options->externs || options->ranges) && options->action != ACTION_VARIABLES)
        return error_hint(error_create(ERROR_USAGE, "%s is only for -V",
                                       options->externs ? "--externs" : "--range"),
                          "leave it out, or list variables with -V POINT");
    if (parser->has_filter_option && options->action != ACTION_VARIABLES &&
        options->action != ACTION_FUNCTIONS)
        return error_hint(error_create(ERROR_USAGE, "--filter is only for -F and -V"),
                          "it chooses the names that they list");
    if (options->force && options->action != ACTION_ADD_EVENTS)
        return error_hint(error_create(ERROR_USAGE, "-f is only for -a"),
                          "it is --force; for JSON, use '--format json'");
    if (!options->format->sites &&
        (options->action != ACTION_TRACE || options->dry_run || parser->check))
        return error_hint(
            error_create(ERROR_USAGE, "--format %s is only for a trace", options->format->name),
            "use --format text or --format json");
    if (options->command && (chooses_events(options) || options->action == ACTION_ADD_EVENTS))
        return error_hint(error_create(ERROR_USAGE, "-a, -d and -l run no command"),
                          "name a program with -x, or trace the command with -p");
    return NULL;
}

static struct error *check_whole(struct parser *parser)
{
    struct options *options = parser->options;
    if (options->command && !options->command[0])
        return error_hint(error_create(ERROR_USAGE, "no command after --"),
                          "name one to run and trace, or leave -- out to trace every process");
    TRY(check_modifiers(parser));
    if (parser->check) {
        if (options->action != ACTION_TRACE)
            return conflict("--check", parser->action_option);
        options->action = ACTION_CHECK;
        if (options->probe_count || options->command)
            return error_hint(error_create(ERROR_USAGE, "--check takes no probe or command"),
                              "to check a probe without attaching it, use -n");
        return scope_options_check(options, "--check");
    }
    if (options->probe_count == 0 && !chooses_events(options))
        return error_hint(error_create(ERROR_USAGE, "no probe given"),
                          "try xprobe -p 'do_sys_open filename:string', or xprobe -h");
    if (options->dry_run && options->action != ACTION_TRACE &&
        options->action != ACTION_ADD_EVENTS && options->action != ACTION_DELETE_EVENTS)
        return error_hint(
            error_create(ERROR_USAGE, "-n cannot be used with %s", parser->action_option),
            "leave -n out: %s attaches nothing anyway", parser->action_option);
    if (options->dry_run && options->action == ACTION_TRACE)
        options->action = ACTION_DRY_RUN;
    TRY(scope_options_check(options, parser->action_option));
    return finish_target(parser);
}

struct error *options_parse(struct options *options, struct arena *arena, int argc, char **argv)
{
    settings_init(options);
    struct parser parser = {.options = options, .arena = arena};
    struct option_words words = {.count = argc, .words = argv, .next = 1};
    while (words.next < argc) {
        if (strcmp(argv[words.next], "--") == 0) {
            options->command = argv + words.next + 1;
            break;
        }
        int option;
        const char *value;
        TRY(option_words_read(&words, arena, &option, &value));
        TRY(apply(&parser, option, value));
        if (options->action == ACTION_HELP || options->action == ACTION_VERSION)
            return NULL;
    }
    return check_whole(&parser);
}
