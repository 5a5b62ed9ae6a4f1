/* cmocka, and checks that say which row of a table failed. Unlike cmocka's own, they are known
 * not to return after a failure, so the static analyzer does not follow them further. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "base/error.h"

#define FAIL(...) check_failed(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))

/* `row` names the case. Either text may be NULL. */
#define CHECK_TEXT(row, actual, expected) check_text(__FILE__, __LINE__, row, actual, expected)
#define CHECK_NUMBER(row, actual, expected) check_number(__FILE__, __LINE__, row, actual, expected)
#define CHECK_SUCCESS(row, error) check_success(__FILE__, __LINE__, row, error)
/* The message must contain `message`, and some hint `hint` unless it is NULL. Destroys `error`. */
#define CHECK_ERROR(row, error, kind, message, hint)                                               \
    check_error(__FILE__, __LINE__, row, error, kind, message, hint)

/* A test whose `*state` is an arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, arena_set_up, arena_tear_down)

_Noreturn PRINTF_LIKE(3) void check_failed(const char *file, int line, const char *format, ...);
void check_text(const char *file, int line, const char *row, const char *actual,
                const char *expected);
void check_number(const char *file, int line, const char *row, uint64_t actual, uint64_t expected);
void check_success(const char *file, int line, const char *row, struct error *error);
void check_error(const char *file, int line, const char *row, struct error *error,
                 enum error_kind kind, const char *message, const char *hint);

int arena_set_up(void **state);
int arena_tear_down(void **state);
