#include "tests/unit/convention.h"

#include "base/attributes.h"
#include "tests/unit/check.h"

enum {
    MOST_PARAMETERS = 16
};

static const struct {
    const char *name;
    uint64_t size;
    uint64_t alignment;
    struct abi_scalar scalars[5];
} types[] = {
    {"void", 0, 0, {{0}}},
    {"char", 1, 1, {{ABI_INTEGER, 0, 1}}},
    {"int", 4, 4, {{ABI_INTEGER, 0, 4}}},
    {"int128", 16, 16, {{ABI_INTEGER, 0, 16}}},
    {"double", 8, 8, {{ABI_FLOAT, 0, 8}}},
    {"long_double", 16, 16, {{ABI_LONG_DOUBLE, 0, 16}}},
    {"{}", 0, 1, {{0}}},
    {"{long,long}", 16, 8, {{ABI_INTEGER, 0, 8}, {ABI_INTEGER, 8, 8}}},
    {"{double,long}", 16, 8, {{ABI_FLOAT, 0, 8}, {ABI_INTEGER, 8, 8}}},
    {"{int,int,double}", 16, 8, {{ABI_INTEGER, 0, 4}, {ABI_INTEGER, 4, 4}, {ABI_FLOAT, 8, 8}}},
    {"{int,float}", 8, 4, {{ABI_INTEGER, 0, 4}, {ABI_FLOAT, 4, 4}}},
    {"{float[3]}", 12, 4, {{ABI_FLOAT, 0, 4}, {ABI_FLOAT, 4, 4}, {ABI_FLOAT, 8, 4}}},
    {"{long|double}", 8, 8, {{ABI_INTEGER, 0, 8}, {ABI_FLOAT, 0, 8}}},
    {"{long[3]}", 24, 8, {{ABI_INTEGER, 0, 8}, {ABI_INTEGER, 8, 8}, {ABI_INTEGER, 16, 8}}},
    {"{char[65]}", 65, 1, {{0}}},
    {"{packed:char,int}", 5, 1, {{ABI_INTEGER, 0, 1}, {ABI_INTEGER, 1, 4}}},
    {"{double[4]}",
     32,
     8,
     {{ABI_FLOAT, 0, 8}, {ABI_FLOAT, 8, 8}, {ABI_FLOAT, 16, 8}, {ABI_FLOAT, 24, 8}}},
    {"{float[5]}",
     20,
     4,
     {{ABI_FLOAT, 0, 4},
      {ABI_FLOAT, 4, 4},
      {ABI_FLOAT, 8, 4},
      {ABI_FLOAT, 12, 4},
      {ABI_FLOAT, 16, 4}}},
    {"{float,double}", 16, 8, {{ABI_FLOAT, 0, 4}, {ABI_FLOAT, 8, 8}}},
    {"{float|float[2]}", 8, 4, {{ABI_FLOAT, 0, 4}, {ABI_FLOAT, 0, 4}, {ABI_FLOAT, 4, 4}}},
    {"{aligned:long,long}", 16, 16, {{ABI_INTEGER, 0, 8}, {ABI_INTEGER, 8, 8}}},
    {"{damaged}", 8, 8, {{ABI_INTEGER, 16, 8}}},
};

static struct abi_type type_named(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        if (strcmp(types[i].name, name) != 0)
            continue;
        struct abi_type type = {
            .known = true,
            .is_aggregate = name[0] == '{',
            .size = types[i].size,
            .alignment = types[i].alignment,
            .scalars = arena_copy(arena, types[i].scalars, sizeof types[i].scalars),
        };
        for (size_t j = 0; j < ARRAY_LENGTH(types[i].scalars); j++)
            type.scalar_count += type.scalars[j].size != 0;
        return type;
    }
    CHECK_TEXT("type", name, "unknown");
    return (struct abi_type){.known = false};
}

static const char *slot_text(struct arena *arena, const struct arch *arch, struct abi_slot slot)
{
    if (slot.kind == ABI_SLOT_UNKNOWN)
        return "?";
    const char *text = slot.by_reference ? "*" : "";
    if (slot.kind == ABI_SLOT_STACK)
        return arena_printf(arena, "%s+%" PRIu64, text, slot.stack_offset);
    for (unsigned i = 0; i < slot.register_count; i++) {
        unsigned number = slot.registers[i];
        const char *name = number < arch->first_float_register
                               ? arch->registers[number].name
                               : arena_printf(arena, "f%u", number - arch->first_float_register);
        text = arena_printf(arena, "%s%s%s", text, i ? "," : "", name);
    }
    if (slot.stack_words)
        text = arena_printf(arena, "%s,+%" PRIu64, text, slot.stack_offset);
    return *text ? text : "-";
}

void convention_check(struct arena *arena, const struct arch *arch,
                      const struct convention_row *rows, size_t row_count)
{
    for (const struct convention_row *row = rows; row < rows + row_count; row++) {
        struct abi_type result = type_named(arena, row->result);
        struct abi_type parameters[MOST_PARAMETERS];
        size_t count = 0;
        char *rest = arena_strdup(arena, row->parameters);
        while (rest)
            parameters[count++] = type_named(arena, strsep(&rest, " "));

        struct abi_slot slots[MOST_PARAMETERS];
        memset(slots, 0xff, sizeof slots);
        arch->place_parameters(&result, parameters, count, slots);
        const char *text = slot_text(arena, arch, slots[0]);
        for (size_t i = 1; i < count; i++)
            text = arena_printf(arena, "%s %s", text, slot_text(arena, arch, slots[i]));
        CHECK_TEXT(arena_printf(arena, "%s f(%s)", row->result, row->parameters), text, row->slots);
    }
}

void convention_check_result(struct arena *arena, const struct arch *arch, const char *type,
                             const char *slot)
{
    struct abi_type result = type_named(arena, type);
    CHECK_TEXT(type, slot_text(arena, arch, arch->place_result(&result)), slot);
}
