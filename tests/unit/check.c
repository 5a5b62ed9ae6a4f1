#include "tests/unit/check.h"

#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *file, int line, const char *format, ...)
{
    char reason[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    /* Unlike fail_msg, this puts the reason in TAP output too. */
    _assert_true(false, reason, file, line);
    abort();
}

void check_text(const char *file, int line, const char *row, const char *actual,
                const char *expected)
{
    if (actual && expected ? strcmp(actual, expected) != 0 : actual != expected)
        check_failed(file, line, "%s: got `%s`, expected `%s`", row, actual ? actual : "(null)",
                     expected ? expected : "(null)");
}

void check_number(const char *file, int line, const char *row, uint64_t actual, uint64_t expected)
{
    if (actual != expected)
        check_failed(file, line, "%s: got %#" PRIx64 ", expected %#" PRIx64, row, actual, expected);
}

void check_success(const char *file, int line, const char *row, struct error *error)
{
    if (error)
        check_failed(file, line, "%s: %s", row, error->message);
}

static bool has_hint(const struct error *error, const char *hint)
{
    for (size_t i = 0; i < error->hints.count; i++) {
        if (strstr(error->hints.items[i], hint))
            return true;
    }
    return false;
}

void check_error(const char *file, int line, const char *row, struct error *error,
                 enum error_kind kind, const char *message, const char *hint)
{
    if (!error)
        check_failed(file, line, "%s: succeeded, expected `%s`", row, message);
    if (!strstr(error->message, message))
        check_failed(file, line, "%s: `%s` lacks `%s`", row, error->message, message);
    if (hint && !has_hint(error, hint))
        check_failed(file, line, "%s: no hint has `%s`", row, hint);
    if (error->kind != kind)
        check_failed(file, line, "%s: error of kind %d, expected %d", row, error->kind, kind);
    error_destroy(error);
}

int arena_set_up(void **state)
{
    *state = calloc(1, sizeof(struct arena));
    return *state ? 0 : -1;
}

int arena_tear_down(void **state)
{
    arena_deinit(*state);
    free(*state);
    return 0;
}
