#include "resolve/place.h"

#include "tests/unit/check.h"
#include "tests/unit/machine.h"
#include "tests/unit/random.h"

enum {
    POINTER_REGISTER = MACHINE_REGISTERS - 1
};

static struct machine machine_with(const void *memory, size_t size)
{
    return (struct machine){.registers = {[POINTER_REGISTER] = MACHINE_MEMORY_ADDRESS},
                            .memory = {memory, size}};
}

static struct piece memory_piece(struct arena *arena, uint64_t bits)
{
    return (struct piece){.in_memory = true,
                          .fetch = fetch_register(arena, POINTER_REGISTER),
                          .space = SPACE_BY_ADDRESS,
                          .bit_size = bits};
}

static struct place whole_memory(struct arena *arena)
{
    return place_in_memory(arena, fetch_register(arena, POINTER_REGISTER), SPACE_USER);
}

static uint64_t read_bits(const struct machine *machine, struct arena *arena, struct place place,
                          uint64_t offset, unsigned bits)
{
    const struct fetch *fetch = place_read(arena, place_advance(place, offset), bits);
    return low_bits(machine_evaluate(machine, fetch), bits);
}

static bool bit_at(const void *bytes, size_t index)
{
    return ((const uint8_t *)bytes)[index / 8] >> index % 8 & 1;
}

static void bitfields_are_read_as_c_reads_them(void **state)
{
    struct __attribute__((packed)) {
        uint64_t flag : 3;
        uint64_t spans_nine_bytes : 64;
        uint64_t rest : 13;
    } fields = {5, 0xfedcba9876543211, 0x1abc};
    struct machine machine = machine_with(&fields, sizeof fields);
    struct place place = whole_memory(*state);
    assert_int_equal(read_bits(&machine, *state, place, 0, 3), 5);
    assert_int_equal(read_bits(&machine, *state, place, 3, 64), 0xfedcba9876543211);
    assert_int_equal(read_bits(&machine, *state, place, 67, 13), 0x1abc);
}

/* The next byte may be on a page that is not mapped. */
static void a_read_touches_no_byte_past_its_bits(void **state)
{
    static const uint8_t ones[] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    for (unsigned offset = 0; offset < 16; offset++) {
        for (unsigned bits = 1; bits <= 64; bits++) {
            struct machine machine = machine_with(ones, (offset + bits + 7) / 8);
            assert_int_equal(read_bits(&machine, *state, whole_memory(*state), offset, bits),
                             low_bits(UINT64_MAX, bits));
        }
    }
}

static void any_window_into_mixed_pieces_is_read(void **state)
{
    static const struct {
        bool in_memory;
        unsigned bits;
    } pieces[] = {{false, 32}, {false, 1}, {true, 100}, {false, 0},
                  {false, 64}, {true, 8},  {false, 5}};
    uint64_t seed = 1;
    uint64_t memory[] = {random_next(&seed), random_next(&seed)};
    struct machine machine = machine_with(memory, sizeof memory);
    struct place place = {0};
    bool all_bits[256];
    unsigned count = 0;
    for (unsigned i = 0; i < ARRAY_LENGTH(pieces); i++) {
        machine.registers[i] = random_next(&seed);
        struct piece in_register = {.fetch = fetch_register(*state, i), .bit_size = pieces[i].bits};
        place_append(&place, *state,
                     pieces[i].in_memory ? memory_piece(*state, pieces[i].bits) : in_register);
        for (unsigned bit = 0; bit < pieces[i].bits; bit++)
            all_bits[count++] = bit_at(pieces[i].in_memory ? memory : &machine.registers[i], bit);
    }
    for (unsigned offset = 0; offset < count; offset++) {
        uint64_t expected = 0;
        for (unsigned bits = 1; bits <= 64 && offset + bits <= count; bits++) {
            expected |= (uint64_t)all_bits[offset + bits - 1] << (bits - 1);
            CHECK(read_bits(&machine, *state, place, offset, bits) == expected, "%u bits at %u",
                  bits, offset);
        }
    }
}

/* Four bytes in a register, four that are not stored yet, and eight in memory. */
static struct place place_with_a_hole(struct arena *arena)
{
    struct place place = {0};
    place_append(&place, arena, (struct piece){.fetch = fetch_register(arena, 0), .bit_size = 32});
    place_append(
        &place, arena,
        (struct piece){.fetch = fetch_unavailable(arena, STATUS_NOT_STORED_YET), .bit_size = 32});
    place_append(&place, arena, memory_piece(arena, 64));
    return place;
}

static void a_hole_spoils_only_the_reads_that_touch_it(void **state)
{
    static const struct {
        unsigned offset;
        unsigned bits;
        enum value_status status;
    } rows[] = {
        {0, 32, STATUS_OK},  {0, 33, STATUS_NOT_STORED_YET},  {63, 8, STATUS_NOT_STORED_YET},
        {64, 64, STATUS_OK}, {120, 16, STATUS_OPTIMIZED_OUT}, {128, 8, STATUS_OPTIMIZED_OUT},
    };
    struct place place = place_with_a_hole(*state);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(arena_printf(*state, "row %zu", i),
                     place_read(*state, place_advance(place, rows[i].offset), rows[i].bits)->status,
                     rows[i].status);
    assert_true(place_has_status(place, STATUS_NOT_STORED_YET));
    assert_false(place_has_status(place, STATUS_FLOAT_REGISTER));
}

static void bits_past_a_register_are_not_made_up(void **state)
{
    struct place place = place_of_value(*state, fetch_register(*state, 0));
    assert_int_equal(place_read(*state, place_advance(place, 32), 32)->status, STATUS_OK);
    assert_int_equal(place_read(*state, place_advance(place, 33), 32)->op, FETCH_UNAVAILABLE);
    assert_int_equal(place_read(*state, place_advance(place, 64), 64)->op, FETCH_UNAVAILABLE);
}

static void only_whole_bytes_together_in_memory_have_an_address(void **state)
{
    struct machine machine = machine_with(NULL, 0);
    struct place place = place_with_a_hole(*state);
    enum address_space space = SPACE_USER;
    const struct fetch *address = place_address(*state, place_advance(place, 80), 6, &space);
    assert_int_equal(machine_evaluate(&machine, address), MACHINE_MEMORY_ADDRESS + 2);
    assert_int_equal(space, SPACE_BY_ADDRESS);

    assert_null(place_address(*state, place_advance(place, 80), 7, &space));
    assert_null(place_address(*state, place_advance(place, 81), 1, &space));
    assert_null(place_address(*state, place, 4, &space));
    assert_int_equal(place_address(*state, place_advance(place, 32), 4, &space)->status,
                     STATUS_NOT_STORED_YET);
    assert_int_equal(place_address(*state, place_advance(place, 128), 1, &space)->status,
                     STATUS_OPTIMIZED_OUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(bitfields_are_read_as_c_reads_them),
        ARENA_TEST(a_read_touches_no_byte_past_its_bits),
        ARENA_TEST(any_window_into_mixed_pieces_is_read),
        ARENA_TEST(a_hole_spoils_only_the_reads_that_touch_it),
        ARENA_TEST(bits_past_a_register_are_not_made_up),
        ARENA_TEST(only_whole_bytes_together_in_memory_have_an_address),
    };
    return cmocka_run_group_tests_name("place", tests, NULL, NULL);
}
