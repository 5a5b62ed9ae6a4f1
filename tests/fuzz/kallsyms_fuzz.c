/* A copy of /proc/kallsyms, and the images that are made of it. */
#include "image/kallsyms_image.h"
#include "tests/fuzz/harness.h"

static void open_image(const struct kallsyms *kallsyms, const char *module)
{
    struct image *image;
    struct error *error = kallsyms_image_open(kallsyms, module, &image);
    if (!error)
        image_destroy(image);
    error_destroy(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(memory_file_close) struct memory_file file = input_file(data, size);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct kallsyms kallsyms;
    struct error *error = kallsyms_read(file.path, &arena, &kallsyms);
    if (error) {
        error_destroy(error);
        return 0;
    }
    kallsyms_difference(&kallsyms, &kallsyms);
    if (kallsyms.is_hidden)
        kallsyms_number_entries(&kallsyms);
    open_image(&kallsyms, NULL);
    for (size_t i = 0; i < kallsyms.modules.count; i++)
        open_image(&kallsyms, kallsyms.modules.items[i]);
    return 0;
}
