#include "output/sink.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"
#include "tests/unit/check.h"

struct piped {
    struct sink sink;
    int reader;
    int cancelled; /* always readable, so that a flush stops where it would wait */
    int capacity;
};

static void open_descriptor(struct arena *arena, struct sink *sink, int fd)
{
    CHECK_SUCCESS("open", sink_open(sink, arena_printf(arena, "/proc/self/fd/%d", fd)));
}

static struct piped piped_create(struct arena *arena)
{
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0, "no pipe");
    struct piped piped = {.reader = ends[0],
                          .cancelled = eventfd(1, 0),
                          .capacity = fcntl(ends[0], F_SETPIPE_SZ, PIPE_BUF)};
    open_descriptor(arena, &piped.sink, ends[1]);
    close(ends[1]);
    return piped;
}

static void piped_destroy(struct piped *piped)
{
    sink_deinit(&piped->sink);
    fd_close(&piped->reader);
    fd_close(&piped->cancelled);
}

/* Fills the pipe once, and appends what that put in it. */
static void pass_on(struct piped *piped, struct buffer *received)
{
    CHECK_SUCCESS("flush", sink_flush(&piped->sink, piped->cancelled, SINK_NO_DEADLINE));
    ssize_t size = read(piped->reader, buffer_room(received, piped->capacity), piped->capacity);
    CHECK(size > 0, "nothing was written to an empty pipe");
    received->length += size;
}

static const char *add_lines(struct arena *arena, struct sink *sink, int count)
{
    for (int i = 0; i < count; i++)
        buffer_printf(&sink->pending, "%*d\n", i * 37 % 300, i);
    return arena_strdup(arena, buffer_text(&sink->pending));
}

static void a_slow_reader_gets_everything_in_whole_lines(void **state)
{
    CLEANUP(piped_destroy) struct piped piped = piped_create(*state);
    CLEANUP(buffer_deinit) struct buffer received = {0};
    const char *sent = add_lines(*state, &piped.sink, 2000);
    while (piped.sink.pending.length) {
        pass_on(&piped, &received);
        assert_int_equal(received.data[received.length - 1], '\n');
    }
    assert_string_equal(buffer_text(&received), sent);
}

static void a_line_longer_than_the_pipe_arrives_in_parts(void **state)
{
    CLEANUP(piped_destroy) struct piped piped = piped_create(*state);
    CLEANUP(buffer_deinit) struct buffer received = {0};
    const char *sent = arena_printf(*state, "first\n%*s\nlast\n", 3 * piped.capacity, "long");
    buffer_add_text(&piped.sink.pending, sent);
    while (piped.sink.pending.length)
        pass_on(&piped, &received);
    assert_string_equal(buffer_text(&received), sent);
}

static void what_misses_the_deadline_stays_pending(void **state)
{
    CLEANUP(piped_destroy) struct piped piped = piped_create(*state);
    add_lines(*state, &piped.sink, 2000);
    size_t total = piped.sink.pending.length;
    CHECK_SUCCESS("flush", sink_flush(&piped.sink, -1, clock_ns(CLOCK_MONOTONIC) + 5 * NS_PER_MS));
    assert_int_not_equal(piped.sink.pending.length, 0);
    uint64_t received = 0;
    for (char byte; read(piped.reader, &byte, 1) == 1;)
        received++;
    assert_int_equal(piped.sink.written, received);
    assert_int_equal(received + piped.sink.pending.length, total);
}

static void a_closed_reader_is_not_an_error(void **state)
{
    CLEANUP(piped_destroy) struct piped piped = piped_create(*state);
    fd_close(&piped.reader);
    add_lines(*state, &piped.sink, 3);
    CHECK_SUCCESS("finish", sink_finish(&piped.sink));
    assert_true(piped.sink.reader_gone);
    assert_int_equal(piped.sink.written, 0);
}

static void a_full_device_is_an_error(void **state)
{
    CLEANUP(sink_deinit) struct sink sink = {0};
    CHECK_SUCCESS("open", sink_open(&sink, "/dev/full"));
    add_lines(*state, &sink, 3);
    CHECK_ERROR("finish", sink_finish(&sink), ERROR_FAILED,
                "cannot write to /dev/full: no space left", "incomplete");
    assert_false(sink.reader_gone);
}

static void a_file_is_replaced_and_never_waited_for(void **state)
{
    CLEANUP(fd_close) int file = memfd_create("output", 0);
    CLEANUP(sink_deinit) struct sink sink = {0};
    assert_int_equal(ftruncate(file, 1 << 20), 0);
    open_descriptor(*state, &sink, file);
    const char *sent = add_lines(*state, &sink, 100);
    CHECK_SUCCESS("flush", sink_flush(&sink, -1, 0));

    char *contents = arena_alloc(*state, 1 << 20);
    assert_int_equal(pread(file, contents, 1 << 20, 0), strlen(sent));
    assert_string_equal(contents, sent);
}

static void a_path_that_cannot_be_written_is_an_error(void **state)
{
    (void)state;
    CLEANUP(sink_deinit) struct sink sink = {0};
    CHECK_ERROR("open", sink_open(&sink, "/dev/null/out"), ERROR_FAILED,
                "cannot write to /dev/null/out: not a directory", "-o");
}

static void the_standard_output_is_left_open(void **state)
{
    (void)state;
    static const char *const paths[] = {NULL, "-"};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        struct sink sink;
        CHECK_SUCCESS("open", sink_open(&sink, paths[i]));
        assert_int_equal(sink.fd, STDOUT_FILENO);
        sink_deinit(&sink);
        assert_true(fcntl(STDOUT_FILENO, F_GETFD) >= 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_slow_reader_gets_everything_in_whole_lines),
        ARENA_TEST(a_line_longer_than_the_pipe_arrives_in_parts),
        ARENA_TEST(what_misses_the_deadline_stays_pending),
        ARENA_TEST(a_closed_reader_is_not_an_error),
        ARENA_TEST(a_full_device_is_an_error),
        ARENA_TEST(a_file_is_replaced_and_never_waited_for),
        cmocka_unit_test(a_path_that_cannot_be_written_is_an_error),
        cmocka_unit_test(the_standard_output_is_left_open),
    };
    signal(SIGPIPE, SIG_IGN); /* xprobe blocks it */
    return cmocka_run_group_tests_name("sink", tests, NULL, NULL);
}
