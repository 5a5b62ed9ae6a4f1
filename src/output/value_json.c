#include "output/value_json.h"

#include "base/escape.h"
#include "output/reading.h"

static void add_string(struct buffer *out, const char *text)
{
    escape_json(out, text, strlen(text));
}

void value_json_add_error(struct value_writer *writer, const char *path, const char *reason)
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
        value_json_add_error(writer, path, truncated ? "truncated, escaped" : "escaped");
    else if (truncated)
        value_json_add_error(writer, path, "truncated");
}

static void add_leaf(struct value_writer *writer, const struct value *value)
{
    struct buffer *out = writer->out;
    CLEANUP(reading_deinit) struct reading reading = reading_of(value, writer->record);
    const char *enumerator = reading_enumerator(value, &reading);
    char character = (char)reading.low;
    if (reading.status != STATUS_OK) {
        buffer_add_text(out, "null");
        value_json_add_error(writer, value->path, status_text(reading.status));
    } else if (value->kind == VALUE_STRING) {
        value_json_add_text(writer, value->path, reading.text, reading.length, reading.truncated);
    } else if (value->kind == VALUE_BYTES) {
        buffer_add_char(out, '"');
        reading_add_bytes(out, &reading);
        buffer_add_char(out, '"');
        if (reading.truncated)
            value_json_add_error(writer, value->path, "truncated");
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
        value_json_add(writer, value);
    }
    buffer_add_char(out, named ? '}' : ']');
}

void value_json_add(struct value_writer *writer, const struct value *value)
{
    if (!value_is_aggregate(value))
        add_leaf(writer, value);
    else
        add_values(writer, value->children, value->child_count, value->kind == VALUE_STRUCT);
    if (value->truncated)
        value_json_add_error(writer, value->path, "truncated");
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
