#include "tests/fuzz/harness.h"

#include <locale.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/actions.h"
#include "cli/progress.h"
#include "run/seccomp.h"

void require(bool holds, const char *what)
{
    if (holds)
        return;
    __sanitizer_report_error_summary(what);
    abort();
}

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);
void __ubsan_on_report(void);

/* The end of an empty list is NULL + 0, which C2y defines and clang 14 still reports. */
void __ubsan_on_report(void)
{
    const char *kind;
    const char *message;
    const char *file;
    unsigned line;
    unsigned column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    if (strcmp(kind, "nullptr-with-offset") == 0)
        return;
    char summary[512];
    snprintf(summary, sizeof summary, "%s:%u: %s", file, line, message);
    require(false, summary);
}

/* The real one asks the kernel from a child, and forking a sanitized process is slow. This answer
 * gives the resolver more to do. */
bool seccomp_may_break_uretprobes(void)
{
    return true;
}

void require_success(struct error *error)
{
    if (error)
        require(false, error->message);
}

char *input_text(const uint8_t *data, size_t size)
{
    return strndup((const char *)data, size);
}

void input_text_free(char **text)
{
    free(*text);
}

struct memory_file input_file(const uint8_t *data, size_t size)
{
    struct memory_file file;
    require_success(memory_file_create(&file, (struct bytes){data, size}, "input"));
    return file;
}

struct error *parse_words(struct options *options, struct arena *arena, const char *const *words)
{
    static const char *const common[] = {"xprobe", "-q", "--no-debuginfod", "-o", "/dev/null"};
    struct strings all = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(common); i++)
        strings_add(&all, arena, common[i]);
    do
        strings_add(&all, arena, *words);
    while (*words++);
    struct error *error = options_parse(options, arena, (int)all.count - 1, (char **)all.items);
    options->progress = arena_alloc(arena, sizeof *options->progress);
    return error;
}

void run_words(const char *const *words)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct options options;
    int status = 0;
    struct error *error = parse_words(&options, &arena, words);
    if (!error) {
        require(options.action != ACTION_TRACE, "a fuzz target must not trace");
        error = action_chosen(&options, &status);
    }
    if (error) {
        require(*error->message, "an error has no message");
        report_error(error);
    }
}

bool is_plain_text(const char *text, size_t length)
{
    if (MB_CUR_MAX == 1)
        require(setlocale(LC_CTYPE, "C.UTF-8"), "there is no UTF-8 locale");
    for (size_t at = 0; at < length;) {
        wchar_t character;
        size_t taken = mbrtowc(&character, text + at, length - at, &(mbstate_t){0});
        if (taken == 0 || taken > length - at || (character < ' ' && character != '\n') ||
            (character >= 0x7f && character < 0xa0))
            return false;
        at += taken;
    }
    return true;
}
