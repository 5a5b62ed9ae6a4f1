#include "image/sequence.h"

#include "base/text.h"

enum {
    WORD_BITS = 64,
    STD_STRING_SIZE = 32
};

/* A number or a pointer, somewhere inside a struct. */
struct word {
    struct type *type;
    uint64_t bit_offset;
};

static bool is_whole_struct(struct type *type)
{
    return type->kind == TYPE_STRUCT && type_is_complete(type);
}

/* The first member, at any depth, that has the name, or with NULL is a pointer. */
static struct word find_word(struct type *type, const char *name, unsigned *steps)
{
    for (size_t i = 0; i<type->member_count && * steps> 0; i++) {
        const struct member *member = &type->members[i];
        struct word word = {member->type, 0};
        --*steps;
        if (member->type->kind == TYPE_STRUCT)
            word = is_whole_struct(member->type) ? find_word(member->type, name, steps)
                                                 : (struct word){0};
        else if (name ? !member->name || strcmp(member->name, name) != 0
                      : member->type->kind != TYPE_POINTER)
            continue;
        if (word.type && word.type->size == WORD_BITS / 8)
            return (struct word){word.type, member->bit_offset + word.bit_offset};
    }
    return (struct word){0};
}

static struct word word_named(struct type *type, const char *name)
{
    enum {
        MOST_STEPS = 64
    };
    return find_word(type, name, &(unsigned){MOST_STEPS});
}

static void describe(struct type *type, enum sequence_kind kind, const char *data_name,
                     const char *length_name)
{
    struct word data = word_named(type, data_name);
    struct word length = word_named(type, length_name);
    if (data.type && data.type->kind == TYPE_POINTER && length.type)
        type->sequence = (struct sequence){.kind = kind,
                                           .element = data.type->target,
                                           .data_offset = data.bit_offset,
                                           .length_offset = length.bit_offset,
                                           .has_end = length.type->kind == TYPE_POINTER};
}

static void recognize_cxx(struct type *type, const char *tag)
{
    if (text_starts_with(tag, "basic_string<char,"))
        describe(type, SEQUENCE_C_TEXT, "_M_p", "_M_string_length");
    else if (text_starts_with(tag, "basic_string_view<char,"))
        describe(type, SEQUENCE_TEXT, "_M_str", "_M_len");
    else if (text_starts_with(tag, "vector<") && !text_starts_with(tag, "vector<bool,"))
        describe(type, SEQUENCE_LIST, "_M_start", "_M_finish");
}

/* What a Rust pointer's name says that it points to; NULL for any other name. */
static const char *pointee_of(const char *tag)
{
    static const char *const pointers[] = {"&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"};
    for (size_t i = 0; i < ARRAY_LENGTH(pointers); i++) {
        if (text_starts_with(tag, pointers[i]))
            return tag + strlen(pointers[i]);
    }
    return NULL;
}

static bool is_rust_text(const char *pointee)
{
    static const char *const texts[] = {"str", "std::path::Path", "std::ffi::os_str::OsStr"};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        if (text_starts_with(pointee, texts[i]) && strchr(",>", pointee[strlen(texts[i])]))
            return true;
    }
    return false;
}

static void recognize_rust(struct type *type, const char *space, const char *tag)
{
    static const char *const owned_texts[][2] = {
        {"alloc::string", "String"}, {"std::path", "PathBuf"}, {"std::ffi::os_str", "OsString"}};
    const char *pointee = pointee_of(tag);
    if (pointee && (*pointee == '[' || is_rust_text(pointee))) {
        describe(type, *pointee == '[' ? SEQUENCE_LIST : SEQUENCE_TEXT, "data_ptr", "length");
    } else if (strcmp(space, "alloc::vec") == 0 && text_starts_with(tag, "Vec<") &&
               type->first_argument) {
        describe(type, SEQUENCE_LIST, NULL, "len");
        /* Newer libraries keep a pointer to bytes. */
        type->sequence.element = type->first_argument;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(owned_texts); i++) {
        if (strcmp(space, owned_texts[i][0]) == 0 && strcmp(tag, owned_texts[i][1]) == 0)
            describe(type, SEQUENCE_TEXT, NULL, "len");
    }
}

/* Go's compiler gives a named string or slice the same members, and no other struct has a
 * kind of its own. */
static void recognize_go(struct type *type)
{
    enum {
        GO_SLICE = 23,
        GO_STRING = 24
    };
    if (type->go_kind == GO_STRING)
        describe(type, SEQUENCE_TEXT, "str", "len");
    else if (type->go_kind == GO_SLICE)
        describe(type, SEQUENCE_LIST, "array", "len");
}

void sequence_recognize(struct arena *arena, struct type *type, const char *space, const char *tag)
{
    if (type->language == LANGUAGE_GO)
        recognize_go(type);
    else if (type->language == LANGUAGE_RUST)
        recognize_rust(type, space, tag);
    else if (strcmp(space, "std") == 0 || strcmp(space, "std::__cxx11") == 0)
        recognize_cxx(type, tag);
    if (type->sequence.kind != SEQUENCE_LIST && type->sequence.kind != SEQUENCE_NONE)
        type->sequence.element = type_built_in(arena, "char");
}

bool sequence_define(struct arena *arena, struct type *type, const char *space, const char *tag)
{
    if (strcmp(space, "std::__cxx11") != 0 ||
        strcmp(tag, "basic_string<char, std::char_traits<char>, std::allocator<char> >") != 0)
        return false;
    const struct member members[] = {
        {.name = "_M_p", .type = type_pointer_to(arena, type_built_in(arena, "char"))},
        {.name = "_M_string_length",
         .type = type_built_in(arena, "size_t"),
         .bit_offset = WORD_BITS},
    };
    type->members = arena_copy(arena, members, sizeof members);
    type->member_count = ARRAY_LENGTH(members);
    type->size = STD_STRING_SIZE;
    type->passed_by_address = true;
    sequence_recognize(arena, type, space, tag);
    return true;
}
