#include "output/value_text.h"

#include "base/escape.h"
#include "output/reading.h"

static void add_name(struct buffer *out, const char *name)
{
    escape_plain(out, name, strlen(name));
}

/* As gdb shows them. False if no flag is set. */
static bool add_flags(struct buffer *out, const struct value *value, uint64_t number)
{
    uint64_t rest = extend_bits(number, 8 * value->size, false);
    size_t start = out->length;
    for (size_t i = 0; i < value->enumerator_count; i++) {
        if (!(rest & value->enumerators[i].number))
            continue;
        rest &= ~value->enumerators[i].number;
        buffer_add_text(out, out->length == start ? "(" : " | ");
        add_name(out, value->enumerators[i].name);
    }
    if (out->length == start)
        return false;
    if (rest) {
        buffer_add_text(out, " | unknown: ");
        buffer_add_hex(out, rest);
    }
    buffer_add_char(out, ')');
    return true;
}

static void add_leaf(struct buffer *out, const struct value *value, const struct record *record)
{
    CLEANUP(reading_deinit) struct reading reading = reading_of(value, record);
    const char *enumerator = reading_enumerator(value, &reading);
    char character = (char)reading.low;
    if (reading.status != STATUS_OK) {
        buffer_add_char(out, '<');
        buffer_add_text(out, status_text(reading.status));
        buffer_add_char(out, '>');
    } else if (value->kind == VALUE_STRING) {
        escape_quoted(out, reading.text, reading.length);
        buffer_add_text(out, reading.truncated ? "..." : "");
    } else if (value->kind == VALUE_BYTES) {
        buffer_add_text(out, "x\"");
        reading_add_bytes(out, &reading);
        buffer_add_text(out, reading.truncated ? "\"..." : "\"");
    } else if (value->kind == VALUE_CHAR) {
        buffer_add_text(out, character == '\'' || character == '\\' ? "'\\" : "'");
        escape_plain(out, &character, 1);
        buffer_add_char(out, '\'');
    } else if (enumerator) {
        add_name(out, enumerator);
    } else if (!value->has_flags || !add_flags(out, value, reading.low)) {
        reading_add_number(out, value, &reading);
    }
}

void value_text_add(struct buffer *out, const struct printer *printer, const struct value *value,
                    const struct record *record)
{
    if (!value_is_aggregate(value)) {
        add_leaf(out, value, record);
        return;
    }
    buffer_add_char(out, '{');
    for (size_t i = 0; i < value->child_count; i++) {
        buffer_add_text(out, i ? ", " : "");
        value_text_add_named(out, printer, &value->children[i], record);
    }
    buffer_add_text(out, value->truncated ? "...}" : "}");
}

void value_text_add_named(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record)
{
    if (value->name) {
        add_name(out, value->name);
        buffer_add_char(out, '=');
    }
    value_text_add(out, printer, value, record);
}
