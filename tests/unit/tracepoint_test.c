/* Format files, the types of their fields, and where the fields are read from. */
#include "resolve/tracepoint_scope.h"

#include "tests/unit/check.h"

static const char *format_with(struct arena *arena, const char *field)
{
    return arena_printf(arena,
                        "name: sample\nID: 321\nformat:\n"
                        "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                        "\tfield:%s\n\nprint fmt: \"field:%%d\", REC->x\n",
                        field);
}

static struct error *no_kernel(void *context, struct image **image)
{
    (void)image;
    ++*(unsigned *)context;
    return error_create(ERROR_FAILED, "no kernel");
}

static struct variable variable_for(struct arena *arena, const struct kernel_opener *kernel,
                                    const char *field)
{
    struct event_format format;
    CHECK_SUCCESS(field, event_format_parse(arena, format_with(arena, field), "f", &format));
    CHECK_NUMBER(field, format.id, 321);
    CHECK_NUMBER(field, format.field_count, 1);
    return tracepoint_variable(arena, kernel, format.fields);
}

static void fields_are_typed_without_the_kernel(void **state)
{
    static const struct {
        const char *field;
        const char *name;
        enum type_kind kind; /* of an array, this and the next two are its element's */
        unsigned size;
        bool is_signed;
        unsigned count;
    } rows[] = {
        {"pid_t x; offset:8; size:4; signed:1;", "pid_t", TYPE_INTEGER, 4, true, 0},
        {"ktime_t x; offset:8; size:8; signed:1;", "ktime_t", TYPE_INTEGER, 8, true, 0},
        {"char x; offset:8; size:1; signed:0;", "char", TYPE_INTEGER, 1, false, 0},
        {"bool x; offset:8; size:1; signed:0;", "bool", TYPE_BOOL, 1, false, 0},
        {"enum e x; offset:8; size:1; signed:0;", "enum e", TYPE_ENUM, 1, false, 0},
        {"struct a *x; offset:8; size:8; signed:0;", "struct a *", TYPE_POINTER, 8, false, 0},
        {"long x[3]; offset:8; size:24; signed:1;", "long[3]", TYPE_INTEGER, 8, true, 3},
        {"odd_t x[3]; offset:8; size:6; signed:1;", "odd_t[3]", TYPE_INTEGER, 2, true, 3},
        {"char x[20+1]; offset:8; size:21; signed:1;", "char[21]", TYPE_INTEGER, 1, true, 21},
        {"u32 x[sizeof(a[0])]; offset:8; size:8; signed:0;", "u32[2]", TYPE_INTEGER, 4, false, 2},
        {"u16 x[2][3]; offset:8; size:12; signed:0;", "u16[6]", TYPE_INTEGER, 2, false, 6},
        {"uuid_t x; offset:8; size:16; signed:0;", "uuid_t", TYPE_INTEGER, 1, false, 16},
        {"struct a x; offset:8; size:4; signed:0;", "struct a", TYPE_INTEGER, 1, false, 4},
        {"__data_loc u64[] x; offset:8; size:4; signed:0;", "u64[]", TYPE_INTEGER, 8, false, 0},
        {"__data_loc mask_t x; offset:8; size:4; signed:0;", "mask_t", TYPE_INTEGER, 1, false, 0},
    };
    unsigned opened = 0;
    const struct kernel_opener kernel = {no_kernel, &opened};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const char *row = rows[i].field;
        struct variable variable = variable_for(*state, &kernel, row);
        const struct type *type = variable.type;
        CHECK_TEXT(row, variable.name, "x");
        CHECK_TEXT(row, type->name, rows[i].name);
        CHECK_NUMBER(row, type->element_count, rows[i].count);
        type = type->kind == TYPE_ARRAY ? type->target : type;
        CHECK_NUMBER(row, type->kind, rows[i].kind);
        CHECK_NUMBER(row, type->size, rows[i].size);
        CHECK_NUMBER(row, type->is_signed, rows[i].is_signed);
    }
    CHECK_NUMBER("times that the kernel was opened", opened, 0);
}

