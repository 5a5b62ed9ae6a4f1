#include "cli/options.h"

#include <unistd.h>

#include "base/suggest.h"
#include "cli/option_words.h"
#include "cli/quantity.h"

enum {
    DEFAULT_MAX_PROBES = 100000,
    DEFAULT_MAX_STRING = 256,
    LARGEST_MAX_STRING = 32 << 10,
    DEFAULT_BUFFER_SIZE = 16 << 20,
    LARGEST_BUFFER_SIZE = 1 << 30,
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

void options_add_probe(struct options *options, struct arena *arena, struct probe_option probe)
{
    options->probes = arena_grow(arena, options->probes, options->probe_count, sizeof probe);
    options->probes[options->probe_count++] = probe;
}

static void add_probe(struct parser *parser, const char *text, bool is_file)
{
    options_add_probe(
        parser->options, parser->arena,
        (struct probe_option){.text = text, .target = parser->target, .is_file = is_file});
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
    if (options->probe_count && !options->probes[options->probe_count - 1].is_file)
        error_hint(error, "if it belongs to the probe, quote the whole probe: -p '%s %s'",
                   options->probes[options->probe_count - 1].text, word);
    else
        error_hint(error, "if it is a probe, put -p before it: -p '%s'", word);
    return error_hint(error, "if it is a command to trace, put -- before it");
}

static struct error *apply_valued(struct parser *parser, int option, const char *value)
{
    struct options *options = parser->options;
    switch (option) {
    case 'p':
    case OPTION_PROBES:
        add_probe(parser, value, option == OPTION_PROBES);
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

static struct error *apply(struct parser *parser, int option, const char *value)
{
    struct options *options = parser->options;
    switch (option) {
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
        return apply_valued(parser, option, value);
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
