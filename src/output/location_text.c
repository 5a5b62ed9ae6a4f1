#include "output/location_text.h"

#include <inttypes.h>

#include "base/escape.h"

enum {
    LARGEST_DECIMAL = 65535,
    MOST_CHILDREN_SHOWN = 8,
    MOST_CASES_SHOWN = 3,
};

static void add_fetch(struct buffer *out, const struct arch *arch, const struct fetch *fetch);

static void add_constant(struct buffer *out, uint64_t number)
{
    if (number <= LARGEST_DECIMAL || -number <= LARGEST_DECIMAL)
        buffer_add_signed(out, (int64_t)number);
    else
        buffer_add_hex(out, number);
}

static bool adds_constant(const struct fetch *fetch)
{
    return fetch->op == FETCH_ADD && fetch->right->op == FETCH_CONSTANT;
}

static void add_load(struct buffer *out, const struct arch *arch, const struct fetch *address)
{
    bool has_offset = adds_constant(address) && address->left->op != FETCH_LOAD_BIAS;
    buffer_printf(out, "%+" PRId64 "(", has_offset ? (int64_t)address->right->number : 0);
    add_fetch(out, arch, has_offset ? address->left : address);
    buffer_add_char(out, ')');
}

static void add_operand(struct buffer *out, const struct arch *arch, const struct fetch *fetch)
{
    while (fetch->op == FETCH_BELOW)
        fetch = fetch->left;
    bool has_operator = fetch->op >= FETCH_SELECT;
    buffer_add_text(out, has_operator ? "(" : "");
    add_fetch(out, arch, fetch);
    buffer_add_text(out, has_operator ? ")" : "");
}

static void add_binary(struct buffer *out, const struct arch *arch, const struct fetch *fetch)
{
    static const char *const signs[] = {
        [FETCH_ADD] = "+",
        [FETCH_SUBTRACT] = "-",
        [FETCH_MULTIPLY] = "*",
        [FETCH_AND] = "&",
        [FETCH_OR] = "|",
        [FETCH_XOR] = "^",
        [FETCH_SHIFT_LEFT] = "<<",
        [FETCH_SHIFT_RIGHT] = ">>",
        [FETCH_EQUAL] = "==",
        [FETCH_SHIFT_RIGHT_SIGNED] = "s>>",
        [FETCH_NOT_EQUAL] = "!=",
        [FETCH_LESS] = "<",
        [FETCH_LESS_OR_EQUAL] = "<=",
        [FETCH_LESS_UNSIGNED] = "u<",
        [FETCH_LESS_OR_EQUAL_UNSIGNED] = "u<=",
        [FETCH_DIVIDE] = "/",
        [FETCH_DIVIDE_SIGNED] = "s/",
        [FETCH_REMAINDER] = "%",
        [FETCH_REMAINDER_SIGNED] = "s%",
    };
    add_operand(out, arch, fetch->left);
    if (adds_constant(fetch) && -fetch->right->number <= LARGEST_DECIMAL) {
        buffer_printf(out, " - %" PRIu64, -fetch->right->number);
        return;
    }
    buffer_printf(out, " %s ", signs[fetch->op]);
    add_operand(out, arch, fetch->right);
}

static const char *fact_name(enum hit_fact fact)
{
    static const char *const names[] = {
        [FACT_PID] = "$pid",       [FACT_TID] = "$tid",         [FACT_UID] = "$uid",
        [FACT_CPU] = "$cpu",       [FACT_CGROUP] = "$cgroup",   [FACT_TASK] = "$task",
        [FACT_TARGET] = "$target", [FACT_COMM_START] = "$comm", [FACT_COMM_END] = "$comm[8]",
        [FACT_EVENT] = "$event",   [FACT_FUNCTION] = "$func",
    };
    return names[fact];
}

static void add_call(struct buffer *out, const struct arch *arch, const struct fetch *call)
{
    buffer_printf(out, "%s(", routine_name(call->routine));
    if (call->routine < ROUTINE_IS_INSIDE || call->routine == ROUTINE_SYMBOL)
        add_fetch(out, arch, call->left);
    if (call->routine == ROUTINE_WORD_GLOB || call->routine == ROUTINE_WORD_HASH) {
        buffer_add_text(out, ", ");
        add_fetch(out, arch, call->right);
    }
    if (call->routine == ROUTINE_TEXT_WORD)
        buffer_printf(out, ", %" PRIu64, call->number);
    buffer_add_char(out, ')');
}

