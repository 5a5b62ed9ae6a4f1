#include "run/tracefs_events.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "image/tracefs_mount.h"

struct error *tracefs_events_open(struct tracefs_events *events, struct arena *arena)
{
    *events = (struct tracefs_events){.arena = arena, .lock_fd = -1};
    return tracefs_find(arena, &events->folder);
}

void tracefs_events_close(struct tracefs_events *events)
{
    fd_close(&events->lock_fd);
}

struct error *tracefs_events_lock(struct tracefs_events *events)
{
    events->lock_fd = open(events->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (events->lock_fd < 0 || flock(events->lock_fd, LOCK_EX) != 0)
        return tracefs_error(errno, "lock", events->folder);
    return NULL;
}

static const char *path_of(const struct tracefs_events *events, const char *file)
{
    return arena_printf(events->arena, "%s/%s", events->folder, file);
}

static const char *file_for(enum object_kind kind)
{
    return kind == OBJECT_KERNEL ? "kprobe_events" : "uprobe_events";
}

static struct error *read_lines(const struct tracefs_events *events, const char *file,
                                struct strings *lines)
{
    CLEANUP(buffer_deinit) struct buffer contents = {0};
    const char *path = path_of(events, file);
    *lines = (struct strings){0};
    if (!file_read(path, &contents))
        return errno == ENOENT ? NULL : tracefs_error(errno, "read", path);
    for (char *rest = arena_strdup(events->arena, buffer_text(&contents)); rest && *rest;)
        strings_add(lines, events->arena, strsep(&rest, "\n"));
    return NULL;
}

struct error *tracefs_events_read(const struct tracefs_events *events, enum object_kind kind,
                                  struct strings *lines)
{
    return read_lines(events, file_for(kind), lines);
}

struct error *tracefs_events_names(const struct tracefs_events *events, struct strings *names)
{
    TRY(read_lines(events, "available_events", names));
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        int group_length = (int)strcspn(name, ":");
        if (name[group_length])
            names->items[i] =
                arena_printf(events->arena, "%.*s/%s", group_length, name, name + group_length + 1);
    }
    return NULL;
}

struct error *tracefs_events_write(const struct tracefs_events *events, enum object_kind kind,
                                   const char *line, int *refusal)
{
    const char *path = path_of(events, file_for(kind));
    CLEANUP(fd_close) int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return error_hint(error_create(ERROR_FAILED, "this kernel has no %s", path),
                          "it was built without CONFIG_%cPROBE_EVENTS; see xprobe --check",
                          kind == OBJECT_KERNEL ? 'K' : 'U');
    if (fd < 0)
        return tracefs_error(errno, "write to", path);
    const char *text = arena_printf(events->arena, "%s\n", line);
    *refusal = write(fd, text, strlen(text)) < 0 ? errno : 0;
    return NULL;
}

bool tracefs_events_is_enabled(const struct tracefs_events *events, const char *group,
                               const char *event)
{
    CLEANUP(globfree) glob_t switches = {0};
    const char *pattern =
        arena_printf(events->arena, "%s{,/instances/*,/instances/.[!.]*}/events/%s/%s/enable",
                     events->folder, group, event);
    if (glob(pattern, GLOB_BRACE, NULL, &switches) != 0)
        return false;
    for (size_t i = 0; i < switches.gl_pathc; i++) {
        /* "0*" is an event that only runs its triggers. */
        CLEANUP(buffer_deinit) struct buffer state = {0};
        if (file_read(switches.gl_pathv[i], &state) && strpbrk(buffer_text(&state), "1*"))
            return true;
    }
    return false;
}

struct error *tracefs_events_in_use(const struct tracefs_events *events, const char *group,
                                    const char *event)
{
    return error_hint(
        error_create(ERROR_FAILED, "cannot delete %s:%s: it is in use", group, event),
        "stop the perf or other tool that has it open, or: echo 0 >%s/events/%s/%s/enable",
        events->folder, group, event);
}

struct error *tracefs_events_remove(const struct tracefs_events *events, enum object_kind kind,
                                    const char *group, const char *event)
{
    int refusal = 0;
    TRY(tracefs_events_write(events, kind, arena_printf(events->arena, "-:%s/%s", group, event),
                             &refusal));
    if (refusal == 0 || refusal == ENOENT)
        return NULL;
    return refusal == EBUSY ? tracefs_events_in_use(events, group, event)
                            : error_from_errno(refusal, "cannot delete %s:%s", group, event);
}

/* An entry of the log is three lines: the message, the command, and a caret under the command. */
const char *tracefs_events_complaint(const struct tracefs_events *events, const char *line,
                                     size_t *index)
{
    static const char command_label[] = "  Command: ";
    static const char message_label[] = "error: ";
    struct strings log;
    error_destroy(read_lines(events, "error_log", &log));
    if (log.count < 3)
        return NULL;
    const char **entry = &log.items[log.count - 3];
    const char *message = strstr(entry[0], message_label);
    size_t indent = strlen(command_label);
    size_t column = strcspn(entry[2], "^");
    if (!message || !text_starts_with(entry[1], command_label) || column < indent)
        return NULL;
    /* Older kernels cut a long command short. */
    if (!text_starts_with(line, entry[1] + indent))
        return NULL;
    *index = column - indent;
    return message + strlen(message_label);
}
