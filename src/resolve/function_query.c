#include "resolve/function_query.h"

#include "base/demangle.h"
#include "base/text.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "image/function_lookup.h"
#include "image/go_table.h"
#include "resolve/function.h"
#include "spec/name.h"

/* A symbol spells its words out, but for Rust's own types and a few classes in std. */
static bool is_spelled_out(const char *word, bool is_last)
{
    return !word[strspn(word, TEXT_LETTERS TEXT_DIGITS)] && !text_starts_with(word, "basic_") &&
           strcmp(word, "allocator") != 0 &&
           (is_last ||
            (strlen(word) > strlen("usize") && !strstr(word, "string") && !strstr(word, "stream")));
}

static const char *find_clue(struct name_path path)
{
    for (size_t i = path.count; i-- > 0;) {
        const char *word = path.parts[i].word + (*path.parts[i].word == '~');
        if (is_spelled_out(word, i + 1 == path.count))
            return word;
    }
    return NULL;
}

/* Demangling is slow. */
static bool may_match(const struct function_query *query, const char *symbol)
{
    return !query->clue || strstr(symbol, query->clue);
}

static void find_stem(struct function_query *query)
{
    const char *word = qualified_name_last(&query->qualified)->word;
    bool is_operator = name_operator_length(word) || text_starts_with(word, "operator ");
    query->stem_is_whole = !is_operator && *word != '{';
    query->stem = query->stem_is_whole ? word : is_operator ? "operator" : "{";
}

struct function_query function_query_for(struct image *image, struct arena *arena,
                                         struct pattern name)
{
    struct function_query query = {.image = image, .arena = arena, .name = name};
    bool is_kernel = image && image->is_kernel;
    query.is_go = image && !is_kernel && (name.is_glob || strchr(name.text, '.')) &&
                  !strstr(name.text, "::") && elf_has_go(image->file.elf);
    if (query.is_go)
        query.go = go_name_wanted(arena, name);
    /* A kernel is searched for C alone, and quickly, unless the name says otherwise. */
    query.is_qualified = !query.is_go && (!is_kernel || strstr(name.text, "::"));
    if (name.is_glob || !query.is_qualified)
        return query;
    const char *demangled = symbol_suffix(name.text) ? NULL : demangle(arena, name.text, true);
    query.is_mangled = demangled != NULL;
    query.qualified =
        qualified_name_parse(arena, demangled ? demangled : demangle_shorten(arena, name.text));
    find_stem(&query);
    query.clue = find_clue(query.qualified.path);
    return query;
}

bool function_query_is_broad(const struct function_query *query)
{
    return query->name.is_glob || query->is_go || (query->stem && !query->stem_is_whole);
}

struct error *function_query_units(const struct function_query *query, struct units *units)
{
    struct unit_index *index = &query->image->units;
    if (function_query_is_broad(query))
        return units_that_may_name(index, query->arena, NULL, units);
    return query->stem ? units_with_template(index, query->arena, query->stem, units)
                       : units_with_function(index, query->arena, query->name.text, units);
}

/* Rust's older symbols leave out the generic arguments, which `own_name` from DWARF has. Returns
 * the title, or NULL. */
static const char *match_qualified(const struct function_query *query, struct arena *scratch,
                                   const char *full_name, const char *own_name)
{
    struct qualified_name name = qualified_name_parse(scratch, full_name);
    struct name_part *last = qualified_name_last(&name);
    if (own_name && !last->arguments) {
        struct qualified_name own = qualified_name_parse(scratch, own_name);
        last->arguments = qualified_name_last(&own)->arguments;
    }
    bool matches = query->name.is_glob
                       ? qualified_name_fits_glob(scratch, query->name.text, full_name)
                       : qualified_name_matches(scratch, &query->qualified, &name);
    if (!matches)
        return NULL;
    return query->name.is_glob ? qualified_name_plain(query->arena, &name) : query->name.text;
}

static bool has_stem(const struct function_query *query, const char *name)
{
    return !query->stem || (text_starts_with(name, query->stem) &&
                            (!query->stem_is_whole || strchr("<", name[strlen(query->stem)])));
}

