#include "resolve/tracepoint_search.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/system.h"
#include "base/table.h"
#include "base/text.h"
#include "image/tracefs_mount.h"

#define ENTER "sys_enter_"
#define EXIT "sys_exit_"

/* Both are GROUP:NAME. */
struct listed_event {
    const char *name;
    const char *plain_name; /* NULL for the exit of a system call */
};

struct listing {
    struct listed_event *items;
    size_t count;
};

static const char *after_group(const char *name)
{
    return strchr(name, ':') + 1;
}

/* A tracepoint is named after the kernel's function, which may not be the call's own name. */
static const char *name_of_call(const char *function)
{
    static const char *const renamed[][2] = {
        {"newstat", "stat"},
        {"newlstat", "lstat"},
        {"newfstat", "fstat"},
        {"newuname", "uname"},
        {"umount", "umount2"},
        {"sendfile64", "sendfile"},
        {"fadvise64_64", "fadvise64"},
        {"arm64_personality", "personality"},
        {"ppc64_personality", "personality"},
        {"llseek", "_llseek"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(renamed); i++) {
        if (strcmp(function, renamed[i][0]) == 0)
            return renamed[i][1];
    }
    return function;
}

static const char *entered_function(const char *name)
{
    return text_starts_with(name, POINT_SYSCALLS ENTER) ? name + strlen(POINT_SYSCALLS ENTER)
                                                        : NULL;
}

static int compare_listed(const void *left, const void *right)
{
    const struct listed_event *a = left;
    const struct listed_event *b = right;
    return strcmp(a->plain_name ? a->plain_name : a->name, b->plain_name ? b->plain_name : b->name);
}

/* Events that people defined, such as kprobe events, are listed too, and take no BPF program of
 * this kind. Each line is like "p:GROUP/NAME ...", or "s:NAME ..." for a synthetic event. */
static struct table dynamic_events(const char *tracefs, struct arena *arena)
{
    struct table names = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    file_read(arena_printf(arena, "%s/dynamic_events", tracefs), &text);
    for (char *rest = arena_strdup(arena, buffer_text(&text)); rest;) {
        char *line = strsep(&rest, "\n");
        char *name = strsep(&line, " \t");
        strsep(&name, ":");
        char *slash = name ? strchr(name, '/') : NULL;
        if (slash) {
            *slash = ':';
            table_add(&names, arena, name, strlen(name));
        }
    }
    return names;
}

static struct error *list_events(const char *tracefs, struct arena *arena, struct listing *listing)
{
    *listing = (struct listing){0};
    const char *path = arena_printf(arena, "%s/available_events", tracefs);
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (!file_read(path, &text))
        return tracefs_error(errno, "read", path);
    struct table dynamic = dynamic_events(tracefs, arena);
    for (char *rest = arena_strdup(arena, buffer_text(&text)); rest;) {
        const char *name = strsep(&rest, "\n");
        if (!strchr(name, ':') || name[strspn(name, TEXT_LETTERS TEXT_DIGITS ":-")] ||
            table_has(&dynamic, name, strlen(name)))
            continue;
        struct listed_event event = {name, name};
        if (entered_function(name))
            event.plain_name =
                arena_printf(arena, POINT_SYSCALLS "%s", name_of_call(entered_function(name)));
        else if (text_starts_with(name, POINT_SYSCALLS EXIT))
            event.plain_name = NULL;
        listing->items = arena_grow(arena, listing->items, listing->count, sizeof event);
        listing->items[listing->count++] = event;
    }
    if (listing->count)
        qsort(listing->items, listing->count, sizeof *listing->items, compare_listed);
    return NULL;
}

struct error *tracepoint_names(const char *tracefs, struct arena *arena, struct strings *names)
{
    struct listing listing;
    TRY(list_events(tracefs, arena, &listing));
    *names = (struct strings){0};
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.items[i].plain_name)
            strings_add(names, arena, listing.items[i].plain_name);
    }
    return NULL;
}

/* The name of `event` that `pattern` is to be compared with, if it has one. */
static const char *name_for(struct pattern pattern, const struct listed_event *event)
{
    return text_starts_with(after_group(pattern.text), "sys_") ? event->name : event->plain_name;
}

static bool matches(struct pattern pattern, const struct listed_event *event)
{
    const char *name = name_for(pattern, event);
    const char *function = entered_function(event->name);
    return (name && pattern_matches(pattern, name)) ||
           (function && text_starts_with(pattern.text, POINT_SYSCALLS) &&
            strcmp(after_group(pattern.text), function) == 0);
}