static void add_switch(struct buffer *out, const struct arch *arch, const struct fetch *fetch)
{
    buffer_add_text(out, "by ");
    add_operand(out, arch, fetch->condition);
    buffer_add_text(out, " {");
    for (size_t i = 0; i < fetch->case_count && i < MOST_CASES_SHOWN; i++) {
        buffer_add_hex(out, fetch->cases[i].number);
        buffer_add_text(out, ": ");
        add_operand(out, arch, fetch->cases[i].value);
        buffer_add_text(out, ", ");
    }
    if (fetch->case_count > MOST_CASES_SHOWN)
        buffer_printf(out, "%zu more, ", fetch->case_count - MOST_CASES_SHOWN);
    buffer_add_text(out, "else ");
    add_operand(out, arch, fetch->right);
    buffer_add_char(out, '}');
}

static void add_fetch(struct buffer *out, const struct arch *arch, const struct fetch *fetch)
{
    switch (fetch->op) {
    case FETCH_UNAVAILABLE:
        buffer_printf(out, "<%s>", status_text(fetch->status));
        break;
    case FETCH_CONSTANT:
        add_constant(out, fetch->number);
        break;
    case FETCH_REGISTER:
        buffer_printf(out, "%%%s", arch->registers[fetch->number].name);
        break;
    case FETCH_LOAD_BIAS:
        buffer_add_text(out, "load_bias");
        break;
    case FETCH_FACT:
        buffer_add_text(out, fact_name((enum hit_fact)fetch->number));
        break;
    case FETCH_PID_NUMBER:
        buffer_add_text(out, "id of ");
        add_operand(out, arch, fetch->left);
        break;
    case FETCH_CALL:
        add_call(out, arch, fetch);
        break;
    case FETCH_MARK:
        buffer_add_text(out, "mark(");
        add_fetch(out, arch, fetch->left);
        buffer_add_char(out, ')');
        break;
    case FETCH_RECORD:
        buffer_add_text(out, "record");
        break;
    case FETCH_AT_ENTRY:
        buffer_add_text(out, "$entry(");
        add_fetch(out, arch, fetch->left);
        buffer_add_char(out, ')');
        break;
    case FETCH_DURATION:
        buffer_add_text(out, "$duration");
        break;
    case FETCH_LOAD:
        add_load(out, arch, fetch->left);
        break;
    case FETCH_ZERO_EXTEND:
    case FETCH_SIGN_EXTEND:
        buffer_printf(out, "(%c%u)", fetch->op == FETCH_SIGN_EXTEND ? 's' : 'u', fetch->bits);
        add_operand(out, arch, fetch->left);
        break;
    case FETCH_SWITCH:
        add_switch(out, arch, fetch);
        break;
    case FETCH_BELOW:
        add_fetch(out, arch, fetch->left);
        break;
    case FETCH_SELECT:
        add_operand(out, arch, fetch->condition);
        buffer_add_text(out, " ? ");
        add_operand(out, arch, fetch->left);
        buffer_add_text(out, " : ");
        add_fetch(out, arch, fetch->right);
        break;
    default:
        add_binary(out, arch, fetch);
    }
}

/* False unless `value` is a string that is known beforehand. */
static bool add_constant_text(struct buffer *out, const struct value *value)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (value->kind != VALUE_STRING || !value->child_count)
        return false;
    for (size_t i = 0; i < value->child_count; i++) {
        if (value->children[i].fetch->op != FETCH_CONSTANT)
            return false;
        buffer_add_char(&text, (char)value->children[i].fetch->number);
    }
    const char *string = buffer_text(&text);
    escape_quoted(out, string, strlen(string));
    return true;
}

void location_text_add(struct buffer *out, const struct arch *arch, const struct value *value)
{
    if (add_constant_text(out, value))
        return;
    if (value_is_comm(value)) {
        add_fetch(out, arch, value->children->fetch);
        return;
    }
    if (value_is_leaf(value)) {
        add_fetch(out, arch, value->fetch);
        if (value->fetch_high && value->fetch->op != FETCH_UNAVAILABLE) {
            buffer_add_text(out, " and ");
            add_fetch(out, arch, value->fetch_high);
        }
        if (value->fetch_length && value->fetch->op != FETCH_UNAVAILABLE) {
            buffer_add_text(out, ", length ");
            add_fetch(out, arch, value->fetch_length);
        }
        buffer_add_text(out, value->is_kept ? ", copied at the entry" : "");
        return;
    }
    buffer_add_char(out, '{');
    for (size_t i = 0; i < value->child_count && i < MOST_CHILDREN_SHOWN; i++) {
        buffer_add_text(out, i ? ", " : "");
        if (value->children[i].name)
            buffer_printf(out, "%s=", value->children[i].name);
        location_text_add(out, arch, &value->children[i]);
    }
    buffer_add_text(out, value->child_count > MOST_CHILDREN_SHOWN ? ", ...}" : "}");
}
