#include "run/kernel_lists.h"

#include "base/system.h"
#include "image/tracefs_mount.h"

void kernel_lists_deinit(struct kernel_lists *lists)
{
    arena_deinit(&lists->arena);
}

/* A line is "NAME", perhaps with "RANGE\t" before it and " [MODULE]" after it. */
static void read_names(struct kernel_list *list, struct arena *arena, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    list->was_read = true;
    if (!path || !file_read(path, &text))
        return;
    for (const char *line = buffer_text(&text); *line;) {
        size_t first = strcspn(line, "\t\n");
        const char *name = line[first] == '\t' ? line + first + 1 : line;
        table_add(&list->names, arena, name, strcspn(name, " \n"));
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
}

bool kernel_lists_blacklisted(struct kernel_lists *lists, const char *function)
{
    if (!lists->blacklisted.was_read)
        read_names(&lists->blacklisted, &lists->arena, "/sys/kernel/debug/kprobes/blacklist");
    return table_has(&lists->blacklisted.names, function, strlen(function));
}

static const char *traceable_list_path(struct arena *arena)
{
    const char *tracefs;
    struct error *error = tracefs_find(arena, &tracefs);
    const char *path = error ? NULL : arena_printf(arena, "%s/available_filter_functions", tracefs);
    error_destroy(error);
    return path;
}

bool kernel_lists_notrace(struct kernel_lists *lists, const char *function)
{
    struct kernel_list *list = &lists->traceable;
    if (!list->was_read)
        read_names(list, &lists->arena, traceable_list_path(&lists->arena));
    return list->names.count && !table_has(&list->names, function, strlen(function));
}
