#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"
#include "base/text.h"

#define RUST_HASH "17h"
#define RUST_HASH_DIGITS 16

const char *symbol_suffix(const char *symbol)
{
    const char *dot = strchr(symbol, '.');
    if (!dot || !text_starts_with(symbol, "_ZN"))
        return dot;
    for (const char *hash = dot; (hash = strstr(hash, RUST_HASH)); hash++) {
        const char *digits = hash + strlen(RUST_HASH);
        if (strspn(digits, TEXT_DIGITS "abcdef") == RUST_HASH_DIGITS &&
            digits[RUST_HASH_DIGITS] == 'E')
            return strchr(digits, '.');
    }
    return dot;
}

struct output {
    struct buffer text;
    jmp_buf too_long;
};

/* libiberty's callback interfaces keep all their state on the stack, and cannot be told to stop. */
static void collect(const char *text, size_t length, void *context)
{
    struct output *output = context;
    if (output->text.length + length > DEMANGLE_LONGEST_NAME)
        longjmp(output->too_long, 1);
    buffer_add(&output->text, text, length);
}

static bool run_demanglers(const char *symbol, int options, struct output *output)
{
    if (setjmp(output->too_long))
        return false;
    /* Rust's older symbols are valid in C++ too. */
    if (rust_demangle_callback(symbol, 0, collect, output))
        return true;
    output->text.length = 0;
    return cplus_demangle_v3_callback(symbol, options, collect, output);
}

const char *demangle(struct arena *arena, const char *symbol, bool with_parameters)
{
    if (!is_mangled(symbol))
        return NULL;
    const char *suffix = symbol_suffix(symbol);
    if (suffix)
        symbol = arena_strndup(arena, symbol, (size_t)(suffix - symbol));
    struct output output = {0};
    const char *name =
        run_demanglers(symbol, with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0, &output)
            ? demangle_shorten(arena, buffer_text(&output.text))
            : NULL;
    buffer_deinit(&output.text);
    return name;
}

const char *demangle_for_display(struct arena *arena, const char *symbol, bool with_parameters)
{
    const char *name = demangle(arena, symbol, with_parameters);
    if (!name)
        return symbol;
    const char *suffix = symbol_suffix(symbol);
    return suffix ? arena_printf(arena, "%s%s", name, suffix) : name;
}

const char *demangle_shorten(struct arena *arena, const char *name)
{
    static const struct {
        const char *spelled_out;
        const char *usual;
    } names[] = {
        {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
         "std::string"},
        {"std::basic_string_view<char, std::char_traits<char> >", "std::string_view"},
    };
    CLEANUP(buffer_deinit) struct buffer text = {0};
    while (*name) {
        const char *next = name;
        for (size_t i = 0; *name == 's' && next == name && i < ARRAY_LENGTH(names); i++) {
            size_t length = strlen(names[i].spelled_out);
            /* A constructor goes by its class's real name. */
            if (strncmp(name, names[i].spelled_out, length) != 0 || name[length] == ':')
                continue;
            buffer_add_text(&text, names[i].usual);
            next += length + text_starts_with(name + length, " >");
        }
        if (text_starts_with(name, "[abi:") && strchr(name, ']'))
            next = strchr(name, ']') + 1;
        if (next == name)
            buffer_add_char(&text, *next++);
        name = next;
    }
    return arena_strdup(arena, buffer_text(&text));
}

const char *demangle_function(struct arena *arena, const char *symbol)
{
    static const char marker[] = "thunk to ";
    const char *name = demangle(arena, symbol, true);
    const char *thunk = name && text_starts_with(symbol, "_ZT") ? strstr(name, marker) : NULL;
    return thunk ? thunk + strlen(marker) : name;
}

enum structor demangle_structor(const char *symbol)
{
    /* These two put a few words on the stack for each character, unchecked. */
    if (!text_starts_with(symbol, "_Z") || strlen(symbol) > DEMANGLE_RECURSION_LIMIT)
        return STRUCTOR_OTHER;
    enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(symbol);
    enum gnu_v3_ctor_kinds constructor = is_gnu_v3_mangled_ctor(symbol);
    if (destructor == gnu_v3_deleting_dtor)
        return STRUCTOR_DELETING;
    if (destructor == gnu_v3_complete_object_dtor || constructor == gnu_v3_complete_object_ctor)
        return STRUCTOR_COMPLETE;
    return destructor == gnu_v3_base_object_dtor || constructor == gnu_v3_base_object_ctor
               ? STRUCTOR_BASE
               : STRUCTOR_OTHER;
}
