#include "emit/tracefs_operand.h"

#include <inttypes.h>
#include <string.h>

/* From the kernel's trace_probe.h. Four of its 16 fetch instructions may go to other steps. */
enum {
    LONGEST_OPERAND = 63,
    MOST_ELEMENTS = 64,
    MOST_LOADS = 12,
};

static const char needs_entry[] = "tracefs keeps nothing from a call's entry until its return";

struct translation {
    struct arena *arena;
    const struct site *site;
    struct symbol_namer namer;
    bool type_was_chosen;
    const char *refusal; /* the first reason; whatever is made after it is junk */
    unsigned loads;
};

/* What tracefs reads for a leaf: a register, a constant, or else the memory at `address`. */
struct leaf {
    const struct fetch *direct;
    const struct fetch *address;
    enum address_space space;
    unsigned bytes; /* that the type covers */
    const char *type;
};

static const char *refuse(struct translation *translation, const char *reason)
{
    if (!translation->refusal)
        translation->refusal = reason;
    return "";
}

static const char *global_text(struct translation *translation, uint64_t address)
{
    const struct site *site = translation->site;
    const char *place = tracefs_global_place(translation->arena, site, translation->namer, address);
    if (!place)
        return refuse(translation, "tracefs finds a module's global only by a name that the "
                                   "kernel lists once, and it has none");
    return arena_printf(translation->arena, "@%s", place);
}

static const char *number_text(struct translation *translation, const struct fetch *fetch);

static const char *memory_text(struct translation *translation, const struct fetch *address,
                               enum address_space space)
{
    if (++translation->loads > MOST_LOADS)
        return refuse(translation, "it follows more pointers than tracefs allows");
    uint64_t offset;
    const struct fetch *base = fetch_split_offset(address, &offset);
    if (base->op == FETCH_LOAD_BIAS)
        return global_text(translation, offset);
    /* The kernel keeps an offset in an int. */
    if (extend_bits(offset, 32, true) != offset)
        return refuse(translation, "its offset is too large for tracefs");
    bool backwards = (int64_t)offset < 0;
    bool crosses = space == SPACE_USER && translation->site->object->kind == OBJECT_KERNEL;
    return arena_printf(translation->arena, "%c%s%" PRIu64 "(%s)", backwards ? '-' : '+',
                        crosses ? "u" : "", backwards ? -offset : offset,
                        number_text(translation, base));
}

static const char *number_text(struct translation *translation, const struct fetch *fetch)
{
    struct arena *arena = translation->arena;
    if (fetch->op == FETCH_UNAVAILABLE)
        return refuse(translation, arena_printf(arena, "it cannot be read there (%s)",
                                                status_text(fetch->status)));
    if (fetch->op == FETCH_CONSTANT)
        return arena_printf(arena, "\\%" PRId64, (int64_t)fetch->number);
    if (fetch->op == FETCH_REGISTER)
        return arena_printf(arena, "%%%s",
                            translation->site->object->arch->registers[fetch->number].name);
    if (fetch->op == FETCH_LOAD && fetch->bits == 64)
        return memory_text(translation, fetch->left, fetch->space);
    if (fetch->op == FETCH_AT_ENTRY || fetch->op == FETCH_DURATION)
        return refuse(translation, needs_entry);
    if (fetch->op == FETCH_FACT || fetch->op == FETCH_PID_NUMBER || fetch->op == FETCH_CALL)
        return refuse(translation, "of the built-in variables, tracefs has only $comm");
    return refuse(translation, "it has to be computed, and tracefs has no arithmetic");
}

/* Some bits of `source`, and what fills the bits above them. */
struct field {
    const struct fetch *source;
    unsigned shift;
    unsigned width;
    enum {
        FILL_NOTHING,
        FILL_ZEROS,
        FILL_SIGN
    } fill;
};

static void keep_low_bits(struct field *field, unsigned bits)
{
    if (field->shift < bits && bits < field->shift + field->width) {
        field->width = bits - field->shift;
        field->fill = FILL_ZEROS;
    }
}

