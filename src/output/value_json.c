#include "output/value_json.h"

#include "base/escape.h"
#include "output/json_record.h"
#include "output/reading.h"
#include "output/selection.h"
#include "output/stack_text.h"

static void add_string(struct buffer *out, const char *text)
{
    escape_json(out, text, strlen(text));
}

static void add_error(struct value_writer *writer, const char *path, const char *reason)
{
    buffer_add_text(&writer->errors, writer->errors.length ? "," : "");
    add_string(&writer->errors, path);
    buffer_add_char(&writer->errors, ':');
    add_string(&writer->errors, reason);
}

void value_json_add_text(struct value_writer *writer, const char *path, const char *text,
                         size_t length, bool truncated)
{
    if (escape_json(writer->out, text, length))
        add_error(writer, path, truncated ? "truncated, escaped" : "escaped");
    else if (truncated)
        add_error(writer, path, "truncated");
}

static void add_null(struct value_writer *writer, const char *path, enum value_status status)
{
    buffer_add_text(writer->out, "null");
    add_error(writer, path, status_text(status));
}

static void add_list(struct value_writer *writer, const struct value *value,
                     const struct reading *reading)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    struct reading word = {0};
    buffer_add_char(writer->out, '[');
    for (size_t at = 0, index = 0; reading_next_word(reading, &at, &word); index++) {
        path.length = 0;
        buffer_printf(&path, "%s[%zu]", value->path, index);
        json_key(writer->out, NULL);
        if (word.status == STATUS_OK)
            value_json_add_text(writer, buffer_text(&path), word.text, word.length, word.truncated);
        else
            add_null(writer, buffer_text(&path), word.status);
    }
    buffer_add_char(writer->out, ']');
    if (reading_lacks_words(reading))
        add_error(writer, value->path, "truncated");
}

static void add_stack(struct value_writer *writer, const struct value *value, struct stack stack)
{
    struct buffer *out = writer->out;
    buffer_add_char(out, '[');
    for (size_t i = 0; i < stack.count; i++) {
        const struct stack_frame *frame = &stack.frames[i];
        json_open(out, NULL, '{');
        json_text(out, "symbol", frame->symbol);
        json_number(out, "offset", frame->offset);
        json_text(out, "object", frame->object);
        if (frame->source.file) {
            json_text(out, "file", frame->source.file);
            json_number(out, "line", frame->source.line);
        }
        if (frame->is_inlined)
            json_flag(out, "inlined", true);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    if (stack.cut)
        add_error(writer, value->path, stack.cut);
}

static void add_styled(struct value_writer *writer, const struct value *value,
                       const struct reading *reading)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (value->style == STYLE_ARGV) {
        add_list(writer, value, reading);
    } else if (value_is_stack(value)) {
        add_stack(writer, value, printer_stack(writer->printer, reading->low));
    } else {
        if (value->style == STYLE_SYMBOL)
            stack_add_joined(&text, printer_stack(writer->printer, reading->low), true);
        else
            reading_add_address(&text, value, reading);
        value_json_add_text(writer, value->path, buffer_text(&text), text.length, false);
    }
}

static void add_leaf(struct value_writer *writer, const struct value *value)
{
    struct buffer *out = writer->out;
    CLEANUP(reading_deinit) struct reading reading = reading_of(value, writer->record);
    const char *enumerator = reading_enumerator(value, &reading);
    char character = (char)reading.low;
    if (reading.status != STATUS_OK) {
        add_null(writer, value->path, reading.status);
    } else if (value->style) {
        add_styled(writer, value, &reading);
    } else if (value->kind == VALUE_STRING) {
        value_json_add_text(writer, value->path, reading.text, reading.length, reading.truncated);
    } else if (value->kind == VALUE_BYTES) {
        buffer_add_char(out, '"');
        reading_add_bytes(out, &reading);
        buffer_add_char(out, '"');
        if (reading.truncated)
            add_error(writer, value->path, "truncated");
    } else if (value->kind == VALUE_CHAR) {
        value_json_add_text(writer, value->path, &character, 1, false);
    } else if (enumerator) {
        add_string(out, enumerator);
    } else if (value->kind == VALUE_HEX || !reading_is_finite(value, &reading)) {
        buffer_add_char(out, '"');
        reading_add_number(out, value, &reading);
        buffer_add_char(out, '"');
    } else {
        reading_add_number(out, value, &reading);
    }
}

static void add_value(struct value_writer *writer, const struct value *value);

static void add_values(struct value_writer *writer, const struct value *values, size_t count,
                       bool named)
{
    struct buffer *out = writer->out;
    buffer_add_char(out, named ? '{' : '[');
    for (const struct value *value = values; value < values + count; value++) {
        if (value != values)
            buffer_add_char(out, ',');
        if (named) {
            add_string(out, value->name);
            buffer_add_char(out, ':');
        }
        add_value(writer, value);
    }
    buffer_add_char(out, named ? '}' : ']');
}

static void add_value(struct value_writer *writer, const struct value *value)
{
    if (reading_add_if_plain(writer->out, value, writer->record))
        return;
    if (!value_is_aggregate(value)) {
        add_leaf(writer, value);
        return;
    }
    struct selection selection = selection_of(value, writer->record);
    if (selection.status != STATUS_OK)
        add_null(writer, value->path, selection.status);
    else if (selection.is_variant && variant_is_empty(selection.children))
        add_string(writer->out, selection.children->name);
    else
        add_values(writer, selection.children, selection.count, value->kind == VALUE_STRUCT);
    if (selection.truncated)
        add_error(writer, value->path, "truncated");
}

void value_json_add_all(struct value_writer *writer, const struct value *values, size_t count)
{
    add_values(writer, values, count, true);
}

void value_json_finish(struct value_writer *writer)
{
    if (!writer->errors.length)
        return;
    buffer_add_text(writer->out, ",\"errors\":{");
    buffer_add(writer->out, writer->errors.data, writer->errors.length);
    buffer_add_char(writer->out, '}');
    buffer_deinit(&writer->errors);
}
