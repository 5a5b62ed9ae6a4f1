#include "base/text_file.h"

#include <errno.h>
#include <unistd.h>

#include "base/buffer.h"

bool text_file_read(int fd, size_t limit, struct arena *arena, struct bytes *contents)
{
    enum {
        CHUNK = 64 << 10
    };
    CLEANUP(buffer_deinit) struct buffer text = {0};
    ssize_t length;
    while ((length = read(fd, buffer_room(&text, CHUNK), CHUNK)) > 0) {
        text.length += (size_t)length;
        if (text.length > limit) {
            errno = EFBIG;
            return false;
        }
    }
    if (length < 0)
        return false;
    *contents = (struct bytes){arena_copy(arena, text.data, text.length), text.length};
    return true;
}

struct bytes *text_file_lines(struct bytes text, struct arena *arena, size_t *count)
{
    static const uint8_t byte_order_mark[] = {0xef, 0xbb, 0xbf};
    size_t start = 0;
    if (text.size >= sizeof byte_order_mark &&
        memcmp(text.data, byte_order_mark, sizeof byte_order_mark) == 0)
        start = sizeof byte_order_mark;

    struct bytes *lines = NULL;
    *count = 0;
    while (start < text.size) {
        size_t end = start;
        while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r')
            end++;
        lines = arena_grow(arena, lines, *count, sizeof *lines);
        lines[(*count)++] = (struct bytes){text.data + start, end - start};
        bool is_pair = end + 1 < text.size && text.data[end] == '\r' && text.data[end + 1] == '\n';
        start = end + (is_pair ? 2 : 1);
    }
    return lines;
}
