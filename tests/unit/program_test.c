/* Generated programs, run in the interpreter with stand-ins for the routines. */
#include "emit/program.h"

#include "arch/x86_64.h"
#include "tests/unit/check.h"
#include "tests/unit/interpreter.h"
#include "tests/unit/machine.h"
#include "tests/unit/random.h"

enum {
    SITE_ADDRESS = 0x401230,
    FIRST_SITE_ID = 40,
    STRING_READ_SIZE = 10,
};

struct world {
    struct arena *arena;
    struct machine machine;
    uint64_t late_by; /* of the saved instruction pointer */
    bool may_sleep;
    bool unwanted;
    bool ring_full;
    bool scratch_taken;

    const char *calls;
    uint64_t string_arguments[5];
    const uint8_t *submitted[2];
    size_t submitted_count;
};

static uint64_t junk_record(struct arena *arena, size_t size)
{
    return (uintptr_t)memset(arena_alloc(arena, size), 0xa5, size);
}

static uint64_t call(void *state, const char *routine, const uint64_t *arguments)
{
    struct world *world = state;
    world->calls =
        world->calls ? arena_printf(world->arena, "%s %s", world->calls, routine) : routine;
    if (strcmp(routine, "hit_is_wanted") == 0)
        return !world->unwanted;
    if (strcmp(routine, "ring_reserve") == 0)
        return world->ring_full ? 0 : junk_record(world->arena, arguments[0]);
    if (strcmp(routine, "scratch_claim") == 0)
        return world->scratch_taken ? 0 : junk_record(world->arena, RECORD_SCRATCH_SIZE);
    if (strcmp(routine, "record_start") == 0) {
        ((struct record *)arguments[0])->site = arguments[1];
        ((struct record *)arguments[0])->size = arguments[2];
    } else if (strstr(routine, "_submit")) {
        world->submitted[world->submitted_count++] = (const uint8_t *)arguments[0];
    } else if (strstr(routine, "string_")) {
        memcpy(world->string_arguments, arguments, sizeof world->string_arguments);
    } else if (strstr(routine, "load_")) {
        const uint8_t *bytes = machine_memory(&world->machine, arguments[2], arguments[1]);
        if (!bytes)
            return STATUS_BAD_ADDRESS;
        memcpy((void *)arguments[0], bytes, arguments[1]);
    }
    return STATUS_OK;
}

static struct site *site_with(struct arena *arena, const struct value *values, size_t count)
{
    static const struct object object = {.arch = &arch_x86_64};
    static const struct probe probe = {.object = &object};
    struct site site = {.probe = &probe,
                        .object = probe.object,
                        .address = SITE_ADDRESS,
                        .values = arena_copy(arena, values, count * sizeof *values),
                        .value_count = count};
    site_lay_out(&site, arena);
    return arena_copy(arena, &site, sizeof site);
}

static struct value number_at(const struct fetch *fetch)
{
    return (struct value){.kind = VALUE_HEX, .size = 8, .fetch = fetch};
}

static struct value string_at(const struct fetch *fetch, enum address_space space, uint32_t size)
{
    return (struct value){
        .kind = VALUE_STRING, .fetch = fetch, .string_space = space, .string_read_size = size};
}

static void hit_all(struct world *world, const struct site *const *sites, size_t count)
{
    const struct arch_register *registers = arch_x86_64.registers;
    uint64_t saved[21] = {0};
    for (size_t i = 0; i < MACHINE_REGISTERS; i++)
        saved[registers[i].saved_offset / 8] = world->machine.registers[i];
    saved[registers[X86_64_IP].saved_offset / 8] =
        SITE_ADDRESS + world->machine.load_bias + world->late_by;

    CLEANUP(assembler_deinit) struct assembler program = {0};
    emit_program(&program, sites, count, &(struct program_context){.may_sleep = world->may_sleep});
    /* Any other result would also hand the hit to perf. */
    assert_int_equal(
        interpreter_run(&(struct interpreter){FIRST_SITE_ID, call, world}, &program, saved), 0);
}

static void hit(struct world *world, const struct site *site)
{
    hit_all(world, &site, 1);
}

static const struct record *submitted(const struct world *world, size_t index)
{
    CHECK(index < world->submitted_count, "record %zu was not submitted", index);
    return (const struct record *)world->submitted[index];
}

static enum value_status status_of(const struct record *record, const struct value *value)
{
    return ((const uint8_t *)record)[value->status_offset];
}

static const uint64_t *slot_of(const struct record *record, const struct value *value)
{
    CHECK_NUMBER("status", status_of(record, value), STATUS_OK);
    return (const uint64_t *)((const uint8_t *)record + value->slot_offset);
}

