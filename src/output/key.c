#include "output/key.h"

#include "output/value_json.h"

void key_add_identity(struct buffer *out, const struct printer *printer, const struct site *site,
                      const struct record *key)
{
    struct value_writer writer = {.out = out, .printer = printer, .record = key};
    buffer_add_text(out, "\"key\":");
    value_json_add_all(&writer, site->values, key ? site->value_count : 0);
    value_json_finish(&writer);
}
