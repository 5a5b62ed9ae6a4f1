#include "output/value_text.h"

#include "base/escape.h"
#include "output/numbers.h"
#include "output/reading.h"
#include "output/selection.h"
#include "output/stack_text.h"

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
        escape_name(out, value->enumerators[i].name);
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

static void add_list(struct buffer *out, const struct reading *reading)
{
    buffer_add_char(out, '{');
    struct reading word = {0};
    for (size_t at = 0; reading_next_word(reading, &at, &word);) {
        buffer_add_text(out, out->data[out->length - 1] == '{' ? "" : ", ");
        if (word.status == STATUS_OK)
            escape_quoted(out, word.text, word.length);
        else
            buffer_printf(out, "<%s>", status_text(word.status));
        buffer_add_text(out, word.truncated ? "..." : "");
    }
    buffer_add_text(out, reading_lacks_words(reading) ? ", ...}" : "}");
}

static void add_styled(struct buffer *out, const struct printer *printer, const struct value *value,
                       const struct reading *reading)
{
    if (value->style == STYLE_ARGV) {
        add_list(out, reading);
    } else if (value->style >= STYLE_SYMBOL) {
        stack_add_joined(out, printer_stack(printer, reading->low), true);
    } else {
        CLEANUP(buffer_deinit) struct buffer address = {0};
        reading_add_address(&address, value, reading);
        escape_name(out, buffer_text(&address));
    }
}

static void add_leaf(struct buffer *out, const struct printer *printer, const struct value *value,
                     const struct reading *reading)
{
    const char *enumerator = reading_enumerator(value, reading);
    char character = (char)reading->low;
    if (reading->status != STATUS_OK) {
        buffer_add_char(out, '<');
        buffer_add_text(out, status_text(reading->status));
        buffer_add_char(out, '>');
    } else if (value->style) {
        add_styled(out, printer, value, reading);
    } else if (value->kind == VALUE_STRING) {
        escape_quoted(out, reading->text, reading->length);
        buffer_add_text(out, reading->truncated ? "..." : "");
    } else if (value->kind == VALUE_BYTES) {
        buffer_add_text(out, "x\"");
        reading_add_bytes(out, reading);
        buffer_add_text(out, reading->truncated ? "\"..." : "\"");
    } else if (value->kind == VALUE_CHAR) {
        buffer_add_text(out, character == '\'' || character == '\\' ? "'\\" : "'");
        escape_plain(out, &character, 1);
        buffer_add_char(out, '\'');
    } else if (enumerator) {
        escape_name(out, enumerator);
    } else if (value->is_duration) {
        number_add_duration(out,
                            value->kind == VALUE_SIGNED ? (wide_int)(int64_t)reading->low
                                                        : (wide_int)reading->low,
                            false);
    } else if (!value->has_flags || !add_flags(out, value, reading->low)) {
        reading_add_number(out, value, reading);
    }
}

static void add_value(struct buffer *out, const struct printer *printer, const struct value *value,
                      const struct record *record);

/* As Rust writes one: None, Some(5) or Move{x=1, y=2}. */
static void add_variant(struct buffer *out, const struct printer *printer,
                        const struct value *variant, const struct record *record)
{
    bool has_braces = variant->kind == VALUE_STRUCT && !variant->has_selector;
    escape_name(out, variant->name);
    if (variant_is_empty(variant))
        return;
    buffer_add_text(out, has_braces ? "" : "(");
    add_value(out, printer, variant, record);
    buffer_add_text(out, has_braces ? "" : ")");
}

static void add_value(struct buffer *out, const struct printer *printer, const struct value *value,
                      const struct record *record)
{
    if (reading_add_if_plain(out, value, record))
        return;
    if (!value_is_aggregate(value)) {
        CLEANUP(reading_deinit) struct reading reading = reading_of(value, record);
        add_leaf(out, printer, value, &reading);
        return;
    }
    struct selection selection = selection_of(value, record);
    if (selection.status != STATUS_OK) {
        buffer_printf(out, "<%s>", status_text(selection.status));
        return;
    }
    if (selection.is_variant) {
        add_variant(out, printer, selection.children, record);
        return;
    }
    buffer_add_char(out, '{');
    for (size_t i = 0; i < selection.count; i++) {
        buffer_add_text(out, i ? ", " : "");
        value_text_add_named(out, printer, &selection.children[i], record);
    }
    buffer_add_text(out, selection.truncated ? "...}" : "}");
}

void value_text_add_named(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record)
{
    if (value->name) {
        escape_name(out, value->name);
        buffer_add_char(out, '=');
    }
    add_value(out, printer, value, record);
}

void value_text_add_bare(struct buffer *out, const struct printer *printer,
                         const struct value *value, const struct record *record)
{
    size_t start = out->length;
    add_value(out, printer, value, record);
    const char *text = buffer_text(out) + start;
    size_t length = out->length - start;
    if (length > 2 && *text == '"' && strcspn(text + 1, " \"\\<") == length - 2 &&
        text[length - 1] == '"') {
        memmove(out->data + start, text + 1, length - 2);
        out->length -= 2;
    }
}

void value_text_add_plain(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record)
{
    if (value_is_aggregate(value) || value->style) {
        add_value(out, printer, value, record);
        return;
    }
    CLEANUP(reading_deinit) struct reading reading = reading_of(value, record);
    bool is_read = reading.status == STATUS_OK;
    if (is_read && value->kind == VALUE_STRING)
        escape_plain(out, reading.text, reading.length);
    else if (is_read && value->kind == VALUE_BYTES)
        reading_add_bytes(out, &reading);
    else if (is_read && value->kind == VALUE_CHAR)
        escape_plain(out, &(char){(char)reading.low}, 1);
    else if (is_read && value->is_duration)
        reading_add_number(out, value, &reading);
    else
        add_leaf(out, printer, value, &reading);
    buffer_add_text(out, reading.truncated ? "..." : "");
}
