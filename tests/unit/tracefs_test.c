#include "emit/tracefs.h"

#include <stdlib.h>

#include "arch/x86_64.h"
#include "emit/tracefs_names.h"
#include "tests/unit/check.h"

static const struct object kernel = {
    .kind = OBJECT_KERNEL, .arch = &arch_x86_64, .anchor = "_text", .anchor_address = 0x1000};
static const struct probe kernel_probe = {.object = &kernel};
static const struct site kernel_site = {.probe = &kernel_probe, .object = &kernel};

static const struct fetch *di_plus(struct arena *arena, uint64_t offset)
{
    return fetch_with_constant(arena, FETCH_ADD, fetch_register(arena, X86_64_DI), offset);
}

static struct value number(enum value_kind kind, unsigned size, const struct fetch *fetch)
{
    return (struct value){.name = "v", .kind = kind, .size = size, .fetch = fetch};
}

/* The operand, or else the refusal. */
static const char *translate(struct arena *arena, struct value value)
{
    struct tracefs_operand operand;
    const char *refusal =
        tracefs_operand_of(arena, &kernel_site, (struct symbol_namer){0}, &value, false, &operand);
    return refusal ? refusal : arena_printf(arena, "%s:%s", operand.fetch, operand.type);
}

static void operands_are_spelt_as_the_kernel_reads_them(void **state)
{
    struct arena *arena = *state;
    const struct fetch *pointer = fetch_load(arena, di_plus(arena, 8), 8, SPACE_BY_ADDRESS);
    const struct {
        struct value value;
        const char *text;
    } rows[] = {
        {number(VALUE_SIGNED, 4, di_plus(arena, 0)), "%di:s32"},
        {number(VALUE_UNSIGNED, 2, fetch_load(arena, pointer, 2, SPACE_BY_ADDRESS)),
         "+0(+8(%di)):x16"},
        {number(VALUE_HEX, 8, fetch_load(arena, di_plus(arena, (uint64_t)-8), 8, SPACE_USER)),
         "-u8(%di):x64"},
        {number(VALUE_SIGNED, 4, fetch_constant(arena, (uint64_t)-5)), "\\-5:s32"},
        {number(VALUE_BOOL, 1,
                fetch_load(arena, fetch_link_address(arena, 0x1010), 1, SPACE_BY_ADDRESS)),
         "@_text+16:x8"},
        {{.kind = VALUE_STRING, .fetch = pointer, .string_space = SPACE_BY_ADDRESS},
         "+0(+8(%di)):string"},
        {{.kind = VALUE_STRING, .fetch = di_plus(arena, 4), .string_space = SPACE_USER},
         "+4(%di):ustring"},
        {number(VALUE_HEX, 8, di_plus(arena, 8)),
         "it has to be computed, and tracefs has no arithmetic"},
        {number(VALUE_HEX, 8, fetch_link_address(arena, 0x1010)),
         "it has to be computed, and tracefs has no arithmetic"},
        {number(VALUE_FLOAT, 8, pointer), "tracefs has no floating-point type"},
        {number(VALUE_SIGNED, 16, pointer), "tracefs has no numbers over 64 bits"},
        {number(VALUE_HEX, 8, fetch_unavailable(arena, STATUS_OPTIMIZED_OUT)),
         "it cannot be read there (optimized out)"},
        {number(VALUE_HEX, 8, fetch_load(arena, di_plus(arena, 1U << 31), 8, SPACE_USER)),
         "its offset is too large for tracefs"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_TEXT(rows[i].text, translate(arena, rows[i].value), rows[i].text);
}

static void long_chains_stop_at_the_kernels_limits(void **state)
{
    const struct fetch *near = di_plus(*state, 0);
    const struct fetch *far = near;
    for (int loads = 1; loads <= 13; loads++) {
        near = fetch_load(*state, near, 8, SPACE_BY_ADDRESS);
        far = fetch_load(*state, fetch_with_constant(*state, FETCH_ADD, far, 1000), 8,
                         SPACE_BY_ADDRESS);
        assert_int_equal(translate(*state, number(VALUE_HEX, 8, near))[0] == '+', loads <= 12);
        assert_int_equal(translate(*state, number(VALUE_HEX, 8, far))[0] == '+', loads <= 8);
    }
}

/* What ftrace prints for `type` when the register, or the memory, holds `bits`. */
static __int128 as_ftrace_shows(const char *type, uint64_t bits)
{
    char *rest;
    unsigned width = (unsigned)strtoul(type + 1, &rest, 10);
    if (type[0] == 'b') {
        unsigned shift = (unsigned)strtoul(rest + 1, &rest, 10);
        assert_true(shift + width <= strtoul(rest + 1, NULL, 10));
        bits >>= shift;
    }
    bits = extend_bits(bits, width, type[0] == 's');
    return type[0] == 's' ? (__int128)(int64_t)bits : bits;
}

/* Takes the next digit of a number in a mixed base. */
static unsigned pick(unsigned *choice, unsigned count)
{
    unsigned picked = *choice % count;
    *choice /= count;
    return picked;
}

static const struct fetch *cut(struct arena *arena, const struct fetch *fetch, unsigned choice)
{
    static const unsigned widths[] = {1, 8, 13, 32, 64};
    static const unsigned shifts[] = {0, 3, 32};
    bool spelt_out = pick(&choice, 2);
    for (int round = 0; round < 2; round++) {
        fetch = fetch_with_constant(arena, FETCH_SHIFT_RIGHT, fetch, shifts[pick(&choice, 3)]);
        unsigned width = widths[pick(&choice, 5)];
        bool is_signed = pick(&choice, 2);
        if (!spelt_out)
            fetch = fetch_extend(arena, fetch, width, is_signed);
        else if (round == 0 && !is_signed)
            fetch =
                fetch_with_constant(arena, FETCH_AND, fetch, extend_bits(UINT64_MAX, width, false));
        else
            fetch = fetch_with_constant(
                arena, is_signed ? FETCH_SHIFT_RIGHT_SIGNED : FETCH_SHIFT_RIGHT,
                fetch_with_constant(arena, FETCH_SHIFT_LEFT, fetch, 64 - width), 64 - width);
    }
    return fetch;
}

/* The same operations on a constant are folded, which gives the value that xprobe would print. */
static void whatever_is_accepted_has_the_right_value(void **state)
{
    enum {
        CUTS = 2 * 30 * 30,
        CHOICES = 9 * 4 * 2 * 2 * CUTS
    };
    (void)state;
    unsigned accepted = 0;
    for (unsigned i = 0; i < CHOICES; i++) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        unsigned choice = i;
        unsigned loaded = pick(&choice, 9);
        unsigned size = 1U << pick(&choice, 4);
        bool is_signed = pick(&choice, 2);
        uint64_t bits =
            pick(&choice, 2) ? UINT64_C(0xf9e8d7c6b5a49ffd) : UINT64_C(0x1726354453627102);
        const struct fetch *source = di_plus(&arena, 0);
        if (loaded)
            source = fetch_load(&arena, source, loaded, SPACE_BY_ADDRESS);
        const char *text = translate(&arena, number(is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, size,
                                                    cut(&arena, source, choice)));
        if (!strchr(text, ':'))
            continue;
        const struct fetch *known =
            fetch_constant(&arena, extend_bits(bits, loaded ? 8 * loaded : 64, false));
        uint64_t right = extend_bits(cut(&arena, known, choice)->number, 8 * size, is_signed);
        CHECK(as_ftrace_shows(strchr(text, ':') + 1, bits) ==
                  (is_signed ? (__int128)(int64_t)right : right),
              "%s is wrong for choice %u", text, i);
        accepted++;
    }
    assert_true(accepted > CHOICES / 4);
}

static void names_are_identifiers_that_the_kernel_takes(void **state)
{
    static const char *const rows[][2] = {
        {"argv[1]", "argv"},
        {"a[0]", "a_0"},
        {"a[1]", "a_1"},
        {"from->id", "from_id"},
        {"*from_id", "from_id_1"},
        {"%di", "arg6"},
        {"common_pid", "common_pid_1"},
        {"x\n-:probe/other", "x_probe_other"},
        {"\xc3\xa9", "_"},
        {"a_name_of_more_than_32_characters_1", "a_name_of_more_than_32_character"},
        {"a_name_of_more_than_32_characters_2", "a_name_of_more_than_32_charact_1"},
    };
    struct value values[ARRAY_LENGTH(rows)];
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        values[i] = (struct value){.name = rows[i][0]};
    struct site site = {.values = values, .value_count = ARRAY_LENGTH(rows)};
    struct strings taken = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_TEXT(rows[i][0], tracefs_field_name(*state, &site, i, NULL, &taken), rows[i][1]);
    CHECK_TEXT("event", tracefs_event_name(*state, "9f.g #\n/h", 2), "_9f_g_h_2");
}

static const char *hostile_name(void *context, const struct object *object, uint64_t address,
                                uint64_t *offset)
{
    (void)object;
    *offset = address;
    return context;
}

static void a_strange_symbol_gives_way_to_the_anchor(void **state)
{
    char names[][8] = {"f\n-:a/b", "f x=%di", "mod:f", "0x10", "f+1", "f#", ""};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        CHECK_TEXT(names[i],
                   tracefs_global_place(*state, &kernel_site,
                                        (struct symbol_namer){hostile_name, names[i]}, 0x1008),
                   "_text+8");
}

static void sites_share_an_event_only_where_the_kernel_can_join_them(void **state)
{
    struct value narrow = number(VALUE_SIGNED, 4, di_plus(*state, 0));
    struct value wide = number(VALUE_SIGNED, 8, di_plus(*state, 0));
    struct probe probe = {.object = &kernel, .site_count = 4};
    struct site sites[] = {{.address = 0x1001, .values = &narrow},
                           {.address = 0x1002, .values = &wide},
                           {.address = 0x1003, .values = &narrow},
                           {.address = 0x1003, .values = &narrow}};
    for (size_t i = 0; i < ARRAY_LENGTH(sites); i++) {
        sites[i].probe = &probe;
        sites[i].object = &kernel;
        sites[i].event = sites[i].name = "f";
        sites[i].kernel_place = (struct kernel_place){"_text", sites[i].address - 0x1000};
        sites[i].value_count = 1;
    }
    probe.sites = sites;
    struct tracefs_definitions definitions = {.arena = *state};
    struct tracefs_request request = {.probe = &probe,
                                      .arguments = &(struct tracefs_argument){.is_list = false}};
    CHECK_SUCCESS("f", tracefs_define(&definitions, &request));
    static const char *const lines[] = {
        "p:probe/f _text+1 v=%di:s32", "p:probe/f_1 _text+2 v=%di:s64",
        "p:probe/f _text+3 v=%di:s32", "p:probe/f_2 _text+3 v=%di:s32"};
    assert_int_equal(definitions.count, ARRAY_LENGTH(lines));
    for (size_t i = 0; i < ARRAY_LENGTH(lines); i++)
        CHECK_TEXT("line", definitions.items[i].line, lines[i]);
    assert_int_equal(definitions.warnings.count, 1);
    assert_non_null(strstr(definitions.warnings.items[0], "enable f_1"));

    sites[0].guard = narrow.fetch;
    CHECK_ERROR("guard", tracefs_define(&definitions, &request), ERROR_FAILED, "no conditions",
                "-p");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(operands_are_spelt_as_the_kernel_reads_them),
        ARENA_TEST(long_chains_stop_at_the_kernels_limits),
        cmocka_unit_test(whatever_is_accepted_has_the_right_value),
        ARENA_TEST(names_are_identifiers_that_the_kernel_takes),
        ARENA_TEST(a_strange_symbol_gives_way_to_the_anchor),
        ARENA_TEST(sites_share_an_event_only_where_the_kernel_can_join_them),
    };
    return cmocka_run_group_tests_name("tracefs", tests, NULL, NULL);
}
