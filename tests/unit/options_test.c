#include "cli/options.h"

#include <unistd.h>

#include "tests/unit/check.h"

/* Splits `line` at spaces. */
static struct error *try_parse(struct arena *arena, const char *line, struct options *options)
{
    char *rest = arena_printf(arena, "xprobe %s", line);
    char **argv = arena_alloc(arena, strlen(rest) * sizeof *argv);
    int argc = 0;
    while ((argv[argc] = strtok_r(NULL, " ", &rest)))
        argc++;
    return options_parse(options, arena, argc, argv);
}

static struct options parse(struct arena *arena, const char *line)
{
    struct options options;
    CHECK_SUCCESS(line, try_parse(arena, line, &options));
    return options;
}

static const char *targets_of(struct arena *arena, struct options options)
{
    const char *text = "";
    for (size_t i = 0; i < options.probe_count; i++) {
        struct target_option target = options.probes[i].target;
        text = arena_printf(arena, "%s%s%s:%s", text, i ? " " : "", options.probes[i].text,
                            target.kind == TARGET_PROGRAM  ? target.program
                            : target.kind == TARGET_KERNEL ? "kernel"
                                                           : "default");
    }
    return text;
}

static void defaults(void **state)
{
    struct options options = parse(*state, "-p f");
    assert_int_equal(options.action, ACTION_TRACE);
    assert_int_equal(options.verbosity, VERBOSITY_NORMAL);
    assert_ptr_equal(options.format, &format_text);
    assert_int_equal(options.max_string, 256);
    assert_int_equal(options.count, 0);
    assert_int_equal(options.duration_ns, 0);
    assert_null(options.command);
    assert_null(options.output);
    assert_null(options.vmlinux);
}

static void every_spelling_sets_the_same_values(void **state)
{
    static const char *const lines[] = {
        "-q -x app -p f -k vm -o out -c 3 --for 2s --format json --max-string 32K",
        "-qxapp -pf -kvm -oout -c3 --for=2s --format=json --max-string=32K",
        "--quiet --exec app --probe f --vmlinux vm --output=out --count=3 --for 2 --format json --max-string 32768",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(lines); i++) {
        struct options options = parse(*state, lines[i]);
        CHECK_TEXT(lines[i], targets_of(*state, options), "f:app");
        CHECK_TEXT(lines[i], options.vmlinux, "vm");
        CHECK_TEXT(lines[i], options.output, "out");
        CHECK_TEXT(lines[i], options.format->name, "json");
        CHECK_NUMBER(lines[i], options.count, 3);
        CHECK_NUMBER(lines[i], options.duration_ns, 2000000000);
        CHECK_NUMBER(lines[i], options.max_string, 32768);
        CHECK_NUMBER(lines[i], options.verbosity, VERBOSITY_QUIET);
    }
}

