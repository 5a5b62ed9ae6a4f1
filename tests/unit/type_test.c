#include "image/type.h"

#include "tests/unit/check.h"

#define BIT_OFFSET(type, member) (8 * offsetof(type, member))
#define INT_TYPE                                                                                   \
    {                                                                                              \
        .kind = TYPE_INTEGER, .name = "int", .size = sizeof(int)                                   \
    }
#define STRUCT_OF(list)                                                                            \
    {                                                                                              \
        .kind = TYPE_STRUCT, .name = "struct s", .members = (list),                                \
        .member_count = ARRAY_LENGTH(list)                                                         \
    }

static void check_members(struct arena *arena, struct type *type, const struct member *expected,
                          size_t expected_count)
{
    struct member *members;
    size_t count;
    CHECK_SUCCESS(type->name, type_named_members(type, arena, &members, &count));
    CHECK_NUMBER("count", count, expected_count);
    for (size_t i = 0; i < count; i++) {
        CHECK_TEXT("name", members[i].name, expected[i].name);
        CHECK_NUMBER(members[i].name, members[i].bit_offset, expected[i].bit_offset);
    }
}

static void members_of_anonymous_members_take_their_place(void **state)
{
    struct sample {
        int first;
        union {
            int whole;
            struct {
                int low;
                int high;
            };
        };
        struct {
            int low;
            int high;
        } named;
        int : 3;
    };
    struct type integer = INT_TYPE;
    struct member halves[] = {{.name = "low", .type = &integer},
                              {.name = "high", .type = &integer, .bit_offset = 32}};
    struct type pair = STRUCT_OF(halves);
    struct member choices[] = {{.name = "whole", .type = &integer}, {.type = &pair}};
    struct type choice = STRUCT_OF(choices);
    struct member members[] = {{.name = "first", .type = &integer},
                               {.type = &choice, .bit_offset = 32},
                               {.name = "named", .type = &pair, .bit_offset = 96},
                               {.type = &integer, .bit_offset = 160, .bit_size = 3}};
    static const struct member expected[] = {
        {.name = "first", .bit_offset = BIT_OFFSET(struct sample, first)},
        {.name = "whole", .bit_offset = BIT_OFFSET(struct sample, whole)},
        {.name = "low", .bit_offset = BIT_OFFSET(struct sample, low)},
        {.name = "high", .bit_offset = BIT_OFFSET(struct sample, high)},
        {.name = "named", .bit_offset = BIT_OFFSET(struct sample, named)},
    };
    check_members(*state, &(struct type)STRUCT_OF(members), expected, ARRAY_LENGTH(expected));
}

static void a_derived_class_hides_the_members_of_its_bases(void **state)
{
    /* struct A { int x, y, z; }; struct B : A { int y; }; struct C : B { int x; }; */
    struct type integer = INT_TYPE;
    struct member of_a[] = {{.name = "x", .type = &integer},
                            {.name = "y", .type = &integer, .bit_offset = 32},
                            {.name = "z", .type = &integer, .bit_offset = 64}};
    struct type a = STRUCT_OF(of_a);
    a.tag = "A";
    struct member of_b[] = {{.type = &a, .is_base = true},
                            {.name = "y", .type = &integer, .bit_offset = 96}};
    struct type b = STRUCT_OF(of_b);
    b.tag = "B";
    struct member of_c[] = {{.type = &b, .is_base = true},
                            {.name = "x", .type = &integer, .bit_offset = 128}};
    static const struct member expected[] = {{.name = "A::x"},
                                             {.name = "A::y", .bit_offset = 32},
                                             {.name = "z", .bit_offset = 64},
                                             {.name = "y", .bit_offset = 96},
                                             {.name = "x", .bit_offset = 128}};
    check_members(*state, &(struct type)STRUCT_OF(of_c), expected, ARRAY_LENGTH(expected));
}

static void a_struct_that_contains_itself_is_an_error(void **state)
{
    struct type looped;
    struct member members[] = {{.type = &looped}, {.type = &looped}};
    looped = (struct type)STRUCT_OF(members);
    struct member *found;
    size_t count;
    CHECK_ERROR("loop", type_named_members(&looped, *state, &found, &count), ERROR_FAILED,
                "struct s contains itself", NULL);
}

static struct error *refuse(struct type *type)
{
    return error_create(ERROR_FAILED, "%s is only declared", type->name);
}

static void a_failure_to_complete_is_reported_every_time(void **state)
{
    struct type base = {.kind = TYPE_STRUCT, .name = "struct base", .complete = refuse};
    struct member members[] = {{.type = &base}};
    struct type derived = STRUCT_OF(members);
    for (int attempt = 0; attempt < 2; attempt++) {
        struct member *found;
        size_t count;
        CHECK_ERROR("base", type_named_members(&derived, *state, &found, &count), ERROR_FAILED,
                    "struct base is only declared", NULL);
    }
}

static void pointers_and_arrays_are_named_and_sized_as_in_c(void **state)
{
    struct type integer = INT_TYPE;
    struct type *pointer = type_pointer_to(*state, &integer);
    struct type *row = type_array_of(*state, &integer, 3, false);
    const struct {
        struct type *type;
        const char *name;
        size_t size;
    } rows[] = {
        {pointer, "int *", sizeof(int *)},
        {type_pointer_to(*state, pointer), "int **", sizeof(int **)},
        {type_array_of(*state, row, 2, false), "int[2][3]", sizeof(int[2][3])},
        {type_array_of(*state, pointer, 4, false), "int *[4]", sizeof(int *[4])},
        {type_array_of(*state, &integer, 0, true), "int[]", 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        CHECK_SUCCESS(rows[i].name, type_complete(rows[i].type));
        CHECK_TEXT(rows[i].name, rows[i].type->name, rows[i].name);
        CHECK_NUMBER(rows[i].name, rows[i].type->size, rows[i].size);
    }
}

static void a_pointer_to_an_array_is_named_as_in_c(void **state)
{
    struct type integer = INT_TYPE;
    struct type *pointer = type_pointer_to(*state, type_array_of(*state, &integer, 3, false));
    assert_string_equal(pointer->name, "int (*)[3]");
    assert_string_equal(type_array_of(*state, pointer, 2, false)->name, "int (*[2])[3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(members_of_anonymous_members_take_their_place),
        ARENA_TEST(a_derived_class_hides_the_members_of_its_bases),
        ARENA_TEST(a_struct_that_contains_itself_is_an_error),
        ARENA_TEST(a_failure_to_complete_is_reported_every_time),
        ARENA_TEST(pointers_and_arrays_are_named_and_sized_as_in_c),
        ARENA_TEST(a_pointer_to_an_array_is_named_as_in_c),
    };
    return cmocka_run_group_tests_name("type", tests, NULL, NULL);
}