static struct error *explain_absence(const struct tracepoint_search *search,
                                     const struct listing *listing, struct pattern pattern)
{
    const char *wanted = after_group(pattern.text);
    int group_length = (int)(wanted - pattern.text);
    bool is_call = text_starts_with(pattern.text, POINT_SYSCALLS);
    struct error *error =
        error_at(ERROR_NOT_FOUND, search->point->name_span, "no %s%s '%s' in the kernel",
                 is_call ? "system call" : "tracepoint", pattern.is_glob ? " matches" : "",
                 is_call ? wanted : pattern.text);
    /* A group's name would make the distance between short names seem small. */
    struct suggestion in_group = suggestion_for(wanted);
    struct suggestion anywhere = suggestion_for(pattern.text);
    const char *namesake = NULL;
    bool has_group = false;
    for (size_t i = 0; i < listing->count; i++) {
        const char *name = name_for(pattern, &listing->items[i]);
        if (name && strncmp(name, pattern.text, (size_t)group_length) == 0) {
            has_group = true;
            suggestion_offer(&in_group, after_group(name));
        } else if (name) {
            suggestion_offer(&anywhere, name);
            namesake = strcmp(after_group(name), wanted) == 0 ? name : namesake;
        }
    }
    if (in_group.best && !pattern.is_glob)
        return error_hint(error, "did you mean '%%%.*s%s'?", group_length, pattern.text,
                          in_group.best);
    if (namesake || (anywhere.best && !has_group && !pattern.is_glob))
        return error_hint(error, "did you mean '%%%s'?", namesake ? namesake : anywhere.best);
    if (has_group)
        return error_hint(error, "-F '%%%.*s*' lists them", group_length, pattern.text);
    if (is_call)
        return error_hint(error, "it was built without CONFIG_FTRACE_SYSCALLS; probe sys_NAME, or "
                                 "%%raw_syscalls:sys_enter");
    error_hint(error, "-F '%%*' lists them; a module's are there only while it is loaded, "
                      "and the events that -a adds are not among them");
    return error_hint(error, "for a USDT marker, name its program or library with -x");
}

static struct error *read_event(const struct tracepoint_search *search, const char *full_name,
                                struct tracepoint *tracepoint, struct event_format *format)
{
    tracepoint->group = arena_strndup(search->arena, full_name, strcspn(full_name, ":"));
    tracepoint->name = after_group(full_name);
    TRY(event_format_read(search->arena, search->tracefs, tracepoint->group, tracepoint->name,
                          format));
    tracepoint->id = format->id;
    return NULL;
}

/* rt_sigreturn does return, but as if from whatever the signal interrupted. */
static bool has_no_return(const struct listed_event *event)
{
    const char *function = entered_function(event->name);
    return !function || strcmp(function, "exit") == 0 || strcmp(function, "exit_group") == 0 ||
           strcmp(function, "rt_sigreturn") == 0;
}

struct error *tracepoints_too_many(const struct point_spec *point, uint64_t most_sites)
{
    return error_hint(error_at(ERROR_FAILED, point->span,
                               "this point has more than %" PRIu64 " site%s", most_sites,
                               most_sites == 1 ? "" : "s"),
                      "narrow it, or raise --max-probes");
}

static struct error *add_match(struct tracepoint_search *search, struct pattern pattern,
                               const struct listed_event *event)
{
    if (search->most_sites && search->count == search->most_sites)
        return tracepoints_too_many(search->point, search->most_sites);
    const char *function = entered_function(event->name);
    struct tracepoint_match match = {
        .name = after_group(pattern.is_glob ? name_for(pattern, event) : pattern.text),
        .enters_syscall = function != NULL};
    TRY(read_event(search, event->name, &match.tracepoint, &match.format));
    if (search->point->at_return)
        TRY(read_event(search, arena_printf(search->arena, POINT_SYSCALLS EXIT "%s", function),
                       &match.exit, &match.exit_format));
    search->found = arena_grow(search->arena, search->found, search->count, sizeof match);
    search->found[search->count++] = match;
    return NULL;
}

static struct error *add_matches(struct tracepoint_search *search, const struct listing *listing,
                                 struct pattern pattern, bool *is_taken)
{
    size_t matched = 0;
    size_t usable = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (!matches(pattern, &listing->items[i]))
            continue;
        matched++;
        if (search->point->at_return && has_no_return(&listing->items[i]))
            continue;
        usable++;
        if (!is_taken[i])
            TRY(add_match(search, pattern, &listing->items[i]));
        is_taken[i] = true;
    }
    if (matched && !usable)
        return error_hint(error_at(ERROR_FAILED, search->point->span, "'%s' never returns",
                                   after_group(pattern.text)),
                          "leave out %%return");
    return matched ? NULL : explain_absence(search, listing, pattern);
}

struct error *tracepoints_find(struct tracepoint_search *search)
{
    struct listing listing;
    TRY(list_events(search->tracefs, search->arena, &listing));
    bool *is_taken = arena_alloc(search->arena, listing.count * sizeof *is_taken);
    for (size_t i = 0; i < search->point->names.count; i++)
        TRY(add_matches(search, &listing, search->point->names.items[i], is_taken));
    return NULL;
}
