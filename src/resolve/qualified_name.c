#include "resolve/qualified_name.h"

#include <fnmatch.h>

#include "base/demangle.h"
#include "base/text.h"
#include "image/die_scopes.h"
#include "resolve/type_spelling.h"
#include "spec/name.h"

#define CONVERSION "operator "

static void add_part(struct name_path *path, struct arena *arena, struct name_part part)
{
    path->parts = arena_grow(arena, path->parts, path->count, sizeof part);
    path->parts[path->count++] = part;
}

/* Where `separator` is outside all brackets, or else the end. */
static const char *find_outside_brackets(const char *text, const char *separator)
{
    while (*text && !text_starts_with(text, separator))
        text += LARGER(name_bracket_length(text), (size_t)1);
    return text;
}

static size_t word_length(const char *text)
{
    if (name_operator_length(text))
        return name_operator_length(text);
    if (text_starts_with(text, CONVERSION))
        return (size_t)(find_outside_brackets(text, "(") - text);
    return LARGER(name_bracket_length(text), strcspn(text, "<({:"));
}

/* Takes one part off `*text`, with the :: behind it. */
static struct name_part take_part(struct arena *arena, const char **text)
{
    const char *next = *text + word_length(*text);
    struct name_part part = {.word = arena_strndup(arena, *text, (size_t)(next - *text))};
    /* {{closure}}, {closure#0} and {lambda(int)#1} */
    if (*part.word == '{') {
        const char *kind = part.word + strspn(part.word, "{");
        part.arguments = strchr(kind, '#');
        part.word = arena_printf(arena, "{{%.*s}}", (int)strspn(kind, TEXT_LETTERS), kind);
    }
    next += text_starts_with(next, " <");
    next += text_starts_with(next, "::<") && !text_starts_with(next, "::<impl ") ? 2 : 0;
    if (*next == '<' && name_bracket_length(next)) {
        part.arguments = arena_strndup(arena, next, name_bracket_length(next));
        next += name_bracket_length(next);
    }
    const char *end = find_outside_brackets(next, "::");
    if (end != next)
        part.signature = arena_strndup(arena, next, (size_t)(end - next));
    *text = *end ? end + 2 : end;
    return part;
}

/* A type such as &T or [T] is no path, and stays whole. */
static struct name_path path_of_type(struct arena *arena, const char *start, const char *end)
{
    const char *text = arena_strndup(arena, start, (size_t)(end - start));
    struct name_path path = {0};
    if (!is_identifier_character(*text) || text_starts_with(text, "dyn "))
        add_part(&path, arena, (struct name_part){.word = text});
    else
        while (*text)
            add_part(&path, arena, take_part(arena, &text));
    return path;
}

/* <Type>, <Type as Trait>, <impl Type> or <impl Trait for Type>, without the brackets. */
static void start_over_in_impl(struct arena *arena, const char *text, struct qualified_name *name)
{
    bool trait_first = text_starts_with(text, "impl ");
    const char *separator = trait_first ? " for " : " as ";
    text += trait_first ? strlen("impl ") : 0;
    const char *middle = find_outside_brackets(text, separator);
    name->path = path_of_type(arena, text, middle);
    name->trait = (struct name_path){0};
    if (!*middle)
        return;
    struct name_path second = path_of_type(arena, middle + strlen(separator), strchr(middle, 0));
    name->trait = trait_first ? name->path : second;
    name->path = trait_first ? second : name->path;
}

struct qualified_name qualified_name_parse(struct arena *arena, const char *text)
{
    /* A bracket that is never closed costs a scan to the end. */
    text = arena_strndup(arena, text, strnlen(text, DEMANGLE_LONGEST_NAME));
    struct qualified_name name = {.is_absolute = text_starts_with(text, "::")};
    text += name.is_absolute ? 2 : 0;
    do {
        size_t length = *text == '<' ? name_bracket_length(text) : 0;
        if (length && text_starts_with(text + length, "::")) {
            start_over_in_impl(arena, arena_strndup(arena, text + 1, length - 2), &name);
            text += length + 2;
        }
        struct name_part part = take_part(arena, &text);
        add_part(&name.path, arena, part);
        if (name.trait.count)
            add_part(&name.trait, arena, part);
    } while (*text);
    return name;
}

