#include "output/json_record.h"

#include "base/escape.h"

void json_begin(struct buffer *out, const char *type)
{
    buffer_add_char(out, '{');
    json_text(out, "type", type);
}

void json_end(struct buffer *out)
{
    buffer_add_text(out, "}\n");
}

void json_key(struct buffer *out, const char *key)
{
    char last = out->data[out->length - 1];
    if (last != '{' && last != '[')
        buffer_add_char(out, ',');
    if (key)
        buffer_printf(out, "\"%s\":", key);
}

void json_text(struct buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    if (text)
        escape_json(out, text, strlen(text));
    else
        buffer_add_text(out, "null");
}

void json_number(struct buffer *out, const char *key, uint64_t number)
{
    json_key(out, key);
    buffer_add_unsigned(out, number);
}

void json_flag(struct buffer *out, const char *key, bool flag)
{
    json_key(out, key);
    buffer_add_text(out, flag ? "true" : "false");
}

void json_open(struct buffer *out, const char *key, char bracket)
{
    json_key(out, key);
    buffer_add_char(out, bracket);
}
