/* The type model. It names no debug format: a reader fills it in, and supplies members and
 * enumerators on demand, since one kernel struct reaches thousands of others. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_BOOL,
    TYPE_ENUM,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_STRUCT, /* unions and classes too */
    TYPE_FUNCTION,
    TYPE_OTHER, /* complex numbers, vectors and the like */
};

/* Where it makes a difference to a type. */
enum language {
    LANGUAGE_C, /* or any that is not listed */
    LANGUAGE_CXX,
    LANGUAGE_RUST,
    LANGUAGE_GO,
};

#define MEMBER_SLOT_UNKNOWN UINT64_MAX

/* From an object to a virtual base, whose distance is in a vtable. */
struct virtual_step {
    const struct virtual_step *before;
    uint64_t bit_offset; /* of the class that has the base, after the step before */
    uint64_t vtable_slot;
};

struct member {
    const char *name; /* NULL for an anonymous struct or union, or a base class */
    struct type *type;
    uint64_t bit_offset;
    unsigned bit_size; /* 0 unless it is a bitfield */
    bool is_base;
    bool is_tagged;       /* a variant that one value of the enum's tag stands for */
    uint64_t vtable_slot; /* 0 unless it is a virtual base; see cxx_class_vtable_slot */
    uint64_t tag;

    /* Set by type_named_members. */
    const char *base_name;              /* of the class that declares it, if that is a base */
    const struct virtual_step *through; /* if set, `bit_offset` counts from where that leads */
};

/* Of a Rust enum with data, whose members are its variants. */
struct variants {
    struct member tag; /* its type is NULL if there is one variant */
    bool is_unknown;
};

enum sequence_kind {
    SEQUENCE_NONE,
    SEQUENCE_LIST,
    SEQUENCE_TEXT,
    SEQUENCE_C_TEXT, /* a NUL follows it */
};

/* Of a struct that points to elements, and knows how many there are. The offsets are in bits. */
struct sequence {
    enum sequence_kind kind;
    struct type *element;
    uint64_t data_offset;
    uint64_t length_offset;
    bool has_end; /* in place of a length, a pointer past the last */
};

struct enumerator {
    const char *name;
    uint64_t number;
};

/* Typedefs and qualifiers survive only in `name`. */
struct type {
    enum type_kind kind;
    const char *name; /* as C writes it */
    uint64_t size;    /* a struct's or an array's is known after type_complete */
    uint64_t declared_alignment;
    const void *identity; /* of a struct or enum: the same under every typedef in a unit */
    const char *tag;      /* its own name, or NULL */
    enum language language;
    unsigned go_kind; /* as reflect.Kind counts */
    bool is_signed;
    bool is_plain_char;
    bool is_long_double;

    struct type *target; /* what it points to, or its element */
    uint64_t element_count;
    bool open_ended; /* an array that may run past element_count */

    /* Known after type_complete. */
    struct member *members;
    size_t member_count;
    bool copied_as_bytes;   /* a struct that is passed as C passes one; some C++ classes are not */
    bool passed_by_address; /* those that are known not to be */
    struct type *first_argument; /* of a template */
    struct sequence sequence;
    const struct variants *variants;
    struct enumerator *enumerators;
    size_t enumerator_count;

    /* Cleared once it has succeeded. */
    struct error *(*complete)(struct type *type);
};

struct parameter {
    const char *name; /* NULL if it has none */
    struct type *type;
};

struct prototype {
    struct type *result;
    struct parameter *parameters;
    size_t count;
    bool is_variadic;
};

MUST_CHECK struct error *type_complete(struct type *type);
/* Tries to make it so. */
bool type_is_complete(struct type *type);
void type_add_member(struct arena *arena, struct type *type, struct member member);

/* `name` may be NULL. */
NEVER_NULL struct type *type_simple(struct arena *arena, enum type_kind kind, const char *name,
                                    uint64_t size);
/* Adds "const" or "volatile" to its name. */
void type_qualify(struct arena *arena, struct type *type, const char *qualifier);
/* Before C99, a struct's last member of one element stood for a flexible array. */
void type_open_last_member(struct type *type);
/* In C it is an int, unless it is too large for one. */
NEVER_NULL struct type *type_of_enumerator(struct arena *arena, struct type *enumeration,
                                           uint64_t number);
struct type *type_pointer_to(struct arena *arena, struct type *target);
struct type *type_array_of(struct arena *arena, struct type *element, uint64_t count,
                           bool open_ended);

/* C's own types, as in "unsigned long", and the usual names of fixed sizes, such as u8, uint8_t
 * and size_t. NULL for any other name. */
struct type *type_built_in(struct arena *arena, const char *name);
/* `size` is 1, 2, 4, 8 or 16. */
NEVER_NULL struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed);

/* Whether values of the two are laid out and shown in the same way. */
bool type_is_alike(const struct type *a, const struct type *b);
bool type_is_integral(const struct type *type);

/* The members that one can name, with those of anonymous members and bases in their place. One
 * that its bare name does not mean is called Base::name. */
MUST_CHECK struct error *type_named_members(struct type *type, struct arena *arena,
                                            struct member **members, size_t *count);
