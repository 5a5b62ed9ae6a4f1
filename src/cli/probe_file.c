#include "cli/probe_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text_file.h"

enum {
    LARGEST_FILE_MB = 1
};

const char *probe_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static struct error *read_bytes(const char *path, struct arena *arena, struct bytes *bytes)
{
    CLEANUP(fd_close)
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0 && text_file_read(fd, (size_t)LARGEST_FILE_MB << 20, arena, bytes))
        return NULL;
    if (errno == EFBIG)
        return error_hint(error_create(ERROR_FAILED, "%s is over %d MB, the limit for --probes",
                                       probe_file_name(path), LARGEST_FILE_MB),
                          "a glob or {a,b} names many functions in one probe");
    return error_hint(error_from_errno(errno, "cannot read probes from %s", probe_file_name(path)),
                      "--probes takes a text file, or - for the standard input; -p takes a probe");
}

static bool is_utf16(struct bytes text)
{
    return text.size >= 2 &&
           (memcmp(text.data, "\xff\xfe", 2) == 0 || memcmp(text.data, "\xfe\xff", 2) == 0);
}

static bool convert_utf16(struct bytes *text, struct arena *arena)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)text->data;
    size_t in_left = text->size;
    size_t out_left = 2 * text->size;
    char *start = arena_alloc(arena, out_left);
    char *out = start;
    bool converted = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    *text = (struct bytes){(const uint8_t *)start, (size_t)(out - start)};
    return converted;
}

static struct bytes trim(struct bytes line)
{
    while (line.size && isspace(line.data[0]))
        line = (struct bytes){line.data + 1, line.size - 1};
    while (line.size && isspace(line.data[line.size - 1]))
        line.size--;
    return line;
}

struct error *probe_file_read(const char *path, struct target_option target, struct arena *arena,
                              struct options *options)
{
    const char *name = probe_file_name(path);
    struct bytes text = {0};
    TRY(read_bytes(path, arena, &text));
    if (is_utf16(text) && !convert_utf16(&text, arena))
        return error_hint(error_create(ERROR_USAGE, "%s is not valid UTF-16", name),
                          "save it as UTF-8");

    size_t count;
    const struct bytes *lines = text_file_lines(text, arena, &count);
    for (size_t i = 0; i < count; i++) {
        struct bytes line = trim(lines[i]);
        if (memchr(line.data, '\0', line.size))
            return error_hint(
                error_create(ERROR_USAGE, "%s:%zu: a NUL byte, so this is not text", name, i + 1),
                "--probes takes a text file; if this is one, save it as UTF-8");
        if (line.size == 0 || line.data[0] == '#')
            continue;
        options_add_probe(options, arena,
                          (struct probe_option){
                              .text = arena_strndup(arena, (const char *)line.data, line.size),
                              .target = target,
                              .origin = arena_printf(arena, "%s:%zu", name, i + 1),
                          });
    }
    return NULL;
}