static void parameters_of_system_calls_are_typed_by_name(void **state)
{
    static const struct {
        const char *declaration;
        unsigned size;
        bool is_signed;
    } rows[] = {
        {"const clockid_t", 4, true},  {"umode_t", 2, false},
        {"unsigned", 4, false},        {"loff_t", 8, true},
        {"uid_t", 4, false},           {"const enum landlock_rule_type", 4, false},
        {"cap_user_data_t", 8, false}, {"const char *const *", 8, false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const struct type *type = field_type_declared(*state, NULL, rows[i].declaration);
        CHECK_NUMBER(rows[i].declaration, type->size, rows[i].size);
        CHECK_NUMBER(rows[i].declaration, type->is_signed, rows[i].is_signed);
    }
}

/* Little-endian loads from a record at address 0. */
static uint64_t compute(const struct fetch *fetch, const uint8_t *record)
{
    uint64_t number = 0;
    if (fetch->op == FETCH_LOAD)
        memcpy(&number, record + compute(fetch->left, record), fetch->bits / 8);
    else if (fetch->op == FETCH_ADD)
        number = compute(fetch->left, record) + compute(fetch->right, record);
    else if (fetch->op == FETCH_CONSTANT)
        number = fetch->number;
    else
        CHECK_NUMBER("operation", fetch->op, FETCH_RECORD);
    return number;
}

static void dynamic_arrays_count_from_the_record_or_the_field(void **state)
{
    static const uint8_t record[16] = {[12] = 0x20, 0x01, 0x05, 0x02};
    static const struct {
        const char *field;
        uint64_t address;
    } rows[] = {
        {"__data_loc char[] x; offset:12; size:4; signed:1;", 0x120},
        {"__rel_loc char[] x; offset:12; size:4; signed:1;", 0x120 + 16},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct place place = variable_for(*state, NULL, rows[i].field).location.place;
        enum address_space space;
        CHECK_NUMBER(rows[i].field, compute(place_address(*state, place, 1, &space), record),
                     rows[i].address);
        CHECK_NUMBER(rows[i].field, compute(place_length(place), record), 0x205);
    }
}

static void damaged_formats_are_refused(void **state)
{
    static const char *const fields[] = {
        "",
        "int x",
        "; offset:8; size:4; signed:1;",
        "x; offset:8; size:4; signed:1;",
        "int *; offset:8; size:8; signed:0;",
        "[]; offset:8; size:4; signed:1;",
        "int x; offset:-8; size:4; signed:1;",
        "int x; offset:8; size:99999999999999999999999; signed:1;",
        "int x; offset:8; size:4;",
        "\033[1m int x; offset:8; size:4; signed:1;",
        "__data_loc char[] x; offset:8; size:2; signed:1;",
    };
    struct event_format format;
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        CHECK_ERROR(fields[i],
                    event_format_parse(*state, format_with(*state, fields[i]), "f", &format),
                    ERROR_FAILED, "cannot understand line 6 of f", NULL);
    CHECK_ERROR("empty", event_format_parse(*state, "", "f", &format), ERROR_FAILED, "no ID", NULL);
}

static void a_cut_format_never_has_a_wrong_field(void **state)
{
    const char *whole = format_with(*state, "char x[16];\toffset:128;\tsize:16;\tsigned:1;");
    for (size_t length = 0; whole[length]; length++) {
        const char *text = arena_strndup(*state, whole, length);
        struct event_format format;
        struct error *error = event_format_parse(*state, text, "f", &format);
        CHECK(error || !format.field_count ||
                  (format.fields->offset == 128 && format.fields->size == 16),
              "%s", text);
        error_destroy(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fields_are_typed_without_the_kernel),
        ARENA_TEST(parameters_of_system_calls_are_typed_by_name),
        ARENA_TEST(dynamic_arrays_count_from_the_record_or_the_field),
        ARENA_TEST(damaged_formats_are_refused),
        ARENA_TEST(a_cut_format_never_has_a_wrong_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
