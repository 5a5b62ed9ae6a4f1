#include "cli/report.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/escape.h"

static void add_line(struct buffer *out, const char *prefix, const char *text)
{
    buffer_add_text(out, prefix);
    escape_name(out, text);
    buffer_add_char(out, '\n');
}

/* In one write, so that a COMMAND's output does not land in the middle. */
static void print(struct buffer *text)
{
    fwrite(text->data, 1, text->length, stderr);
}

/* Adds part of a probe on one line, and returns how many columns that took. */
static size_t add_excerpt(struct buffer *out, const char *text, size_t length)
{
    CLEANUP(buffer_deinit) struct buffer flat = {0};
    for (size_t i = 0; i < length; i++)
        buffer_add_char(&flat, (char)(isspace((unsigned char)text[i]) ? ' ' : text[i]));
    size_t start = out->length;
    escape_plain(out, flat.data, flat.length);
    return utf8_count_characters(out->data + start, out->length - start);
}

static void add_caret(struct buffer *out, struct span span)
{
    const char *rest = span.text + span.start + span.length;
    buffer_add_text(out, "  ");
    size_t before = add_excerpt(out, span.text, span.start);
    size_t width = add_excerpt(out, span.text + span.start, span.length);
    add_excerpt(out, rest, strlen(rest));
    buffer_add_text(out, "\n  ");
    buffer_repeat(out, ' ', before);
    buffer_add_char(out, '^');
    buffer_repeat(out, '~', width ? width - 1 : 0);
    buffer_add_char(out, '\n');
}

int report_error(struct error *error)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    add_line(&text, "xprobe: ", error->message);
    if (error->span.text)
        add_caret(&text, error->span);
    for (size_t i = 0; i < error->hints.count; i++)
        add_line(&text, "  ", error->hints.items[i]);
    print(&text);

    int status = error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    error_destroy(error);
    return status;
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments)
{
    CLEANUP(buffer_deinit) struct buffer message = {0};
    CLEANUP(buffer_deinit) struct buffer line = {0};
    buffer_vprintf(&message, format, arguments);
    add_line(&line, prefix, buffer_text(&message));
    print(&line);
}

void report_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("xprobe: warning: ", format, arguments);
    va_end(arguments);
}

void report_warnings(const struct strings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        report_warning("%s", warnings->items[i]);
}

void report_note(enum verbosity verbosity, enum verbosity needed, const char *format, ...)
{
    if (verbosity < needed)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("xprobe: ", format, arguments);
    va_end(arguments);
}

bool report_has_status_line(void)
{
    const char *terminal = getenv("TERM");
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           (foreground <= 0 || foreground == getpgrp());
}

void report_status(const char *text)
{
    CLEANUP(buffer_deinit) struct buffer line = {0};
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (text) {
        buffer_add_text(&line, "xprobe: ");
        escape_name(&line, text);
    }
    /* A line that wraps cannot be redrawn. No character takes more columns than bytes. */
    size_t length = size.ws_col ? SMALLER(line.length, size.ws_col - 1U) : line.length;
    while (length && length < line.length && (line.data[length] & 0xc0) == 0x80)
        length--;
    fprintf(stderr, "\r%.*s\033[K", (int)length, buffer_text(&line));
}

bool report_would_block(void)
{
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 0;
}
