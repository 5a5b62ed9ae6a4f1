#include "resolve/describe.h"

#include <inttypes.h>

#include "base/text.h"
#include "resolve/approach.h"
#include "resolve/function.h"
#include "resolve/lines.h"
#include "spec/spec.h"

struct question {
    struct image *image;
    struct arena *arena;
    uint64_t address;
};

static const char *declaring_file(Dwarf_Die die)
{
    return die.addr ? die_shorten_path(&die, die_declared_at(&die).file) : NULL;
}

static bool is_site_of(const struct question *question, const struct instance *instance)
{
    const struct image *image = question->image;
    Dwarf_Die function = instance->die;
    uint64_t past_prologue;
    if (approach_site_address(image, instance, instance->entry.address) == question->address)
        return true;
    return instance->kind == INSTANCE_OUT_OF_LINE && instance->position.kind == POSITION_CALL &&
           die_is_unoptimized(&function) &&
           lines_prologue_end(&function, instance->function_entry, &past_prologue) &&
           past_prologue == question->address;
}

/* What does not parse or resolve is only a wrong guess. */
static bool try_point(const struct question *question, const char *point,
                      struct description *description)
{
    struct probe_spec spec;
    struct point_search search = {
        .image = question->image, .arena = question->arena, .point = &spec.point};
    struct error *error = spec_parse(question->arena, point, &spec);
    if (!error)
        error = point_find(&search);
    for (size_t i = 0; !error && i < search.found.count; i++) {
        if (is_site_of(question, &search.found.items[i])) {
            *description = (struct description){point, declaring_file(search.found.items[i].die)};
            return true;
        }
    }
    error_destroy(error);
    return false;
}

/* Where `marker` starts, if it and then only digits end `text`. */
static char *numbered_suffix(char *text, const char *marker)
{
    char *last = strrchr(text, '_');
    if (!last || !text_starts_with(last, marker))
        return NULL;
    const char *digits = last + strlen(marker);
    return *digits && !digits[strspn(digits, TEXT_DIGITS)] ? last : NULL;
}

/* FUNC, FUNC__return or FUNC_L12, with any number of suffixes such as _1. */
static bool try_event(const struct question *question, const char *event,
                      struct description *description)
{
    static const char returns[] = "__return";
    char *name = arena_strdup(question->arena, event);
    while (!try_point(question, name, description)) {
        char *line = numbered_suffix(name, "_L");
        char *suffix = numbered_suffix(name, "_");
        size_t length = strlen(name);
        if (line)
            return try_point(question,
                             arena_printf(question->arena, "%.*s:%s", (int)(line - name), name,
                                          line + strlen("_L")),
                             description);
        if (length > strlen(returns) && strcmp(name + length - strlen(returns), returns) == 0)
            suffix = name + length - strlen(returns);
        if (!suffix)
            return false;
        *suffix = '\0';
    }
    return true;
}

static bool try_line(const struct question *question, Dwarf_Die *function,
                     struct description *description)
{
    Dwarf_Die unit = die_unit(function);
    struct lines lines = lines_of(&unit);
    unsigned first_line = die_declared_at(function).line;
    size_t last = lines_of_instruction(&lines, question->address);
    const char *name = dwarf_diename(function);
    for (size_t row = last; name && row < lines.count; row--) {
        unsigned line = lines_statement_line(&lines, row);
        if (lines_address(&lines, row) != question->address)
            break;
        if (line > first_line &&
            try_point(question, arena_printf(question->arena, "%s:%u", name, line - first_line),
                      description))
            return true;
    }
    return false;
}

static bool try_copies(const struct question *question, struct copy *copies, size_t count,
                       struct description *description)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_diename(&copies[i].die);
        if (name && try_point(question, name, description))
            return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (try_line(question, &copies[i].die, description))
            return true;
    }
    return false;
}

struct error *describe_address(struct image *image, struct arena *arena, uint64_t address,
                               const char *event, struct description *description)
{
    const struct question question = {image, arena, address};
    const struct symbol *symbol = symbols_containing(&image->symbols, address, event);
    struct copy *copies;
    size_t count;
    TRY(copies_at(image, arena, address, &copies, &count));
    *description = (struct description){.file = count ? declaring_file(copies[0].die) : NULL};

    /* The usual case needs no search, which matters for the thousands of events from a glob. */
    if (symbol && symbol->address + symbol->local_entry == address &&
        strcmp(symbol->name, event) == 0) {
        description->point = symbol->name;
        return NULL;
    }
    if (try_event(&question, event, description) ||
        try_copies(&question, copies, count, description) || !symbol ||
        try_point(&question, function_of_symbol(arena, symbol), description))
        return NULL;
    description->point =
        arena_printf(arena, "%s+%" PRIu64, symbol->name, address - symbol->address);
    return NULL;
}
