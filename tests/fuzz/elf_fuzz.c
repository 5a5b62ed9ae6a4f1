/* A damaged build of subject.c, through each action that reads a program, and as a stack's code. */
#include <stdlib.h>
#include <string.h>

#include "stacks/image_frames.h"
#include "stacks/rules.h"
#include "tests/fuzz/harness.h"

enum {
    MOST_FUNCTIONS = 8,
    WINDOW = 64
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t largest);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t largest, unsigned seed);

/* An insertion or a deletion would move every later section away from its header. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t largest, unsigned seed)
{
    (void)largest;
    size_t start = size ? seed % size : 0;
    size_t length = SMALLER(size - start, 1 + (seed >> 20) % (size_t)WINDOW);
    if (length)
        LLVMFuzzerMutate(data + start, length, length);
    return size;
}

static void walk_functions(struct image *image)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    for (size_t i = 0; i < SMALLER(image->symbols.count, (size_t)MOST_FUNCTIONS); i++) {
        uint64_t address = image->symbols.items[i].address + image->symbols.items[i].size / 2;
        image_frames_at(image, &arena, address, true, true);
        Dwarf_Frame *frame;
        if (!image->eh_frame || dwarf_cfi_addrframe(image->eh_frame, address, &frame) != 0)
            continue;
        rule_from_table(image->arch, frame, address);
        free(frame);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const actions[][8] = {
        {"-n", "-p", "visit $params *node total", "-p", "weigh $params", "-p",
         "%tree:step $params"},
        {"-n", "-p", "subject.c:77 $vars", "-p", "split%return $retval $params"},
        {"-n", "--format", "json", "-p", "*%return $duration", "-p", "add *this item"},
        {"-V", "visit:5", "--externs", "--range"},
        {"-L", "visit"},
        {"-F"},
    };
    CLEANUP(memory_file_close) struct memory_file file = input_file(data, size);
    struct image *image;
    struct error *error = image_open(file.path, NULL, &image);
    if (error) {
        error_destroy(error);
        return 0;
    }
    walk_functions(image);
    image_destroy(image);
    for (size_t i = 0; i < ARRAY_LENGTH(actions); i++) {
        const char *words[2 + ARRAY_LENGTH(*actions)] = {"-x", file.path};
        memcpy(words + 2, actions[i], sizeof *actions);
        run_words(words);
    }
    return 0;
}