static bool has_constant(const struct fetch *fetch, enum fetch_op op)
{
    return fetch->op == op && fetch->right->op == FETCH_CONSTANT;
}

/* Compilers write an extension as a mask, or as a shift up and down again. */
static struct fetch as_extension(const struct fetch *fetch)
{
    uint64_t number = fetch->right ? fetch->right->number : 0;
    if (has_constant(fetch, FETCH_AND) && number && (number & (number + 1)) == 0)
        return (struct fetch){.op = FETCH_ZERO_EXTEND,
                              .bits = (unsigned)__builtin_popcountll(number),
                              .left = fetch->left};
    bool is_signed = has_constant(fetch, FETCH_SHIFT_RIGHT_SIGNED);
    if ((is_signed || has_constant(fetch, FETCH_SHIFT_RIGHT)) && number < 64 &&
        has_constant(fetch->left, FETCH_SHIFT_LEFT) && fetch->left->right->number == number)
        return (struct fetch){.op = is_signed ? FETCH_SIGN_EXTEND : FETCH_ZERO_EXTEND,
                              .bits = 64 - (unsigned)number,
                              .left = fetch->left->left};
    return *fetch;
}

/* Takes the outermost operation off the source, if all that it does is pick bits. */
static bool peel(struct field *field)
{
    struct fetch fetch = as_extension(field->source);
    if (has_constant(&fetch, FETCH_SHIFT_RIGHT) && fetch.right->number < 64 - field->shift) {
        keep_low_bits(field, 64 - (unsigned)fetch.right->number);
        field->shift += (unsigned)fetch.right->number;
    } else if (fetch.op == FETCH_ZERO_EXTEND && field->shift < fetch.bits) {
        keep_low_bits(field, fetch.bits);
    } else if (fetch.op != FETCH_SIGN_EXTEND) {
        return false;
    } else if (fetch.bits < field->shift + field->width) {
        if (field->shift || field->fill == FILL_ZEROS)
            return false;
        field->width = fetch.bits;
        field->fill = FILL_SIGN;
    }
    field->source = fetch.left;
    return true;
}

static unsigned container_bits(unsigned bits)
{
    unsigned container = 8;
    while (container < bits)
        container *= 2;
    return container;
}

static const char *integer_type(struct translation *translation, const struct value *value,
                                struct field field)
{
    bool is_whole = field.shift == 0 && field.width == container_bits(field.width);
    bool is_signed = value->kind == VALUE_SIGNED && field.fill != FILL_ZEROS;
    if (is_signed ? !is_whole : field.fill == FILL_SIGN)
        return refuse(translation, "tracefs cannot extend its sign");
    if (!is_whole)
        return arena_printf(translation->arena, "b%u@%u/%u", field.width, field.shift,
                            container_bits(field.shift + field.width));
    if (value->kind == VALUE_CHAR)
        return "char";
    bool is_hex =
        value->kind == VALUE_HEX || (value->kind != VALUE_SIGNED && !translation->type_was_chosen);
    return arena_printf(translation->arena, "%s%u",
                        is_signed ? "s"
                        : is_hex  ? "x"
                                  : "u",
                        field.width);
}

static struct leaf integer_leaf(struct translation *translation, const struct value *value)
{
    struct field field = {.source = value->fetch, .width = 8 * value->size};
    while (peel(&field))
        continue;
    struct leaf leaf = {.direct = field.source};
    if (field.source->op == FETCH_LOAD && field.shift < field.source->bits) {
        keep_low_bits(&field, field.source->bits);
        leaf = (struct leaf){.address = field.source->left, .space = field.source->space};
    }
    leaf.bytes = container_bits(field.shift + field.width) / 8;
    leaf.type = integer_type(translation, value, field);
    return leaf;
}

