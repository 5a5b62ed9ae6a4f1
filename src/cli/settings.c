#include "cli/settings.h"

#include <unistd.h>

#include "base/suggest.h"
#include "base/system.h"
#include "cli/option_words.h"
#include "cli/quantity.h"

enum {
    DEFAULT_MAX_PROBES = 100000,
    LARGEST_MAX_KEYS = 16 << 20,
    DEFAULT_MAX_STRING = 256,
    LARGEST_MAX_STRING = 32 << 10,
    LARGEST_BUFFER_SIZE = 1 << 30,
};

void settings_init(struct options *options)
{
    *options = (struct options){
        .format = &format_text, .max_probes = DEFAULT_MAX_PROBES, .max_string = DEFAULT_MAX_STRING};
}

static struct error *set_format(struct options *options, struct arena *arena, const char *name)
{
    static const struct format *const formats[] = {&format_text,     &format_json,
                                                   &format_csv,      &format_folded,
                                                   &format_perfetto, &format_prometheus};
    struct strings names = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0) {
            options->format = formats[i];
            return NULL;
        }
        strings_add(&names, arena, formats[i]->name);
    }
    return suggest_among(error_create(ERROR_USAGE, "no format '%s'", name), name, "Formats",
                         &names);
}

static struct error *bad_value(const char *option, const char *value, const char *expected)
{
    return error_create(ERROR_USAGE, "%s takes %s, not '%s'", option, expected, value);
}

static struct error *set_way(struct options *options, const char *name)
{
    static const char *const names[] = {
        [WAY_AUTO] = "auto", [WAY_FENTRY] = "fentry", [WAY_MULTI] = "multi", [WAY_PERF] = "perf"};
    for (options->attach = WAY_AUTO; options->attach <= WAY_PERF; options->attach++) {
        if (strcmp(names[options->attach], name) == 0)
            return NULL;
    }
    return bad_value("--attach", name, "auto, fentry, multi or perf");
}

static struct error *set_color(struct options *options, const char *name)
{
    static const char *const names[] = {
        [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
    for (options->color = COLOR_AUTO; options->color <= COLOR_NEVER; options->color++) {
        if (strcmp(names[options->color], name) == 0)
            return NULL;
    }
    return bad_value("--color", name, "auto, always or never");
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

static void set_flag(struct options *options, int option)
{
    options->no_inlines |= option == OPTION_NO_INLINES;
    options->no_move |= option == OPTION_NO_MOVE;
    options->no_debuginfod |= option == OPTION_NO_DEBUGINFOD;
    if (option == OPTION_DEMANGLE || option == OPTION_NO_DEMANGLE)
        options->no_demangle = option == OPTION_NO_DEMANGLE;
    options->dry_run |= option == 'n';
    options->cumulative |= option == OPTION_CUMULATIVE;
    options->force |= option == 'f';
    options->externs |= option == OPTION_EXTERNS;
    options->ranges |= option == OPTION_RANGE;
    if (option == 'q' || option == 'v')
        options->verbosity = option == 'q' ? VERBOSITY_QUIET : VERBOSITY_DETAILED;
}

struct error *settings_apply(struct options *options, struct arena *arena, int option,
                             const char *value)
{
    switch (option) {
    case 'k':
        options->vmlinux = value;
        return NULL;
    case OPTION_KALLSYMS:
        options->kallsyms = value;
        return NULL;
    case 's':
        strings_add(&options->paths.source_folders, arena, value);
        return NULL;
    case OPTION_DEBUG_DIR:
        strings_add(&options->paths.debug_folders, arena, value);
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
        return set_format(options, arena, value);
    case OPTION_ATTACH:
        return set_way(options, value);
    case OPTION_FOR:
        if (!quantity_parse_duration(value, &options->duration_ns))
            return bad_value("--for", value, "a duration such as 10s, 500ms or 2m");
        return NULL;
    case 'i':
        if (!quantity_parse_duration(value, &options->interval_ns) ||
            options->interval_ns < NS_PER_MS)
            return bad_value("-i", value, "a duration of 1ms or more, such as 1s");
        return NULL;
    case OPTION_TOP:
        if (!quantity_parse_count(value, &options->top))
            return bad_value("--top", value, "a number of keys, 1 or more");
        return NULL;
    case OPTION_MAX_KEYS:
        if (!quantity_parse_size(value, &options->max_keys) || options->max_keys > LARGEST_MAX_KEYS)
            return bad_value("--max-keys", value, "a number of keys from 1 to 16M");
        return NULL;
    case OPTION_COLOR:
        return set_color(options, value);
    case OPTION_MAX_STRING:
        if (!quantity_parse_size(value, &options->max_string) ||
            options->max_string > LARGEST_MAX_STRING)
            return bad_value("--max-string", value, "a length from 1 to 32K");
        return NULL;
    case OPTION_BUFFER_SIZE:
        return set_buffer_size(options, value);
    default:
        set_flag(options, option);
        return NULL;
    }
}
