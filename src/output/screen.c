#include "output/screen.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/escape.h"

/* Without the space, tmux takes it in the top corner for a clear, and keeps the view as history. */
#define ERASE_BELOW "\r \033[J\r"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

struct screen screen_of(int fd, enum color_choice color)
{
    const char *kind = getenv("TERM");
    const char *no_color = getenv("NO_COLOR");
    bool is_terminal = isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
    return (struct screen){
        .fd = fd,
        .is_terminal = is_terminal,
        .has_color =
            color == COLOR_AUTO ? is_terminal && !(no_color && *no_color) : color == COLOR_ALWAYS,
    };
}

static struct winsize size_of(const struct screen *screen)
{
    struct winsize size;
    if (ioctl(screen->fd, TIOCGWINSZ, &size) != 0 || !size.ws_col || size.ws_row < 3)
        return (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

size_t screen_columns(const struct screen *screen)
{
    return screen->is_terminal ? size_of(screen).ws_col : 0;
}

void screen_ink(const struct screen *screen, struct buffer *out, enum ink ink)
{
    static const char *const codes[] = {[INK_PLAIN] = "\033[0m",
                                        [INK_HEADING] = "\033[1m",
                                        [INK_EVENT] = "\033[36m",
                                        [INK_BAR] = "\033[32m",
                                        [INK_ASIDE] = "\033[2m"};
    if (screen->has_color)
        buffer_add_text(out, codes[ink]);
}

void screen_add(const struct screen *screen, struct buffer *out, enum ink ink, const char *text)
{
    screen_ink(screen, out, ink);
    escape_plain(out, text, strlen(text));
    screen_ink(screen, out, INK_PLAIN);
}

/* The cursor is left at the top of the view. What a COMMAND prints meanwhile then pushes the next
 * view down, and is not erased by it. */
void screen_redraw(struct screen *screen, struct buffer *out, const struct buffer *view)
{
    size_t room = size_of(screen).ws_row - 2U;
    size_t lines = 0;
    size_t shown = 0;
    for (size_t at = 0; at < view->length; at++) {
        if (view->data[at] == '\n' && ++lines <= room)
            shown = at + 1;
    }
    buffer_add_text(out, ERASE_BELOW WRAP_OFF);
    buffer_add(out, view->data, shown);
    if (lines > room)
        buffer_printf(out, "... %zu more lines; --top N shows fewer keys\n", lines - room);
    screen->drawn_lines = SMALLER(lines, room + 1);
    buffer_printf(out, WRAP_ON "\033[%zuA", screen->drawn_lines);
}

void screen_leave(struct screen *screen, struct buffer *out, bool keeps_view)
{
    if (!screen->drawn_lines)
        return;
    buffer_repeat(out, '\n', keeps_view ? screen->drawn_lines + 1 : 0);
    buffer_add_text(out, ERASE_BELOW);
    screen->drawn_lines = 0;
}
