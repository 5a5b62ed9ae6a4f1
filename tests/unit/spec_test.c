/* Probes that parse, and the trees that they give. */
#include "spec/spec.h"

#include "tests/unit/check.h"

static struct probe_spec parse(struct arena *arena, const char *text)
{
    struct probe_spec probe;
    CHECK_SUCCESS(text, spec_parse(arena, text, &probe));
    return probe;
}

static struct arg_spec parse_arg(struct arena *arena, const char *text)
{
    struct probe_spec probe = parse(arena, arena_printf(arena, "f %s", text));
    CHECK_NUMBER(text, probe.arg_count, 1);
    return probe.args[0];
}

static const char *text_of(struct arena *arena, struct span span)
{
    return arena_printf(arena, "%.*s", SPAN_TEXT(span));
}

/* Puts each operation in parentheses. */
static const char *tree_of(struct arena *arena, const struct expr *expr)
{
    const char *operand = expr->operand ? tree_of(arena, expr->operand) : "";
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return expr->name;
    case EXPR_NUMBER:
        return arena_printf(arena, "#%" PRId64, expr->number);
    case EXPR_MEMBER:
        return arena_printf(arena, "(%s.%s)", operand, expr->name);
    case EXPR_ARROW:
        return arena_printf(arena, "(%s->%s)", operand, expr->name);
    case EXPR_INDEX:
        return arena_printf(arena, "(%s[%s])", operand, tree_of(arena, expr->index));
    case EXPR_DEREFERENCE:
        return arena_printf(arena, "(*%s)", operand);
    case EXPR_ADDRESS:
        return arena_printf(arena, "(&%s)", operand);
    }
    FAIL("no expression is of kind %d", expr->kind);
}