static const char *why_no_type(const struct value *value)
{
    switch (value->kind) {
    case VALUE_SIGNED:
    case VALUE_UNSIGNED:
    case VALUE_HEX:
    case VALUE_BOOL:
    case VALUE_CHAR:
        return value->size > sizeof(uint64_t) ? "tracefs has no numbers over 64 bits" : NULL;
    case VALUE_STRING:
        if (value->child_count)
            return "its text is not in memory";
        return value->length_was_given ? "a string in tracefs takes no length" : NULL;
    case VALUE_BYTES:
        return "tracefs has no bytes type, only arrays such as x8[16]";
    case VALUE_FLOAT:
        return "tracefs has no floating-point type";
    case VALUE_STRUCT:
        return "tracefs has no structs, only their members";
    case VALUE_ARRAY:
        return "tracefs has no arrays of arrays";
    default:
        return "tracefs has no such type";
    }
}

static struct leaf leaf_of(struct translation *translation, const struct value *value)
{
    if (value_is_leaf(value) && value->fetch->op == FETCH_UNAVAILABLE)
        return (struct leaf){.direct = value->fetch,
                             .type = number_text(translation, value->fetch)};
    if (value->is_kept)
        return (struct leaf){.type = refuse(translation, needs_entry)};
    if (why_no_type(value))
        return (struct leaf){.type = refuse(translation, why_no_type(value))};
    if (value->kind != VALUE_STRING)
        return integer_leaf(translation, value);
    /* The type says which memory a string is in, so its address needs no +u. */
    bool crosses =
        value->string_space == SPACE_USER && translation->site->object->kind == OBJECT_KERNEL;
    return (struct leaf){
        .address = value->fetch, .space = SPACE_BY_ADDRESS, .type = crosses ? "ustring" : "string"};
}

/* For an array of strings, tracefs wants to know where their pointers are. */
static struct leaf element_of(struct translation *translation, const struct value *value)
{
    struct leaf leaf = leaf_of(translation, value);
    if (value->kind != VALUE_STRING || !leaf.address)
        return leaf;
    const struct fetch *pointer = leaf.address;
    if (pointer->op != FETCH_LOAD || pointer->bits != 64)
        return (struct leaf){.type = leaf.type};
    return (struct leaf){.address = pointer->left,
                         .space = pointer->space,
                         .bytes = sizeof(uint64_t),
                         .type = leaf.type};
}

static struct leaf array_of(struct translation *translation, const struct value *array)
{
    if (array->has_selector)
        return (struct leaf){.type = refuse(translation, "an array in tracefs has a fixed length")};
    if (array->truncated || array->child_count == 0 || array->child_count > MOST_ELEMENTS)
        return (struct leaf){.type =
                                 refuse(translation, "an array in tracefs has 1 to 64 elements")};
    struct leaf first = element_of(translation, &array->children[0]);
    for (size_t i = 0; i < array->child_count; i++) {
        struct leaf element = element_of(translation, &array->children[i]);
        if (!first.address || !element.address || strcmp(element.type, first.type) != 0 ||
            !fetch_equal(element.address, fetch_with_constant(translation->arena, FETCH_ADD,
                                                              first.address, i * first.bytes)))
            refuse(translation, "its elements do not lie side by side in memory");
    }
    first.type = arena_printf(translation->arena, "%s[%zu]", first.type, array->child_count);
    return first;
}

const char *tracefs_operand_of(struct arena *arena, const struct site *site,
                               struct symbol_namer namer, const struct value *value,
                               bool type_was_chosen, struct tracefs_operand *operand)
{
    struct translation translation = {
        .arena = arena, .site = site, .namer = namer, .type_was_chosen = type_was_chosen};
    if (value_is_comm(value)) {
        operand->fetch = "$comm";
        operand->type = "string";
        return NULL;
    }
    struct leaf leaf =
        value->kind == VALUE_ARRAY ? array_of(&translation, value) : leaf_of(&translation, value);
    if (translation.refusal || (!leaf.address && !leaf.direct))
        return translation.refusal;
    operand->type = leaf.type;
    operand->fetch = leaf.address ? memory_text(&translation, leaf.address, leaf.space)
                                  : number_text(&translation, leaf.direct);
    if (strlen(operand->fetch) + strlen(":") + strlen(operand->type) > LONGEST_OPERAND)
        refuse(&translation, "it takes more than the 63 characters that tracefs allows");
    return translation.refusal;
}
