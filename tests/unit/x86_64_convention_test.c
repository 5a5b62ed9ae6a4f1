/* Parameter passing, against section 3.2.3 of the System V x86-64 ABI. */
#include "arch/x86_64.h"

#include "tests/unit/check.h"

enum {
    MOST_PARAMETERS = 16
};

static const struct {
    const char *name;
    uint64_t size;
    uint64_t alignment;
    struct abi_scalar scalars[3];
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

static const char *slot_text(struct arena *arena, struct abi_slot slot)
{
    /* The ABI's DWARF numbers. */
    static const char *const names[] = {"ax", "dx", "cx", "bx", "si", "di", "bp", "sp", "r8", "r9"};
    const unsigned xmm0 = 17;
    if (slot.kind == ABI_SLOT_UNKNOWN)
        return "?";
    if (slot.kind == ABI_SLOT_STACK)
        return arena_printf(arena, "+%" PRIu64, slot.stack_offset);
    const char *text = "-";
    for (unsigned i = 0; i < slot.register_count; i++) {
        unsigned number = slot.registers[i];
        const char *name = number < ARRAY_LENGTH(names)
                               ? names[number]
                               : arena_printf(arena, "xmm%u", number - xmm0);
        text = i ? arena_printf(arena, "%s,%s", text, name) : name;
    }
    return text;
}

struct row {
    const char *result;
    const char *parameters;
    const char *slots;
};

static void check_rows(struct arena *arena, const struct row *rows, size_t row_count)
{
    for (const struct row *row = rows; row < rows + row_count; row++) {
        struct abi_type result = type_named(arena, row->result);
        struct abi_type parameters[MOST_PARAMETERS];
        size_t count = 0;
        char *rest = arena_strdup(arena, row->parameters);
        while (rest)
            parameters[count++] = type_named(arena, strsep(&rest, " "));

        struct abi_slot slots[MOST_PARAMETERS];
        memset(slots, 0xff, sizeof slots);
        arch_x86_64.place_parameters(&result, parameters, count, slots);
        const char *text = slot_text(arena, slots[0]);
        for (size_t i = 1; i < count; i++)
            text = arena_printf(arena, "%s %s", text, slot_text(arena, slots[i]));
        CHECK_TEXT(arena_printf(arena, "%s f(%s)", row->result, row->parameters), text, row->slots);
    }
}

static void scalars_fill_their_registers_and_then_the_stack(void **state)
{
    static const struct row rows[] = {
        {"void", "int int int int int int char int", "di si dx cx r8 r9 +0 +8"},
        {"void", "double int double int", "xmm0 di xmm1 si"},
        {"void", "double double double double double double double double double int",
         "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 +0 di"},
        {"void", "int int128 int", "di si,dx cx"},
        {"void", "long_double int long_double", "+0 di +16"},
        {"void", "int int int int int int int long_double int", "di si dx cx r8 r9 +0 +16 +32"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void structs_are_classified_by_eightbyte(void **state)
{
    static const struct row rows[] = {
        {"void", "{long,long} int", "di,si dx"},
        {"void", "{double,long} int double", "xmm0,di si xmm1"},
        {"void", "{int,float} {long|double}", "di si"},
        {"void", "{float[3]} double", "xmm0,xmm1 xmm2"},
        {"void", "{} int", "- di"},
        {"void", "{long[3]} int {long[3]}", "+0 di +24"},
        {"void", "{char[65]} {char[65]}", "+0 +72"},
        {"void", "{packed:char,int} int", "+0 di"},
        /* The ABI's own example, without its vectors. */
        {"void", "int int {int,int,double} int int long_double double double int int int",
         "di si dx,xmm0 cx r8 +0 xmm1 xmm2 r9 +16 +24"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void a_struct_that_does_not_fit_takes_no_register(void **state)
{
    static const struct row rows[] = {
        {"void", "int int int int int {long,long} int int", "di si dx cx r8 +0 r9 +16"},
        {"void", "int int int int int int {double,long} double", "di si dx cx r8 r9 +0 xmm0"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void only_a_result_in_memory_takes_the_first_register(void **state)
{
    static const struct row rows[] = {
        {"{long[3]}", "int double", "si xmm0"}, {"{packed:char,int}", "int", "si"},
        {"{long,long}", "int", "di"},           {"int128", "int", "di"},
        {"double", "double", "xmm0"},           {"long_double", "int", "di"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void nothing_is_guessed_after_a_doubt(void **state)
{
    static const struct row rows[] = {
        {"unknown", "int double", "? ?"},
        {"void", "int unknown int", "di ? ?"},
        {"void", "int {damaged} int", "di ? ?"},
        /* Compilers disagree about an __int128 that finds one register left. */
        {"void", "int int int int int int128 int", "di si dx cx r8 ? ?"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(scalars_fill_their_registers_and_then_the_stack),
        ARENA_TEST(structs_are_classified_by_eightbyte),
        ARENA_TEST(a_struct_that_does_not_fit_takes_no_register),
        ARENA_TEST(only_a_result_in_memory_takes_the_first_register),
        ARENA_TEST(nothing_is_guessed_after_a_doubt),
    };
    return cmocka_run_group_tests_name("x86_64_convention", tests, NULL, NULL);
}
