#include "output/labels.h"

#include <ctype.h>

#include "base/escape.h"
#include "output/value_text.h"

void label_add(struct buffer *labels, const char *name, const char *text)
{
    CLEANUP(buffer_deinit) struct buffer harmless = {0};
    escape_name(&harmless, text);
    buffer_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
    for (text = buffer_text(&harmless); *text; text++) {
        buffer_add_text(labels, *text == '"' || *text == '\\' ? "\\" : "");
        buffer_add_char(labels, *text);
    }
    buffer_add_char(labels, '"');
}

static void add_snake_case(struct buffer *out, const char *name)
{
    bool owes_gap = false;
    for (const char *at = name; *at; at++) {
        unsigned char letter = (unsigned char)*at;
        owes_gap |=
            !isalnum(letter) || (isupper(letter) && at > name && islower((unsigned char)at[-1]));
        if (!isalnum(letter))
            continue;
        buffer_add_text(out, !out->length ? (isdigit(letter) ? "key_" : "") : owes_gap ? "_" : "");
        buffer_add_char(out, (char)tolower(letter));
        owes_gap = false;
    }
    buffer_add_text(out, out->length ? "" : "key");
}

void labels_add_key(struct buffer *labels, const struct printer *printer, const struct group *group)
{
    static const char *const reserved[] = {"event",    "expr", "le",     "quantile",
                                           "instance", "job",  "variant"};
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct table taken = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(reserved); i++)
        table_add(&taken, &arena, reserved[i], strlen(reserved[i]));
    for (size_t i = 0; i < group->site->value_count; i++) {
        const struct value *value = &group->site->values[i];
        CLEANUP(buffer_deinit) struct buffer name = {0};
        CLEANUP(buffer_deinit) struct buffer text = {0};
        add_snake_case(&name, value->name);
        while (!table_add(&taken, &arena, name.data, name.length))
            buffer_add_text(&name, "_key");
        value_text_add_plain(&text, printer, value, group->key);
        label_add(labels, buffer_text(&name), buffer_text(&text));
    }
}
