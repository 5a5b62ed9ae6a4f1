/* What a return site keeps from its entry, and the two programs that carry it over, run in the
 * interpreter with stand-ins for the routines. */
#include "plan/kept.h"

#include "arch/x86_64.h"
#include "emit/program.h"
#include "resolve/place.h"
#include "tests/unit/check.h"
#include "tests/unit/interpreter.h"

enum {
    SITE_ADDRESS = 0x1230,
    LOAD_BIAS = 0x550000,
    ENTRY_STACK = 0x7f008,
    DURATION = 1234,
    RECORD_WORDS = 32,
};

struct world {
    bool has_entry;
    uint64_t frame;
    uint64_t kept[RECORD_WORDS];
    uint64_t event[RECORD_WORDS];
};

static uint64_t call(void *state, const char *routine, const uint64_t *arguments)
{
    struct world *world = state;
    if (strcmp(routine, "call_open") == 0) {
        world->has_entry = true;
        world->frame = arguments[0];
        memcpy(world->kept, &(struct record){.time_ns = DURATION}, sizeof(struct record));
        return (uintptr_t)world->kept;
    }
    if (strcmp(routine, "call_find") == 0)
        return world->has_entry && world->frame == arguments[0] ? (uintptr_t)world->kept : 0;
    if (strcmp(routine, "ring_reserve") == 0)
        return (uintptr_t)world->event;
    if (strcmp(routine, "load_user") == 0)
        return STATUS_BAD_ADDRESS;
    return strcmp(routine, "hit_is_wanted") == 0;
}

static struct site *return_site(struct arena *arena, const struct fetch *const *fetches,
                                size_t count)
{
    static const struct object object = {.arch = &arch_x86_64};
    static const struct probe probe = {.reach = REACH_SCOPE};
    struct site site = {.object = &object,
                        .probe = &probe,
                        .address = SITE_ADDRESS,
                        .at_return = true,
                        .return_address = fetch_constant(arena, 1),
                        .values = arena_alloc(arena, count * sizeof(struct value)),
                        .value_count = count};
    for (size_t i = 0; i < count; i++)
        site.values[i] = (struct value){.kind = VALUE_HEX, .size = 8, .fetch = fetches[i]};
    site_lay_out(&site, arena);
    return arena_copy(arena, &site, sizeof site);
}

static void run(struct world *world, const struct site *site, bool at_return, uint64_t stack)
{
    const struct arch_register *registers = arch_x86_64.registers;
    uint64_t saved[21] = {0};
    saved[registers[X86_64_SP].saved_offset / 8] = stack;
    saved[registers[X86_64_DI].saved_offset / 8] = at_return ? 200 : 100;
    saved[registers[X86_64_IP].saved_offset / 8] = at_return ? 0x999000 : SITE_ADDRESS + LOAD_BIAS;
    CLEANUP(assembler_deinit) struct assembler program = {0};
    emit_program(&program, &site, 1, &(struct program_context){.at_return = at_return});
    interpreter_run(&(struct interpreter){0, call, world}, &program, saved);
}

static enum value_status status_of(const struct world *world, const struct value *value)
{
    return ((const uint8_t *)world->event)[value->status_offset];
}

static uint64_t number_of(const struct world *world, const struct value *value)
{
    CHECK_NUMBER("status", status_of(world, value), STATUS_OK);
    return world->event[value->slot_offset / 8];
}

static const struct site *mixed_site(struct arena *arena)
{
    const struct fetch *di = fetch_register(arena, X86_64_DI);
    const struct fetch *fetches[] = {
        di,
        fetch_at_entry(arena, di),
        fetch_binary(arena, FETCH_ADD, di, fetch_at_entry(arena, di)),
        fetch_link_address(arena, 0x40),
        fetch_duration(arena),
        fetch_at_entry(arena, fetch_load(arena, di, 8, SPACE_USER)),
    };
    return return_site(arena, fetches, ARRAY_LENGTH(fetches));
}

static void each_value_is_read_in_its_own_time(void **state)
{
    const struct site *site = mixed_site(*state);
    CHECK_NUMBER("kept once each", site->kept->value_count, 3);
    struct world world = {0};
    run(&world, site, false, ENTRY_STACK);
    run(&world, site, true, ENTRY_STACK + 8);
    const uint64_t expected[] = {200, 100, 300, LOAD_BIAS + 0x40, DURATION};
    for (size_t i = 0; i < ARRAY_LENGTH(expected); i++)
        CHECK_NUMBER("value", number_of(&world, &site->values[i]), expected[i]);
    CHECK_NUMBER("a failure at the entry", status_of(&world, &site->values[5]), STATUS_BAD_ADDRESS);
}

static void a_return_in_another_frame_has_no_entry(void **state)
{
    const struct site *site = mixed_site(*state);
    struct world world = {0};
    run(&world, site, false, ENTRY_STACK);
    run(&world, site, true, ENTRY_STACK + 24);
    CHECK_NUMBER("register", number_of(&world, &site->values[0]), 200);
    for (size_t i = 1; i < site->value_count; i++)
        CHECK_NUMBER("status", status_of(&world, &site->values[i]), STATUS_ENTRY_NOT_SEEN);
}

static void constants_need_no_entry(void **state)
{
    const struct fetch *fetch = fetch_at_entry(*state, fetch_constant(*state, 5));
    assert_false(return_site(*state, &fetch, 1)->needs_entry);
    fetch = fetch_duration(*state);
    assert_true(return_site(*state, &fetch, 1)->needs_entry);
}

static void a_parameter_on_the_stack_is_loaded_at_the_entry(void **state)
{
    struct arena *arena = *state;
    struct place slot = place_in_memory(arena, fetch_register(arena, X86_64_SP), SPACE_USER);
    struct place kept = place_advance(place_at_entry(arena, slot), 32);
    assert_true(fetch_equal(place_read(arena, kept, 16),
                            fetch_at_entry(arena, place_read(arena, place_advance(slot, 32), 16))));
    assert_null(place_address(arena, kept, 2, &(enum address_space){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_value_is_read_in_its_own_time),
        ARENA_TEST(a_return_in_another_frame_has_no_entry),
        ARENA_TEST(constants_need_no_entry),
        ARENA_TEST(a_parameter_on_the_stack_is_loaded_at_the_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
