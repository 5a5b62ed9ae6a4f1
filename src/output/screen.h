/* What text may do because it goes to a terminal: colour, filling the width, and redrawing. A
 * zeroed struct is a file or a pipe. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

enum color_choice {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER
};

enum ink {
    INK_PLAIN,
    INK_HEADING,
    INK_EVENT,
    INK_BAR,
    INK_ASIDE,
};

struct screen {
    int fd;
    bool is_terminal;
    bool has_color;
    size_t drawn_lines; /* of a view that is still there, below the cursor */
};

struct screen screen_of(int fd, enum color_choice color);

/* 0 unless it is a terminal. It is asked each time, since a window can be resized. */
size_t screen_columns(const struct screen *screen);

void screen_ink(const struct screen *screen, struct buffer *out, enum ink ink);
/* Escaped, and back to plain afterwards. */
void screen_add(const struct screen *screen, struct buffer *out, enum ink ink, const char *text);

/* Draws as much of `view` as fits in place of the last one. */
void screen_redraw(struct screen *screen, struct buffer *out, struct buffer *view);
/* Makes way for text that stays, either in place of the last view or below it. */
void screen_leave(struct screen *screen, struct buffer *out, bool keeps_view);