static void points_name_a_function_and_an_event(void **state)
{
    static const struct {
        const char *text;
        const char *function;
        const char *event;
        const char *span;
    } rows[] = {
        {"do_sys_open", "do_sys_open", "do_sys_open", "do_sys_open"},
        {"  f a", "f", "f", "f"},
        {"opens=do_sys_open", "do_sys_open", "opens", "do_sys_open"},
        {"fs:opens=do_sys_open", "do_sys_open", "opens", "do_sys_open"},
        {"f a=b", "f", "f", "f"},
        {"f.isra.0", "f.isra.0", "f.isra.0", "f.isra.0"},
        {"ns::Class::~Class", "ns::Class::~Class", "ns::Class::~Class", "ns::Class::~Class"},
        {"e=ns::f<int>", "ns::f<int>", "e", "ns::f<int>"},
        {"e=a\\=\\@\\+\\:\\;\\%", "a=@+:;%", "e", "a\\=\\@\\+\\:\\;\\%"},
        {"e=\"operator new\" size", "operator new", "e", "\"operator new\""},
        {"e=\"a\\\"b\"", "a\"b", "e", "\"a\\\"b\""},
        {"größe", "größe", "größe", "größe"},
        {"kprobe", "kprobe", "kprobe", "kprobe"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct probe_spec probe = parse(*state, rows[i].text);
        CHECK_TEXT(rows[i].text, probe.point.function, rows[i].function);
        CHECK_TEXT(rows[i].text, probe.point.event ? probe.point.event : probe.point.function,
                   rows[i].event);
        CHECK_TEXT(rows[i].text, text_of(*state, probe.point.span), rows[i].span);
    }
}

static void expressions_group_as_in_c(void **state)
{
    static const char *const rows[][2] = {
        {"a", "a"},
        {"iffy", "iffy"},
        {"a->b.c->d", "(((a->b).c)->d)"},
        {"a[1][2]", "((a[#1])[#2])"},
        {"a[b->n].c", "((a[(b->n)]).c)"},
        {"*a->b", "(*(a->b))"},
        {"*a[0]", "(*(a[#0]))"},
        {"(*a).b", "((*a).b)"},
        {"&a.b", "(&(a.b))"},
        {"**&a", "(*(*(&a)))"},
        {"((a))", "a"},
        {"( * a -> b [ 1 ] )", "(*((a->b)[#1]))"},
        {"a[-1]", "(a[#-1])"},
        {"a[0x1F]", "(a[#31])"},
        {"a[010]", "(a[#8])"},
        {"a[9223372036854775807]", "(a[#9223372036854775807])"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_TEXT(rows[i][0], tree_of(*state, parse_arg(*state, rows[i][0]).expr), rows[i][1]);
}

static void every_node_has_its_span(void **state)
{
    struct arg_spec arg = parse_arg(*state, "n=*req->items[12].len:u32@user");
    assert_string_equal(text_of(*state, arg.span), "n=*req->items[12].len:u32@user");
    assert_string_equal(text_of(*state, arg.cast.span), "u32");

    const struct expr *member = arg.expr->operand;
    const struct expr *element = member->operand;
    const struct expr *arrow = element->operand;
    assert_string_equal(text_of(*state, arg.expr->span), "*req->items[12].len");
    assert_string_equal(text_of(*state, member->span), "req->items[12].len");
    assert_string_equal(text_of(*state, member->name_span), "len");
    assert_string_equal(text_of(*state, element->span), "req->items[12]");
    assert_string_equal(text_of(*state, element->index->span), "12");
    assert_string_equal(text_of(*state, arrow->span), "req->items");
    assert_string_equal(text_of(*state, arrow->name_span), "items");
    assert_string_equal(text_of(*state, arrow->operand->span), "req");
    assert_int_equal(arrow->operand->span.start, strlen("f n=*"));
}

static void spans_leave_out_spaces_inside_brackets(void **state)
{
    static const char *const indexes[] = {"i", "7", "p->n", "*p", "&p"};
    for (size_t i = 0; i < ARRAY_LENGTH(indexes); i++) {
        const char *text = arena_printf(*state, "a[ %s ]", indexes[i]);
        CHECK_TEXT(text, text_of(*state, parse_arg(*state, text).expr->index->span), indexes[i]);
    }
}

static void integer_types_have_a_kind_and_a_size(void **state)
{
    static const struct {
        char letter;
        enum cast_kind kind;
    } rows[] = {{'u', CAST_UNSIGNED}, {'s', CAST_SIGNED}, {'x', CAST_HEX}};
    static const unsigned sizes[] = {0, 1, 2, 4, 8};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(sizes); j++) {
            /* With no precision, printf writes no digit for 0. */
            const char *text = arena_printf(*state, "a:%c%.0u", rows[i].letter, 8 * sizes[j]);
            struct cast cast = parse_arg(*state, text).cast;
            CHECK_NUMBER(text, cast.kind, rows[i].kind);
            CHECK_NUMBER(text, cast.size, sizes[j]);
        }
    }
}

static void arguments_take_a_name_a_type_and_user(void **state)
{
    static const struct {
        const char *text;
        const char *name;
        enum cast_kind cast;
        bool user_memory;
    } rows[] = {
        {"p", NULL, CAST_NONE, false},
        {"path=p", "path", CAST_NONE, false},
        {"p:char", NULL, CAST_CHAR, false},
        {"p:ustring", NULL, CAST_USER_STRING, false},
        {"p@user", NULL, CAST_NONE, true},
        {"p@user:string", NULL, CAST_STRING, true},
        {"path=p:string@user", "path", CAST_STRING, true},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct arg_spec arg = parse_arg(*state, rows[i].text);
        CHECK_TEXT(rows[i].text, tree_of(*state, arg.expr), "p");
        CHECK_TEXT(rows[i].text, arg.name, rows[i].name);
        CHECK_NUMBER(rows[i].text, arg.cast.kind, rows[i].cast);
        CHECK_NUMBER(rows[i].text, arg.user_memory, rows[i].user_memory);
    }
}

static void any_white_space_separates_arguments(void **state)
{
    static const char *const texts[] = {
        "f a $params *b",
        "f\ta\t$params\t*b",
        "  f  a  $params  *b  ",
        "f a\r\n$params *b\r\n",
        "\xef\xbb\xbf\tf a $params *b",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        struct probe_spec probe = parse(*state, texts[i]);
        CHECK_TEXT(texts[i], probe.point.function, "f");
        CHECK_NUMBER(texts[i], probe.arg_count, 3);
        CHECK_TEXT(texts[i], tree_of(*state, probe.args[0].expr), "a");
        CHECK(!probe.args[1].expr, "%s: $params has an expression", texts[i]);
        CHECK_TEXT(texts[i], text_of(*state, probe.args[2].span), "*b");
    }
}

static void a_probe_outlives_the_text_that_it_came_from(void **state)
{
    char text[] = "f count";
    struct probe_spec probe = parse(*state, text);
    memset(text, '?', strlen(text));
    assert_string_equal(probe.text, "f count");
    assert_string_equal(text_of(*state, probe.args[0].span), "count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(points_name_a_function_and_an_event),
        ARENA_TEST(expressions_group_as_in_c),
        ARENA_TEST(every_node_has_its_span),
        ARENA_TEST(spans_leave_out_spaces_inside_brackets),
        ARENA_TEST(integer_types_have_a_kind_and_a_size),
        ARENA_TEST(arguments_take_a_name_a_type_and_user),
        ARENA_TEST(any_white_space_separates_arguments),
        ARENA_TEST(a_probe_outlives_the_text_that_it_came_from),
    };
    return cmocka_run_group_tests_name("spec", tests, NULL, NULL);
}
