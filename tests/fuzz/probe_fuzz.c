/* Probe text, through parsing and resolving. The input is an option's letter and its operand. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    CLEANUP(input_text_free) char *text = input_text(data + 1, size - 1);
    switch (data[0]) {
    case 'D':
    case 'L':
    case 'V':
        run_words((const char *[]){"-x", SUBJECT, (char[]){'-', (char)data[0], 0}, text, NULL});
        break;
    case 'F':
        run_words((const char *[]){"-x", SUBJECT, "-F", "--filter", text, NULL});
        break;
    case '+':
        run_words((const char *[]){"-x", "build/fuzz/subjects/g++", "-n", "--format", "json", "-p",
                                   text, NULL});
        break;
    default:
        run_words((const char *[]){"-x", SUBJECT, "-n", "-p", "start who=$comm root => mark($tid)",
                                   "-p", text, NULL});
    }
    return 0;
}