static void random_fetches_are_computed_as_c_computes_them(void **state)
{
    uint64_t seed = 3;
    for (size_t round = 0; round < 3000; round++) {
        uint64_t memory[] = {random_next(&seed), random_next(&seed)};
        struct world world = {
            .arena = *state,
            .machine = {.load_bias = random_next(&seed) << 12,
                        .memory = {(const uint8_t *)memory, sizeof memory}},
            .late_by = round % 2, /* as in a kprobe */
        };
        for (size_t i = 0; i < MACHINE_REGISTERS; i++)
            world.machine.registers[i] = random_next(&seed);
        uint64_t expected[2];
        struct value wide =
            number_at(machine_random_fetch(&world.machine, *state, &seed, 4, &expected[0]));
        wide.fetch_high = machine_random_fetch(&world.machine, *state, &seed, 4, &expected[1]);
        const struct site *site = site_with(*state, &wide, 1);
        hit(&world, site);
        CHECK(memcmp(slot_of(submitted(&world, 0), site->values), expected, sizeof expected) == 0,
              "round %zu", round);
        arena_deinit(*state);
    }
}

static void the_deepest_fetch_fits_on_the_stack(void **state)
{
    struct world world = {.arena = *state, .machine.registers = {1000, 7}};
    const struct fetch *fetch = fetch_register(*state, 0);
    uint64_t expected = 1000;
    for (int i = 0; i < FETCH_MOST_NODES / 2 - 1; i++) {
        fetch = fetch_binary(*state, FETCH_SUBTRACT, fetch_register(*state, 1), fetch);
        expected = 7 - expected;
    }
    struct value value = number_at(fetch);
    const struct site *site = site_with(*state, &value, 1);
    hit(&world, site);
    assert_int_equal(*slot_of(submitted(&world, 0), site->values), expected);
}

static void a_failed_load_spoils_only_its_own_value(void **state)
{
    struct world world = {.arena = *state, .machine.registers = {0xdead0000}};
    const struct fetch *pointer = fetch_register(*state, 0);
    const struct fetch *target = fetch_load(*state, pointer, 8, SPACE_USER);
    const struct value values[] = {
        number_at(fetch_binary(*state, FETCH_ADD, pointer, target)),
        string_at(target, SPACE_USER, STRING_READ_SIZE),
        number_at(pointer),
    };
    const struct site *site = site_with(*state, values, ARRAY_LENGTH(values));
    hit(&world, site);
    const struct record *record = submitted(&world, 0);
    assert_int_equal(status_of(record, &site->values[0]), STATUS_BAD_ADDRESS);
    assert_int_equal(status_of(record, &site->values[1]), STATUS_BAD_ADDRESS);
    assert_int_equal(*slot_of(record, &site->values[2]), 0xdead0000);
}

static void what_fails_at_a_hit_has_its_own_reason(void **state)
{
    struct world world = {.arena = *state, .machine.registers = {0, 7}};
    const struct fetch *zero = fetch_register(*state, 0);
    const struct fetch *seven = fetch_register(*state, 1);
    const struct fetch *gone = fetch_unavailable(*state, STATUS_OPTIMIZED_OUT);
    const struct fetch *unreadable = fetch_load(*state, seven, 8, SPACE_USER);
    const struct {
        const struct fetch *fetch;
        enum value_status status;
    } rows[] = {
        {fetch_binary(*state, FETCH_DIVIDE, seven, zero), STATUS_DIVISION_BY_ZERO},
        {fetch_binary(*state, FETCH_REMAINDER_SIGNED, seven, zero), STATUS_DIVISION_BY_ZERO},
        {fetch_select(*state, zero, seven, gone), STATUS_OPTIMIZED_OUT},
        {fetch_select(*state, seven, gone, seven), STATUS_OPTIMIZED_OUT},
        {fetch_select(*state, unreadable, seven, seven), STATUS_BAD_ADDRESS},
        {fetch_select(*state, zero, unreadable, seven), STATUS_OK},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct value value = number_at(rows[i].fetch);
        const struct site *site = site_with(*state, &value, 1);
        world.submitted_count = 0;
        hit(&world, site);
        CHECK(rows[i].fetch->may_fail, "row %zu", i);
        CHECK(status_of(submitted(&world, 0), site->values) == rows[i].status, "row %zu", i);
    }
}