/* Without its inline namespaces, as in fmt::format for fmt::v9::format. */
static const char *name_as_called(const struct function_query *query, struct arena *scratch,
                                  Dwarf_Die *function)
{
    struct strings namespaces = die_inline_namespaces(query->image, scratch, function);
    if (namespaces.count == 0)
        return "";
    struct qualified_name name =
        qualified_name_parse(scratch, die_function_name(query->image, scratch, function, true));
    qualified_name_mark_inline(&name, namespaces);
    const char *signature = qualified_name_last(&name)->signature;
    return arena_printf(scratch, "%s%s", qualified_name_with_arguments(scratch, &name),
                        signature ? signature : "");
}

static const char *match_entry(struct function_query *query, Dwarf_Die *function, const char *name)
{
    const char *symbol = die_mangled_name(function);
    if (query->is_mangled)
        return symbol && strcmp(symbol, query->name.text) == 0 ? symbol : NULL;
    if (symbol && !may_match(query, symbol))
        return NULL;
    Dwarf_Die origin = die_origin(function);
    void **verdict = table_at(&query->verdicts, query->arena, &origin.addr, sizeof origin.addr);
    if (!*verdict) {
        CLEANUP(arena_deinit) struct arena scratch = {0};
        bool has_scope = strstr(query->name.text, "::");
        const char *title = match_qualified(
            query, &scratch, die_function_name(query->image, &scratch, &origin, true), name);
        if (!title && has_scope)
            title =
                match_qualified(query, &scratch, name_as_called(query, &scratch, &origin), name);
        *verdict = (void *)(title ? title : "");
    }
    return *(const char *)*verdict ? *verdict : NULL;
}

struct function_match function_query_entry(struct function_query *query, Dwarf_Die *function,
                                           bool is_c)
{
    const char *name = dwarf_diename(function);
    if (!name)
        return (struct function_match){0};
    if (query->is_go)
        return (struct function_match){go_name_matches(&query->go, name) ? name : NULL, NULL};
    /* DWARF's name may have :: too, among template arguments. */
    if (pattern_matches(query->name, name) &&
        (!query->name.is_glob || !strstr(query->name.text, "::")))
        return (struct function_match){.name = name};
    if (!query->is_qualified || (is_c && !query->qualified.is_absolute) || !has_stem(query, name))
        return (struct function_match){0};
    const char *title = match_entry(query, function, name);
    return (struct function_match){title ? name : NULL, title};
}

static struct function_match match_mangled(const struct function_query *query,
                                           const struct symbol *symbol)
{
    if (!may_match(query, symbol->name) || symbol_is_fragment(symbol))
        return (struct function_match){0};
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const char *full_name = demangle_function(&scratch, symbol->name);
    const char *title = full_name ? match_qualified(query, &scratch, full_name, NULL) : NULL;
    return (struct function_match){title ? function_of_symbol(query->arena, symbol) : NULL, title};
}

struct function_match function_query_symbol(const struct function_query *query,
                                            const struct symbol *symbol)
{
    if (query->is_go)
        return (struct function_match){
            go_name_matches(&query->go, symbol->name) ? symbol->name : NULL, NULL};
    if (query->is_qualified && !query->is_mangled && is_mangled(symbol->name) &&
        !is_mangled(query->name.text))
        return match_mangled(query, symbol);
    if (!query->name.is_glob) {
        const char *name = query->name.text + (query->qualified.is_absolute ? 2 : 0);
        return (struct function_match){symbol_is_function(symbol, name) ? name : NULL, NULL};
    }
    const char *name = function_of_symbol(query->arena, symbol);
    bool matches = !symbol_is_fragment(symbol) && pattern_matches(query->name, name);
    return (struct function_match){matches ? name : NULL, NULL};
}

struct error *function_query_refuse_call(const struct function_query *query, struct span span)
{
    const char *name = query->name.text;
    size_t length = strcspn(name, "(");
    if (!name[length] || span.length != strlen(name) ||
        !symbols_have_function(&query->image->symbols, arena_strndup(query->arena, name, length)))
        return NULL;
    return error_hint(error_at(ERROR_USAGE, (struct span){span.text, span.start + length, 1},
                               "syntax error: expected a space after the name of the function"),
                      "spaces separate the parts of a probe: 'vfs_read count file->f_flags'");
}
