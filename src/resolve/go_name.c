#include "resolve/go_name.h"

#include "base/text.h"
#include "spec/name.h"

#define SHAPE "go.shape."

struct split_name {
    struct buffer plain;
    struct buffer arguments;
};

static void split_name_deinit(struct split_name *name)
{
    buffer_deinit(&name->plain);
    buffer_deinit(&name->arguments);
}

/* Before Go 1.20, a shape ends in its position: go.shape.int_0. */
static size_t position_length(const char *text)
{
    size_t length = *text == '_' ? 1 + strspn(text + 1, TEXT_DIGITS) : 0;
    return length > 1 && text[length] && strchr(",]", text[length]) ? length : 0;
}

static void add_arguments(struct buffer *out, const char *text, size_t length)
{
    bool has_shapes = text_starts_with(text, "[" SHAPE);
    for (const char *end = text + length; text < end;) {
        if (text_starts_with(text, SHAPE))
            text += strlen(SHAPE);
        else if (has_shapes && position_length(text))
            text += position_length(text);
        else if (*text++ != '\\')
            buffer_add_char(out, text[-1]);
    }
}

static void split(const char *text, struct split_name *name)
{
    for (const char *next = text; *next;) {
        bool after_word = next > text && is_identifier_character(next[-1]);
        const char *bracket = next + (*next == '\\');
        size_t length = after_word && *bracket == '[' ? name_bracket_length(bracket) : 0;
        if (length) {
            if (!text_starts_with(bracket, "[..."))
                add_arguments(&name->arguments, bracket, length);
            next = bracket + length;
        } else if (text_starts_with(next, "%2e")) {
            buffer_add_char(&name->plain, '.');
            next += strlen("%2e");
        } else {
            buffer_add_char(&name->plain, *next++);
        }
    }
}

struct go_name go_name_wanted(struct arena *arena, struct pattern name)
{
    CLEANUP(split_name_deinit) struct split_name parts = {0};
    split(name.text, &parts);
    const char *plain = arena_strdup(arena, buffer_text(&parts.plain));
    return (struct go_name){name.is_glob ? pattern_from(arena, plain)
                                         : (struct pattern){.text = plain},
                            arena_strdup(arena, buffer_text(&parts.arguments))};
}

bool go_name_matches(const struct go_name *wanted, const char *function)
{
    if (!strpbrk(function, "[%"))
        return !*wanted->arguments && pattern_matches(wanted->plain, function);
    CLEANUP(split_name_deinit) struct split_name parts = {0};
    split(function, &parts);
    return (!parts.arguments.length || strstr(function, SHAPE)) &&
           pattern_matches(wanted->plain, buffer_text(&parts.plain)) &&
           (!*wanted->arguments || strcmp(wanted->arguments, buffer_text(&parts.arguments)) == 0);
}
