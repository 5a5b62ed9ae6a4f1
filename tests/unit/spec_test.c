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

static const char *type_text(struct arena *arena, const struct type_name *type)
{
    return arena_printf(arena, "<%s%s%s%.*s>", type->keyword ? type->keyword : "",
                        type->keyword ? " " : "", type->name, (int)type->stars, "****");
}

static const char *leaf_text(struct arena *arena, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_NUMBER:
        return arena_printf(arena, "#%" PRIu64, expr->number);
    case EXPR_SIZEOF:
        return arena_printf(arena, "sizeof%s", type_text(arena, &expr->type));
    case EXPR_REGISTER:
        return arena_printf(arena, "register %s", expr->name);
    case EXPR_ARGUMENT:
        return arena_printf(arena, "argument %" PRIu64, expr->number);
    case EXPR_STACK:
        return "stack";
    case EXPR_STACK_ENTRY:
        return arena_printf(arena, "entry %" PRIu64, expr->number);
    case EXPR_IMMEDIATE:
        return arena_printf(arena, "word %" PRId64, (int64_t)expr->number);
    case EXPR_SYMBOL:
        return arena_printf(arena, "symbol %s", expr->name);
    default:
        return expr->name;
    }
}

/* Puts each operation in parentheses. */
static const char *tree_of(struct arena *arena, const struct expr *expr)
{
    if (!expr->operand)
        return leaf_text(arena, expr);
    const char *operand = tree_of(arena, expr->operand);
    const char *right = expr->right ? tree_of(arena, expr->right) : "";
    switch (expr->kind) {
    case EXPR_MEMBER:
        return arena_printf(arena, "(%s.%s)", operand, expr->name);
    case EXPR_ARROW:
        return arena_printf(arena, "(%s->%s)", operand, expr->name);
    case EXPR_INDEX:
        return arena_printf(arena, "(%s[%s])", operand, right);
    case EXPR_BINARY:
        return arena_printf(arena, "(%s%.*s%s)", operand, SPAN_TEXT(expr->name_span), right);
    case EXPR_CONDITIONAL:
        return arena_printf(arena, "(%s?%s:%s)", tree_of(arena, expr->condition), operand, right);
    case EXPR_CONVERSION:
        return arena_printf(arena, "(%s%s)", type_text(arena, &expr->type), operand);
    case EXPR_SIZEOF:
        return arena_printf(arena, "(sizeof %s)", operand);
    case EXPR_TYPED:
        return arena_printf(arena, "(%s as %.*s)", operand, SPAN_TEXT(expr->cast.span));
    case EXPR_MEMORY:
        return arena_printf(arena, "[%s%s%+" PRId64 "]", expr->user_memory ? "user " : "", operand,
                            (int64_t)expr->number);
    default:
        return arena_printf(arena, "(%.*s%s)", SPAN_TEXT(expr->name_span), operand);
    }
}

static void check_trees(struct arena *arena, const char *const rows[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK_TEXT(rows[i][0], tree_of(arena, parse_arg(arena, rows[i][0]).expr), rows[i][1]);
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
        {"a[-1]", "(a[(-#1)])"},
        {"a[0x1F]", "(a[#31])"},
        {"a[010]", "(a[#8])"},
        {"a||b&&c|d^e&f", "(a||(b&&(c|(d^(e&f)))))"},
        {"a==b<c<<d+e*f", "(a==(b<(c<<(d+(e*f)))))"},
        {"a*b+c>>d>=e!=f", "(((((a*b)+c)>>d)>=e)!=f)"},
        {"a-b-c/d%e", "((a-b)-((c/d)%e))"},
        {"a&&&b", "(a&&(&b))"},
        {"-~!*a", "(-(~(!(*a))))"},
        {"a?b?c:d:e?x:u", "(a?(b?c:d):(e?x:u))"},
        {"( a ? b : c )", "(a?b:c)"},
        {"(a&3)==1", "((a&#3)==#1)"},
        {"a&(3==1)", "(a&(#3==#1))"},
        {"a:s32<b:u8", "((a as s32)<(b as u8))"},
        {"*a:u8+1", "(((*a) as u8)+#1)"},
        {"a?(b:u8):c:x", "(a?(b as u8):(c as x))"},
        {"a+1:string==b", "(((a+#1) as string)==b)"},
    };
    check_trees(*state, rows, ARRAY_LENGTH(rows));
}

static void casts_are_told_from_parentheses(void **state)
{
    static const char *const rows[][2] = {
        {"(u8)a+b", "((<u8>a)+b)"},
        {"((struct conn *)a)->fd", "((<struct conn*>a)->fd)"},
        {"( const T * const * )a->b", "(<T**>(a->b))"},
        {"(long unsigned long int)-a", "(<unsigned long>(-a))"},
        {"(unsigned)*a", "(<unsigned int>(*a))"},
        {"(signed char)(a)", "(<signed char>a)"},
        {"(T)!a", "(<T>(!a))"},
        {"(T)-8(%bp)", "(<T>[register bp-8])"},
        {"(a)!=b", "(a!=b)"},
        {"(a)-b", "(a-b)"},
        {"(a)->b", "(a->b)"},
        {"(a * b)", "(a*b)"},
        {"(class)", "class"},
        {"(integer)", "integer"},
        {"sizeof(union u)*2", "(sizeof<union u>*#2)"},
        {"sizeof(a)", "(sizeof a)"},
        {"(sizeof *a + 1)", "((sizeof (*a))+#1)"},
    };
    check_trees(*state, rows, ARRAY_LENGTH(rows));
}

