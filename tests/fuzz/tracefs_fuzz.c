/* What tracefs holds: the format of an event, and the lines of kprobe_events and uprobe_events. */
#include "image/field_type.h"
#include "spec/definition_line.h"
#include "tests/fuzz/harness.h"

static struct error *open_no_kernel(void *context, struct image **image)
{
    (void)context;
    (void)image;
    return error_create(ERROR_NOT_FOUND, "there is no kernel");
}

static void complete(struct type *type)
{
    for (; type; type = type->target)
        error_destroy(type_complete(type));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct kernel_opener kernel = {open_no_kernel, NULL};
    CLEANUP(input_text_free) char *text = input_text(data, size);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct definition_line line;
    definition_line_parse(&arena, text, false, &line);
    definition_line_parse(&arena, text, true, &line);

    struct event_format format;
    struct error *error = event_format_parse(&arena, text, "format", &format);
    for (size_t i = 0; !error && i < format.field_count; i++) {
        complete(field_type(&arena, &kernel, &format.fields[i]));
        complete(field_type_declared(&arena, &kernel, format.fields[i].type));
    }
    error_destroy(error);
    return 0;
}
