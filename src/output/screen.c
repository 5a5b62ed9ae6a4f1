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
    if (ioctl(screen->fd, TIOCGWINSZ, &size) != 0 || !size.ws_col || size.ws_row < 4)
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
    escape_name(out, text);
    screen_ink(screen, out, INK_PLAIN);
}

/* A line that is too long ends in a mark, or a cut number would pass for a smaller one. */
static void add_fitted(struct buffer *out, const char *line, size_t length, size_t columns)
{
    size_t kept = length;
    size_t column = 0;
    for (size_t at = 0; at < length; at++) {
        if (line[at] == '\033')
            at += strcspn(line + at, "m");
        else if ((line[at] & 0xc0) != 0x80 && ++column == columns)
            kept = at;
    }
    buffer_add(out, line, column > columns ? kept : length);
    if (column > columns)
        buffer_add_text(out, memchr(line, '\033', length) ? "…\033[0m" : "…");
    buffer_add_char(out, '\n');
}

/* The cursor is left on an empty line above the view. What a COMMAND prints meanwhile then pushes
 * the next view down, and is not erased by it. */
void screen_redraw(struct screen *screen, struct buffer *out, struct buffer *view)
{
    struct winsize size = size_of(screen);
    size_t room = size.ws_row - 3U;
    size_t lines = 0;
    buffer_add_text(out, ERASE_BELOW WRAP_OFF "\n");
    for (const char *line = buffer_text(view), *end; (end = strchr(line, '\n')); line = end + 1) {
        if (++lines <= room)
            add_fitted(out, line, (size_t)(end - line), size.ws_col);
    }
    if (lines > room)
        buffer_printf(out, "... %zu more lines; --top N shows fewer keys\n", lines - room);
    screen->drawn_lines = SMALLER(lines, room + 1) + 1;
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
