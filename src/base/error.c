#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

__attribute__((format(printf, 2, 0))) static const char *
format_text(struct error *error, const char *format, va_list arguments)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    return arena_strdup(&error->arena, buffer_text(&text));
}

__attribute__((format(printf, 2, 0))) static struct error *
create(enum error_kind kind, const char *format, va_list arguments)
{
    struct error *error = memory_zeroed(sizeof *error);
    error->kind = kind;
    error->message = format_text(error, format, arguments);
    return error;
}

struct error *error_create(enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(kind, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_at(enum error_kind kind, struct span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(kind, format, arguments);
    va_end(arguments);
    return error_underline(error, span);
}

struct error *error_underline(struct error *error, struct span span)
{
    error->span = span;
    error->span.text = arena_strdup(&error->arena, span.text);
    return error;
}

struct error *error_from_errno(int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = create(ERROR_FAILED, format, arguments);
    va_end(arguments);
    const char *cause = strerror(number);
    error->message = arena_printf(&error->arena, "%s: %c%s", error->message,
                                  tolower((unsigned char)cause[0]), cause + 1);
    return number == EMFILE ? error_hint(error, "raise the limit on open files (ulimit -n)")
                            : error;
}

void error_destroy(struct error *error)
{
    if (!error)
        return;
    arena_deinit(&error->arena);
    free(error);
}

struct error *error_hint(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strings_add(&error->hints, &error->arena, format_text(error, format, arguments));
    va_end(arguments);
    return error;
}
