#include "image/field_type.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "image/named_type.h"

enum {
    WORD_SIZE = 8
};

/* A type that only the kernel's debug information describes. */
struct deferred_type {
    struct type type;
    const struct kernel_opener *kernel;
    const char *keyword;
    const char *name;
};

/* A declaration without its qualifiers. */
struct declaration {
    const char *keyword;
    const char *name;
    unsigned stars;
};

/* The other spellings of C's types, and the typedefs that system calls take, which are part of the
 * ABI and the same on each 64-bit architecture. */
static const struct {
    const char *built_in;
    const char *names[9];
} synonyms[] = {
    {"int", {"signed", "pid_t", "clockid_t", "timer_t", "mqd_t", "key_t", "key_serial_t", "rwf_t"}},
    {"unsigned int", {"unsigned", "uid_t", "gid_t", "qid_t"}},
    {"unsigned short", {"umode_t"}},
    {"long", {"long long", "long int", "off_t", "loff_t", "__kernel_old_time_t"}},
    {"unsigned long", {"unsigned long long", "aio_context_t", "old_sigset_t"}},
};

static bool is_one_of(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count && words[i]; i++) {
        if (strcmp(word, words[i]) == 0)
            return true;
    }
    return false;
}

static struct declaration parse(struct arena *arena, const char *text)
{
    static const char *const qualifiers[] = {"const", "volatile", "__user", "__iomem", "__rcu"};
    static const char *const keywords[] = {"struct", "union", "enum"};
    struct declaration declaration = {0};
    CLEANUP(buffer_deinit) struct buffer name = {0};
    while (*text) {
        size_t length = strspn(text, TEXT_LETTERS TEXT_DIGITS);
        const char *word = arena_strndup(arena, text, length);
        declaration.stars += *text == '*';
        text += length ? length : 1;
        if (is_one_of(word, keywords, ARRAY_LENGTH(keywords)))
            declaration.keyword = word;
        else if (length && !is_one_of(word, qualifiers, ARRAY_LENGTH(qualifiers)))
            buffer_printf(&name, "%s%s", name.length ? " " : "", word);
    }
    declaration.name = arena_strdup(arena, buffer_text(&name));
    return declaration;
}

static struct type *well_known(struct arena *arena, struct declaration declaration)
{
    if (declaration.keyword)
        return NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++) {
        if (is_one_of(declaration.name, synonyms[i].names, ARRAY_LENGTH(synonyms[i].names)))
            return type_built_in(arena, synonyms[i].built_in);
    }
    return type_built_in(arena, declaration.name);
}

static struct error *look_up(const struct deferred_type *deferred, struct type **found)
{
    struct image *image;
    TRY(deferred->kernel->open(deferred->kernel->context, &image));
    TRY(named_type_find(image, (Dwarf_Die){0}, deferred->keyword, deferred->name, found));
    return type_complete(*found);
}

static struct error *complete_whole(struct type *type)
{
    struct type *found;
    TRY(look_up((struct deferred_type *)type, &found));
    *type = *found;
    return NULL;
}

/* Without its names, an enum is still a number. */
static struct error *complete_enum(struct type *type)
{
    struct type *found;
    struct error *error = look_up((struct deferred_type *)type, &found);
    if (!error) {
        type->enumerators = found->enumerators;
        type->enumerator_count = found->enumerator_count;
    }
    error_destroy(error);
    return NULL;
}

static bool is_enum(struct declaration declaration)
{
    return declaration.keyword && strcmp(declaration.keyword, "enum") == 0;
}

/* A typedef passes for a struct until it is completed: nothing can be computed from one. */
static struct type *defer(struct arena *arena, const struct kernel_opener *kernel,
                          struct declaration declaration)
{
    struct deferred_type *deferred = arena_alloc(arena, sizeof *deferred);
    const char *name = declaration.keyword
                           ? arena_printf(arena, "%s %s", declaration.keyword, declaration.name)
                           : declaration.name;
    *deferred = (struct deferred_type){
        .type = {.kind = TYPE_STRUCT,
                 .name = name,
                 .identity = deferred,
                 .complete = complete_whole},
        .kernel = kernel,
        .keyword = declaration.keyword,
        .name = declaration.name,
    };
    if (is_enum(declaration)) {
        deferred->type.kind = TYPE_ENUM;
        deferred->type.size = sizeof(int);
        deferred->type.complete = complete_enum;
    }
    return &deferred->type;
}

static struct type *declared(struct arena *arena, const struct kernel_opener *kernel,
                             struct declaration declaration)
{
    struct type *type = well_known(arena, declaration);
    if (!type)
        type = defer(arena, kernel, declaration);
    for (unsigned i = 0; i < declaration.stars; i++)
        type = type_pointer_to(arena, type);
    return type;
}

static bool is_scalar(const struct type *type)
{
    return type->kind == TYPE_POINTER || type_is_integral(type);
}

struct type *field_type_declared(struct arena *arena, const struct kernel_opener *kernel,
                                 const char *declaration)
{
    struct type *type = declared(arena, kernel, parse(arena, declaration));
    /* The typedefs that remain are pointers, such as cap_user_data_t. Any other shows every bit. */
    if (!is_scalar(type))
        type = type_pointer_to(arena, type_built_in(arena, "void"));
    type->name = declaration;
    return type;
}

/* The format has the last word on size and sign. NULL if it is neither a number nor a pointer. */
static struct type *scalar(struct arena *arena, const struct kernel_opener *kernel,
                           const struct event_field *field, uint64_t size)
{
    struct declaration declaration = parse(arena, field->type);
    struct type *type = declared(arena, kernel, declaration);
    if (size == 0 && is_scalar(type))
        size = type->size;
    if (size == 0 || size > WORD_SIZE || (size & (size - 1)))
        return NULL;
    if (type->kind == TYPE_ENUM)
        type->size = size;
    else if (!is_scalar(type) && declaration.keyword)
        return NULL;
    else if (!is_scalar(type) || type->size != size)
        type = type_integer(arena, size, false);
    type->is_signed = field->is_signed && type->kind != TYPE_POINTER;
    type->name = field->type;
    return type;
}

struct type *field_type(struct arena *arena, const struct kernel_opener *kernel,
                        const struct event_field *field)
{
    uint64_t size = field->size;
    if (field->storage != FIELD_SCALAR)
        size = field->element_count ? size / field->element_count : 0;
    struct type *element = scalar(arena, kernel, field, size);
    if (element && field->storage == FIELD_SCALAR)
        return element;

    /* What is not understood is shown as its bytes. */
    bool is_bytes = !element;
    element = is_bytes ? type_built_in(arena, "u8") : element;
    bool is_inside = field->storage == FIELD_SCALAR || field->storage == FIELD_ARRAY;
    uint64_t count = is_inside ? field->size / element->size : 0;
    struct type *array = type_array_of(arena, element, count, count == 0);
    if (is_bytes && field->storage != FIELD_ARRAY)
        array->name = field->type;
    return array;
}
