#include "image/running_kernel.h"

#include "base/buffer.h"
#include "tests/unit/check.h"

static void add_padded(struct buffer *notes, const char *bytes, size_t size)
{
    buffer_add(notes, bytes, size);
    buffer_repeat(notes, 0, -size % 4);
}

static void add_note(struct buffer *notes, const char *owner, uint32_t type, const char *contents)
{
    Elf64_Nhdr header = {strlen(owner) + 1, strlen(contents), type};
    buffer_add(notes, &header, sizeof header);
    add_padded(notes, owner, header.n_namesz);
    add_padded(notes, contents, header.n_descsz);
}

static struct bytes build_id_in(const void *notes, size_t size)
{
    return notes_build_id((struct bytes){notes, size});
}

static void the_build_id_is_found_among_other_notes(void **state)
{
    CLEANUP(buffer_deinit) struct buffer notes = {0};
    /* A kernel has a Xen note with the type number of a build id. */
    add_note(&notes, "Xen", NT_GNU_BUILD_ID, "other");
    add_note(&notes, "Linux", 0x101, "x");
    add_note(&notes, "GNU+", NT_GNU_BUILD_ID, "");
    add_note(&notes, "GNU", NT_GNU_ABI_TAG, "0123456789abcdef");
    assert_int_equal(build_id_in(notes.data, notes.length).size, 0);

    add_note(&notes, "GNU", NT_GNU_BUILD_ID, "\xde\xad\x01\xbe\xef");
    add_note(&notes, "Linux", 0x100, "salt");
    assert_string_equal(build_id_text(*state, build_id_in(notes.data, notes.length)), "dead01beef");
}

static void a_cut_note_gives_no_build_id(void **state)
{
    (void)state;
    CLEANUP(buffer_deinit) struct buffer notes = {0};
    add_note(&notes, "GNU", NT_GNU_BUILD_ID, "01234567890123456789");
    for (size_t size = 0; size <= notes.length; size++)
        assert_int_equal(build_id_in(notes.data, size).size, size == notes.length ? 20 : 0);
}

static void sizes_that_would_wrap_give_no_build_id(void **state)
{
    (void)state;
    static const struct {
        Elf64_Nhdr header;
        char rest[8];
    } rows[] = {
        {{4, UINT32_MAX, NT_GNU_BUILD_ID}, "GNU"},
        {{UINT32_MAX, 4, NT_GNU_BUILD_ID}, "GNU"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        assert_int_equal(build_id_in(&rows[i], sizeof rows[i]).size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_build_id_is_found_among_other_notes),
        cmocka_unit_test(a_cut_note_gives_no_build_id),
        cmocka_unit_test(sizes_that_would_wrap_give_no_build_id),
    };
    return cmocka_run_group_tests_name("notes", tests, NULL, NULL);
}