static void a_name_that_proves_to_be_a_type_regroups_the_expression(void **state)
{
    struct arg_spec arg = parse_arg(*state, "n=(T)-a*(b)+sizeof(U):x@user");
    assert_string_equal(tree_of(*state, arg.expr), "((T-(a*b))+((sizeof U) as x))");
    assert_int_equal(arg.maybe_types.count, 3);
    const char *types[] = {"T", "U"};
    CHECK_SUCCESS("again", arg_reparse(*state, (struct strings){types, 2}, &arg));
    assert_string_equal(tree_of(*state, arg.expr), "(((<T>(-a))*b)+(sizeof<U> as x))");
    assert_string_equal(arg.name, "n");
    assert_true(arg.user_memory);
}

static void tracefs_operands_nest(void **state)
{
    static const char *const rows[][2] = {
        {"%di%%si", "(register di%register si)"},
        {"-0x10(+u8($arg2))", "[[user argument 2+8]-16]"},
        {"+8($stack)+$stack3", "([stack+8]+entry 3)"},
        {"@count.0-4", "[symbol count.0-4]"},
        {"@0x1000+a", "([word 4096+0]+a)"},
        {"\\-5", "word -5"},
        {"+0(p->next)", "[(p->next)+0]"},
    };
    check_trees(*state, rows, ARRAY_LENGTH(rows));
    assert_true(parse(*state, "f a +0(%di)").names_registers);
    assert_false(parse(*state, "f a%b +0(p) @x $vars").names_registers);
}

#define LITERAL(text)                                                                              \
    {                                                                                              \
#text, text,                                                                               \
            _Generic(text, int                                                                     \
                     : "int", unsigned                                                             \
                     : "unsigned int", long                                                        \
                     : "long", long long                                                           \
                     : "long", default                                                             \
                     : "unsigned long")                                                            \
    }

static void literals_have_the_value_and_type_that_c_gives(void **state)
{
    static const struct {
        const char *text;
        uint64_t number;
        const char *type;
    } rows[] = {
        LITERAL(0),
        LITERAL(017),
        LITERAL(2147483647),
        LITERAL(2147483648),
        LITERAL(0x80000000),
        LITERAL(0x100000000),
        LITERAL(0xffffffffffffffff),
        LITERAL(1U),
        LITERAL(4294967296U),
        LITERAL(1L),
        LITERAL(1LL),
        LITERAL(1ULL),
        {"0b101", 5, "int"},
        {"4K", 4096, "long"},
        {"2G", 2147483648, "long"},
        {"10ms", 10000000, "long"},
        {"3s", 3000000000, "long"},
        {"7us", 7000, "long"},
        {"' '", ' ', "char"},
        {"'\\''", '\'', "char"},
        {"'\\101'", 'A', "char"},
        {"'\\x1b'", 27, "char"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const struct expr *expr = parse_arg(*state, rows[i].text).expr;
        CHECK_NUMBER(rows[i].text, expr->number, rows[i].number);
        CHECK_TEXT(rows[i].text, expr->type.name, rows[i].type);
    }
    const struct expr *text = parse_arg(*state, "\"a \\\"\\0b\"").expr;
    assert_int_equal(text->number, 5);
    assert_memory_equal(text->name, "a \"\0b", 6);
}

static void types_take_a_length_a_count_and_bits(void **state)
{
    struct arg_spec arg = parse_arg(*state, "p+1:string( n:s32 - 1 )[2]");
    assert_string_equal(tree_of(*state, arg.expr), "(p+#1)");
    assert_string_equal(tree_of(*state, arg.cast.length), "((n as s32)-#1)");
    assert_int_equal(arg.cast.count, 2);

    arg = parse_arg(*state, "p+1:b2@4/32[3]@user");
    assert_string_equal(tree_of(*state, arg.expr), "(p+#1)");
    assert_true(arg.cast.bit_width == 2 && arg.cast.bit_offset == 4 && arg.cast.size == 4);
    assert_true(arg.cast.count == 3 && arg.user_memory);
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
    assert_string_equal(text_of(*state, element->right->span), "12");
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
        CHECK_TEXT(text, text_of(*state, parse_arg(*state, text).expr->right->span), indexes[i]);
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
        ARENA_TEST(casts_are_told_from_parentheses),
        ARENA_TEST(a_name_that_proves_to_be_a_type_regroups_the_expression),
        ARENA_TEST(tracefs_operands_nest),
        ARENA_TEST(literals_have_the_value_and_type_that_c_gives),
        ARENA_TEST(types_take_a_length_a_count_and_bits),
        ARENA_TEST(every_node_has_its_span),
        ARENA_TEST(spans_leave_out_spaces_inside_brackets),
        ARENA_TEST(integer_types_have_a_kind_and_a_size),
        ARENA_TEST(arguments_take_a_name_a_type_and_user),
        ARENA_TEST(any_white_space_separates_arguments),
        ARENA_TEST(a_probe_outlives_the_text_that_it_came_from),
    };
    return cmocka_run_group_tests_name("spec", tests, NULL, NULL);
}
