/* Errors as values. A function that can fail returns `struct error *`, and NULL is success.
 * An error carries its cause, the text to underline, and the cure; only src/cli prints it. */
#pragma once

#include <stddef.h>

#include "base/arena.h"
#include "base/attributes.h"

enum error_kind {
    ERROR_USAGE,     /* The command line is wrong, whatever the system holds. */
    ERROR_NOT_FOUND, /* A name matched nothing here; the caller may look elsewhere. */
    ERROR_FAILED,
};

/* A stretch of what the user typed. `text` is the whole line. */
struct span {
    const char *text;
    size_t start;
    size_t length;
};

/* Arguments for "%.*s". */
#define SPAN_TEXT(span) (int)(span).length, (span).text + (span).start

struct error {
    enum error_kind kind;
    const char *message;
    struct span span; /* text is NULL when there is nothing to underline */
    struct strings hints;
    struct arena arena;
};

NEVER_NULL MUST_CHECK PRINTF_LIKE(2) struct error *error_create(enum error_kind kind,
                                                                const char *format, ...);
NEVER_NULL MUST_CHECK PRINTF_LIKE(3) struct error *error_at(enum error_kind kind, struct span span,
                                                            const char *format, ...);
/* "WHAT: description of errno". */
NEVER_NULL MUST_CHECK PRINTF_LIKE(2) struct error *error_from_errno(int number, const char *format,
                                                                    ...);
void error_destroy(struct error *error);

/* Puts the caret on `span`, and returns `error`. */
NEVER_NULL struct error *error_underline(struct error *error, struct span span);
/* Adds a line under the message, and returns `error`. */
NEVER_NULL PRINTF_LIKE(2) struct error *error_hint(struct error *error, const char *format, ...);

/* Returns the error of `call` from the enclosing function, if there is one. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *try_error = (call);                                                          \
        if (try_error)                                                                             \
            return try_error;                                                                      \
    } while (0)