static void actions(void **state)
{
    static const struct {
        const char *line;
        enum action action;
    } rows[] = {
        {"-n -p f", ACTION_DRY_RUN},
        {"-p f --dry-run", ACTION_DRY_RUN},
        {"-vnp f", ACTION_DRY_RUN},
        {"--check", ACTION_CHECK},
        {"-h", ACTION_HELP},
        {"-p f --help --nonsense", ACTION_HELP},
        {"--version", ACTION_VERSION},
        {"-p f -- ls -h", ACTION_TRACE},
        {"-L f", ACTION_LINES},
        {"--line f", ACTION_LINES},
        {"-V f --range --externs", ACTION_VARIABLES},
        {"--vars=f --filter a", ACTION_VARIABLES},
        {"-F", ACTION_FUNCTIONS},
        {"--funcs -- ls", ACTION_FUNCTIONS},
        {"-D f -D g", ACTION_DEFINITIONS},
        {"--definition f", ACTION_DEFINITIONS},
        {"-n --probes - -p f", ACTION_DRY_RUN},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(rows[i].line, parse(*state, rows[i].line).action, rows[i].action);
}

static void a_target_applies_to_the_probes_after_it_or_else_before_it(void **state)
{
    static const char *const rows[][2] = {
        {"-p f -p g", "f:default g:default"}, {"-x a -p f -p g", "f:a g:a"},
        {"-x a -p f -x b -p g", "f:a g:b"},   {"-x a -p f --kernel -p g", "f:a g:kernel"},
        {"-p f -x a -p g", "f:default g:a"},  {"-p f -p g -x a", "f:a g:a"},
        {"-p f --kernel", "f:kernel"},        {"-p f -x a -- cmd", "f:a"},
        {"-p f -x a -x b -p g", "f:a g:b"},   {"-p f -x a -p g -x b", "f:b g:a"},
        {"-k vm -p f", "f:default"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_TEXT(rows[i][0], targets_of(*state, parse(*state, rows[i][0])), rows[i][1]);
}

static void the_filter_of_funcs_may_be_a_word_of_its_own(void **state)
{
    static const char *const lines[] = {"-F a* -x app",      "-Fa* -x app",
                                        "-x app --funcs=a*", "-x app --funcs a*",
                                        "-qF a* -x app",     "-F -x app --filter a*"};
    for (size_t i = 0; i < ARRAY_LENGTH(lines); i++) {
        struct options options = parse(*state, lines[i]);
        CHECK_TEXT(lines[i], options.probes[0].target.program, "app");
        CHECK(filter_accepts(options.filter, "ab") && !filter_accepts(options.filter, "ba"), "%s",
              lines[i]);
    }
}

static void folders_add_up(void **state)
{
    struct options options =
        parse(*state, "-p f -s a --source b --debug-dir c --debug-dir=d --symfs e");
    assert_int_equal(options.paths.source_folders.count, 2);
    assert_string_equal(options.paths.source_folders.items[1], "b");
    assert_int_equal(options.paths.debug_folders.count, 2);
    assert_string_equal(options.paths.debug_folders.items[0], "c");
    assert_string_equal(options.paths.symfs, "e");
}

static void the_command_keeps_all_of_its_words(void **state)
{
    static const char *const words[] = {"grep", "-p", "--", "--bogus", NULL};
    struct options options = parse(*state, "-o -- -p f -- grep -p -- --bogus");
    assert_string_equal(options.output, "--");
    assert_int_equal(options.probe_count, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        CHECK_TEXT("command", options.command[i], words[i]);
}

/* The kernel takes no other size for a ring buffer. */
static void the_buffer_is_rounded_up_to_a_power_of_two_pages(void **state)
{
    assert_int_equal(parse(*state, "-p f --buffer-size 1").buffer_size, sysconf(_SC_PAGESIZE));
    assert_int_equal(parse(*state, "-p f --buffer-size 1M").buffer_size, 1 << 20);
    assert_int_equal(parse(*state, "-p f --buffer-size 1025K").buffer_size, 2 << 20);
    assert_int_equal(parse(*state, "-p f --buffer-size 1G").buffer_size, 1 << 30);
}

static void mistakes_are_usage_errors_with_a_cure(void **state)
{
    static const char *const rows[][3] = {
        {"", "no probe given", "xprobe -p"},
        {"-x a -- cmd", "no probe given", NULL},
        {"-p", "-p needs a value", NULL},
        {"-p f --for", "--for needs a value", NULL},
        {"-p f --", "no command after --", NULL},
        {"-x a -x b -p f", "-x a applies to no probe", "before its probes"},
        {"-x a -p f --kernel", "--kernel applies to no probe", NULL},
        {"--check -p f", "--check takes no probe", "-n"},
        {"--check -- cmd", "--check takes no probe or command", NULL},
        {"--kernel=yes -p f", "--kernel takes no value", NULL},
        {"-p vfs_read count", "unexpected word 'count'", "-p 'vfs_read count'"},
        {"vfs_read", "unexpected word 'vfs_read'", "-p 'vfs_read'"},
        {"-p f ./server", "unexpected word './server'", "put -- before it"},
        {"-e script", "no option -e", "give a probe"},
        {"-p f -f json", "unexpected word 'json'", "--format json"},
        {"-p f -c ./server", "-c takes a number", "-- ./server"},
        {"-p f -c 0", "-c takes a number", NULL},
        {"-nZ", "no option -Z", "-h"},
        {"--fromat=json", "no option --fromat", "'--format'"},
        {"--dry -p f", "no option --dry", "'--dry-run'"},
        {"--zzzzzz", "no option --zzzzzz", "-h"},
        {"--format jsno", "no format 'jsno'", "did you mean 'json'?"},
        {"-L f -V f", "-V cannot be used with -L", "once for each"},
        {"-p f -D f", "-D cannot be used with -p", NULL},
        {"-F --probes list", "--probes cannot be used with -F", NULL},
        {"-F --check", "--check cannot be used with -F", NULL},
        {"-n -L f", "-n cannot be used with -L", "leave -n out"},
        {"-p f --externs", "--externs is only for -V", NULL},
        {"-F --range", "--range is only for -V", NULL},
        {"-L f --filter a", "--filter is only for -F and -V", NULL},
        {"-F a&", "expected a name", NULL},
        {"-F a.c b.c", "unexpected word 'b.c'", "quote a filter"},
        {"-V f ./app", "unexpected word './app'", "-x"},
        {"-D f count", "unexpected word 'count'", "-D 'f count'"},
        {"-V", "-V needs a value", "--version"},
        {"-l a b", "unexpected word 'b'", "one name or glob"},
        {"-d a -a f", "-a cannot be used with -d", NULL},
        {"-n -l", "-n cannot be used with -l", NULL},
        {"-p f -f", "-f is only for -a", "--format json"},
        {"-a f -- cmd", "run no command", "-x"},
        {"-x app -d f", "-x app applies to no probe", NULL},
        {"-l --filter a", "--filter is only for -F and -V", NULL},
        {"-p f --max-probes 0", "--max-probes takes", NULL},
        {"--for soon", "--for takes a duration", NULL},
        {"--max-string 0", "--max-string takes", NULL},
        {"--max-string 32769", "--max-string takes", NULL},
        {"--buffer-size 1025M", "--buffer-size takes", NULL},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_ERROR(rows[i][0], try_parse(*state, rows[i][0], &(struct options){0}), ERROR_USAGE,
                    rows[i][1], rows[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(defaults),
        ARENA_TEST(every_spelling_sets_the_same_values),
        ARENA_TEST(actions),
        ARENA_TEST(a_target_applies_to_the_probes_after_it_or_else_before_it),
        ARENA_TEST(the_filter_of_funcs_may_be_a_word_of_its_own),
        ARENA_TEST(folders_add_up),
        ARENA_TEST(the_command_keeps_all_of_its_words),
        ARENA_TEST(the_buffer_is_rounded_up_to_a_power_of_two_pages),
        ARENA_TEST(mistakes_are_usage_errors_with_a_cure),
    };
    return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