static void a_record_goes_back_to_where_it_came_from(void **state)
{
    static const struct {
        struct world world;
        uint32_t read_size;
        const char *calls;
    } rows[] = {
        {{.unwanted = true}, STRING_READ_SIZE, "hit_is_wanted"},
        {{0},
         STRING_READ_SIZE,
         "hit_is_wanted scratch_claim record_start string_user scratch_submit"},
        {{.scratch_taken = true},
         STRING_READ_SIZE,
         "hit_is_wanted scratch_claim ring_reserve record_start string_user ring_submit"},
        {{.scratch_taken = true, .ring_full = true},
         STRING_READ_SIZE,
         "hit_is_wanted scratch_claim ring_reserve ring_was_full"},
        {{0},
         RECORD_SCRATCH_SIZE,
         "hit_is_wanted ring_reserve record_start string_user ring_submit"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct world world = rows[i].world;
        world.arena = *state;
        struct value value = string_at(fetch_register(*state, 0), SPACE_USER, rows[i].read_size);
        hit(&world, site_with(*state, &value, 1));
        assert_string_equal(world.calls, rows[i].calls);
    }
}

static void memory_is_read_by_the_routine_for_its_space(void **state)
{
    static const struct {
        enum address_space space;
        bool may_sleep;
        const char *calls;
    } rows[] = {
        {SPACE_USER, false, " load_user string_user "},
        {SPACE_USER, true, " load_user_sleeping string_user_sleeping "},
        {SPACE_BY_ADDRESS, false, " load_by_address string_by_address "},
    };
    static const uint64_t pointer = 0x7ffd12345678;
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct world world = {.arena = *state,
                              .machine.memory = {(const uint8_t *)&pointer, sizeof pointer},
                              .may_sleep = rows[i].may_sleep};
        const struct fetch *address =
            fetch_load(*state, fetch_constant(*state, MACHINE_MEMORY_ADDRESS), 8, rows[i].space);
        struct value value = string_at(address, rows[i].space, STRING_READ_SIZE);
        const struct site *site = site_with(*state, &value, 1);
        hit(&world, site);
        CHECK(strstr(world.calls, rows[i].calls), "%s lacks%s", world.calls, rows[i].calls);

        const struct record *record = submitted(&world, 0);
        const uint64_t arguments[] = {(uintptr_t)record, (uintptr_t)slot_of(record, site->values),
                                      pointer, STRING_READ_SIZE, site->fixed_size};
        assert_memory_equal(world.string_arguments, arguments, sizeof arguments);
        assert_int_equal(record->size, site->fixed_size);
    }
}

static void sites_at_one_address_report_in_order_and_are_lost_one_by_one(void **state)
{
    struct value text = string_at(fetch_register(*state, 0), SPACE_USER, STRING_READ_SIZE);
    const struct site *sites[] = {site_with(*state, NULL, 0), site_with(*state, &text, 1)};
    struct world roomy = {.arena = *state};
    hit_all(&roomy, sites, ARRAY_LENGTH(sites));
    assert_int_equal(submitted(&roomy, 0)->site, FIRST_SITE_ID);
    assert_int_equal(submitted(&roomy, 1)->site, FIRST_SITE_ID + 1);

    struct world full = {.arena = *state, .ring_full = true};
    hit_all(&full, sites, ARRAY_LENGTH(sites));
    assert_non_null(strstr(full.calls, "ring_was_full"));
    assert_int_equal(submitted(&full, 0)->site, FIRST_SITE_ID + 1);
}

static void a_guard_that_is_zero_skips_only_its_own_site(void **state)
{
    struct site *guarded = site_with(*state, NULL, 0);
    guarded->guard = fetch_register(*state, 0);
    const struct site *sites[] = {guarded, site_with(*state, NULL, 0)};
    struct world open = {.arena = *state, .machine.registers = {UINT64_C(1) << 40}};
    hit_all(&open, sites, ARRAY_LENGTH(sites));
    assert_int_equal(open.submitted_count, 2);

    struct world shut = {.arena = *state};
    hit_all(&shut, sites, ARRAY_LENGTH(sites));
    assert_string_equal(shut.calls, "hit_is_wanted ring_reserve record_start ring_submit");
    assert_int_equal(submitted(&shut, 0)->site, FIRST_SITE_ID + 1);
}

static bool get_one_program(const struct site *a, const struct site *b)
{
    CLEANUP(assembler_deinit) struct assembler first = {0};
    CLEANUP(assembler_deinit) struct assembler second = {0};
    emit_program(&first, &a, 1, &(struct program_context){0});
    emit_program(&second, &b, 1, &(struct program_context){0});
    return first.count == second.count && memcmp(first.instructions, second.instructions,
                                                 first.count * sizeof(struct bpf_insn)) == 0;
}

static void sites_that_capture_the_same_things_get_the_same_program(void **state)
{
    struct value in_di = number_at(fetch_load(*state, fetch_register(*state, 5), 4, SPACE_USER));
    struct value in_si = number_at(fetch_load(*state, fetch_register(*state, 4), 4, SPACE_USER));
    struct site *elsewhere = site_with(*state, &in_di, 1);
    elsewhere->address += 0x1234;
    elsewhere->file_offset = 0x2464;
    elsewhere->values[0].name = "other";
    assert_true(get_one_program(site_with(*state, &in_di, 1), elsewhere));
    assert_false(get_one_program(site_with(*state, &in_si, 1), elsewhere));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_fetches_are_computed_as_c_computes_them),
        ARENA_TEST(the_deepest_fetch_fits_on_the_stack),
        ARENA_TEST(a_failed_load_spoils_only_its_own_value),
        ARENA_TEST(what_fails_at_a_hit_has_its_own_reason),
        ARENA_TEST(a_record_goes_back_to_where_it_came_from),
        ARENA_TEST(memory_is_read_by_the_routine_for_its_space),
        ARENA_TEST(sites_at_one_address_report_in_order_and_are_lost_one_by_one),
        ARENA_TEST(a_guard_that_is_zero_skips_only_its_own_site),
        ARENA_TEST(sites_that_capture_the_same_things_get_the_same_program),
    };
    return cmocka_run_group_tests_name("program", tests, NULL, NULL);
}
