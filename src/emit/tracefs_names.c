#include "emit/tracefs_names.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    LONGEST_EVENT_NAME = 63,
    LONGEST_FIELD_NAME = 32,
};

static size_t identifier_length(const char *text)
{
    return strspn(text, TEXT_LETTERS TEXT_DIGITS);
}

/* Joins the words of `text` with underscores. */
static const char *identifier(struct arena *arena, const char *text, size_t longest,
                              unsigned repeat)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    while (*(text += strcspn(text, TEXT_LETTERS TEXT_DIGITS))) {
        if (name.length || isdigit((unsigned char)*text))
            buffer_add_char(&name, '_');
        buffer_add(&name, text, identifier_length(text));
        text += identifier_length(text);
    }
    const char *suffix = repeat ? arena_printf(arena, "_%u", repeat) : "";
    return arena_printf(arena, "%.*s%s", (int)(longest - strlen(suffix)),
                        name.length ? buffer_text(&name) : "_", suffix);
}

const char *tracefs_default_group(struct arena *arena, const struct site *site)
{
    const struct object *object = site->object;
    if (site->marker)
        return arena_printf(arena, "sdt_%.*s", (int)strcspn(site->marker, ":"), site->marker);
    if (object->kind == OBJECT_KERNEL)
        return "probe";
    const char *file = basename(object->path);
    return arena_printf(arena, "probe_%.*s", (int)identifier_length(file), file);
}

const char *tracefs_event_name(struct arena *arena, const char *text, unsigned repeat)
{
    return identifier(arena, text, LONGEST_EVENT_NAME, repeat);
}

static bool is_free(const struct strings *taken, const char *name)
{
    static const char *const reserved[] = {
        "common_type", "common_flags", "common_preempt_count", "common_pid",
        "common_tgid", "__probe_ip",   "__probe_ret_ip",       "__probe_func",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(reserved); i++) {
        if (strcmp(reserved[i], name) == 0)
            return false;
    }
    for (size_t i = 0; i < taken->count; i++) {
        if (strcmp(taken->items[i], name) == 0)
            return false;
    }
    return true;
}

/* perf names an element after its array, which will do unless the array is named twice. */
static const char *without_index(struct arena *arena, const struct site *site, size_t index)
{
    const char *name = site->values[index].name;
    size_t length = identifier_length(name);
    if (name[length] != '[')
        return name;
    for (size_t i = 0; i < site->value_count; i++) {
        const char *other = site->values[i].name;
        if (i != index && identifier_length(other) == length && strncmp(other, name, length) == 0)
            return name;
    }
    return arena_strndup(arena, name, length);
}

const char *tracefs_field_name(struct arena *arena, const struct site *site, size_t index,
                               const char *type_suffix, struct strings *taken)
{
    const char *text = site->values[index].name;
    /* perf leaves tracefs's own operands without a name, and the kernel numbers them. A marker's
     * arguments keep their own numbers. */
    if (site->marker && text_starts_with(text, "$arg"))
        text = arena_strndup(arena, text + 1, identifier_length(text + 1));
    else if (strspn(text, "%@$+-\\" TEXT_DIGITS))
        text = arena_printf(arena, "arg%zu", index + 1);
    else if (type_suffix && !text[identifier_length(text)])
        text = arena_printf(arena, "%s_%s", text, type_suffix);
    else
        text = without_index(arena, site, index);

    for (unsigned repeat = 0;; repeat++) {
        const char *name = identifier(arena, text, LONGEST_FIELD_NAME, repeat);
        if (is_free(taken, name)) {
            strings_add(taken, arena, name);
            return name;
        }
    }
}
