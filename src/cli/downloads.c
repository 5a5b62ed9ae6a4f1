#include "cli/downloads.h"

enum {
    UNNOTICED_WAIT_MS = 1000,
    LINE_PAUSE_MS = 5000,
    KB = 1000,
    MB = KB * KB
};

static const char *size_text(struct arena *arena, long bytes)
{
    return bytes < MB ? arena_printf(arena, "%ld kB", (bytes + KB - 1) / KB)
                      : arena_printf(arena, "%.1f MB", (double)bytes / MB);
}

/* The numbers come first, where a narrow terminal does not cut them off. */
static const char *describe(struct arena *arena, const struct download_progress *progress)
{
    if (progress->bytes == 0)
        return arena_printf(arena, "asking %s for %s", progress->server, progress->what);
    const char *amount = size_text(arena, progress->bytes);
    if (progress->total)
        amount = arena_printf(arena, "%s of %s", amount, size_text(arena, progress->total));
    return arena_printf(arena, "downloading (%s) %s from %s", amount, progress->what,
                        progress->server);
}

static void show(void *context, const struct download_progress *progress)
{
    struct download_display *display = context;
    CLEANUP(arena_deinit) struct arena arena = {0};
    bool is_live = report_has_status_line();
    display->progress->is_paused = !progress->is_last;
    if (display->verbosity < VERBOSITY_NORMAL)
        return;
    if (progress->is_last) {
        display->next_line_ms = 0;
        if (is_live)
            report_status(NULL);
        if (progress->is_complete)
            report_note(display->verbosity, VERBOSITY_NORMAL, "downloaded %s from %s (%s)",
                        progress->what, progress->server, size_text(&arena, progress->bytes));
    } else if (is_live) {
        if (progress->bytes || progress->waited_ms >= UNNOTICED_WAIT_MS)
            report_status(describe(&arena, progress));
    } else if (progress->bytes && progress->waited_ms >= display->next_line_ms) {
        display->next_line_ms = progress->waited_ms + LINE_PAUSE_MS;
        report_note(display->verbosity, VERBOSITY_NORMAL, "%s", describe(&arena, progress));
    }
}

static void warn(const char *text)
{
    report_warning("%s", text);
}

struct download_listener download_display_listener(struct download_display *display)
{
    return (struct download_listener){display, show, warn};
}
