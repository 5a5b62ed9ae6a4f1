#include "run/kernel_lists.h"

#include "base/system.h"
#include "base/text.h"
#include "image/tracefs_mount.h"

void kernel_lists_deinit(struct kernel_lists *lists)
{
    arena_deinit(&lists->arena);
}

/* A line is "NAME", perhaps with "RANGE\t" before it and a space and more after it. */
static void read_names(struct kernel_list *list, struct arena *arena, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    list->was_read = true;
    list->is_known = path && file_read(path, &text);
    if (!list->is_known)
        return;
    for (const char *line = buffer_text(&text); *line;) {
        const char *name = text_starts_with(line, "0x") ? line + strcspn(line, "\t\n") : line;
        name += *name == '\t';
        table_add(&list->names, arena, name, strcspn(name, " \n"));
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
}

static bool lacks(const struct kernel_list *list, const char *function)
{
    return list->is_known && !table_has(&list->names, function, strlen(function));
}

bool kernel_lists_blacklisted(struct kernel_lists *lists, const char *function)
{
    if (!lists->blacklisted.was_read)
        read_names(&lists->blacklisted, &lists->arena, "/sys/kernel/debug/kprobes/blacklist");
    return table_has(&lists->blacklisted.names, function, strlen(function));
}

static const char *in_tracefs(struct arena *arena, const char *file)
{
    const char *tracefs;
    struct error *error = tracefs_find(arena, &tracefs);
    const char *path = error ? NULL : arena_printf(arena, "%s/%s", tracefs, file);
    error_destroy(error);
    return path;
}

bool kernel_lists_notrace(struct kernel_lists *lists, const char *function)
{
    struct kernel_list *list = &lists->traceable;
    if (!list->was_read)
        read_names(list, &lists->arena, in_tracefs(&lists->arena, "available_filter_functions"));
    return lacks(list, function);
}

/* The functions in use are far fewer than those that could be, but have to be read each time. */
bool kernel_lists_lacks_hook(struct kernel_lists *lists, const char *function)
{
    enum {
        MOST_READINGS = 32
    };
    if (lists->traceable.was_read || ++lists->readings > MOST_READINGS)
        return kernel_lists_notrace(lists, function);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct kernel_list hooked = {0};
    read_names(&hooked, &arena, in_tracefs(&arena, "enabled_functions"));
    return lacks(&hooked, function);
}