void qualified_name_mark_inline(struct qualified_name *name, struct strings namespaces)
{
    for (size_t i = 0; i + 1 < name->path.count; i++) {
        for (size_t j = 0; j < namespaces.count; j++)
            name->path.parts[i].is_inline |=
                strcmp(name->path.parts[i].word, namespaces.items[j]) == 0;
    }
}

/* The source need not name these. */
static bool is_transparent(const struct name_part *part)
{
    return part->is_inline || strcmp(part->word, ANONYMOUS_NAMESPACE) == 0 ||
           strcmp(part->word, "__cxx11") == 0 || strcmp(part->word, "__1") == 0;
}

static const char *spell(struct arena *arena, struct name_path path, bool with_arguments)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    for (const struct name_part *part = path.parts; part < path.parts + path.count; part++) {
        if (is_transparent(part))
            continue;
        buffer_printf(&text, "%s%s", text.length ? "::" : "", part->word);
        if (with_arguments && part->arguments && *part->arguments == '<')
            buffer_add_text(&text, part->arguments);
    }
    return arena_strdup(arena, buffer_text(&text));
}

const char *qualified_name_plain(struct arena *arena, const struct qualified_name *name)
{
    return spell(arena, name->path, false);
}

const char *qualified_name_with_arguments(struct arena *arena, const struct qualified_name *name)
{
    return spell(arena, name->path, true);
}

static bool fits(struct arena *arena, const char *wanted, const char *types)
{
    return !wanted || (types && type_spelling_matches(arena, wanted, types));
}

/* std::string is std::basic_string<char>, and std::ostream and their like go the same way. */
static bool is_short_for(const char *word, const struct name_part *part)
{
    return text_starts_with(part->word, "basic_") &&
           strcmp(part->word + strlen("basic_"), word) == 0 && part->arguments &&
           text_starts_with(part->arguments, "<char,");
}

static bool part_matches(struct arena *arena, const struct name_part *wanted,
                         const struct name_part *part)
{
    /* A conversion's name holds a type, and so may the first part in Rust. */
    bool has_type = strpbrk(part->word, " :");
    return (has_type ? fits(arena, wanted->word, part->word)
                     : strcmp(wanted->word, part->word) == 0 || is_short_for(wanted->word, part)) &&
           fits(arena, wanted->arguments, part->arguments) &&
           fits(arena, wanted->signature, part->signature);
}

static bool path_matches(struct arena *arena, struct name_path wanted, struct name_path path,
                         bool is_absolute)
{
    while (path.count && (wanted.count || is_absolute)) {
        const struct name_part *part = &path.parts[--path.count];
        if (wanted.count && part_matches(arena, &wanted.parts[wanted.count - 1], part))
            wanted.count--;
        else if (!is_transparent(part))
            return false;
    }
    return wanted.count == 0;
}

bool qualified_name_matches(struct arena *arena, const struct qualified_name *wanted,
                            const struct qualified_name *name)
{
    bool by_type = path_matches(arena, wanted->path, name->path, wanted->is_absolute);
    if (wanted->trait.count)
        return by_type && path_matches(arena, wanted->trait, name->trait, false);
    return by_type || path_matches(arena, wanted->path, name->trait, wanted->is_absolute);
}

static bool tail_fits_glob(const char *glob, const char *name)
{
    bool is_absolute = text_starts_with(glob, "::");
    bool takes_tails = !is_absolute && strstr(glob, "::");
    while (fnmatch(glob + (is_absolute ? 2 : 0), name, 0) != 0) {
        name = find_outside_brackets(name, "::");
        if (!*name || !takes_tails)
            return false;
        name += 2;
    }
    return true;
}

bool qualified_name_fits_glob(struct arena *arena, const char *glob, const char *name)
{
    struct qualified_name parsed = qualified_name_parse(arena, name);
    struct name_part *last = qualified_name_last(&parsed);
    const struct name_path paths[] = {
        parsed.path, strstr(glob, "::") ? parsed.trait : (struct name_path){last, 1}};
    bool with_signature = strchr(glob, '(') && last->signature;
    for (size_t i = 0; i < ARRAY_LENGTH(paths) && paths[i].count; i++) {
        const char *text = spell(arena, paths[i], strchr(glob, '<'));
        if (tail_fits_glob(glob, text) ||
            (with_signature &&
             tail_fits_glob(glob, arena_printf(arena, "%s%s", text, last->signature))))
            return true;
    }
    return strchr(glob, '<') && fnmatch(glob, name, 0) == 0;
}
