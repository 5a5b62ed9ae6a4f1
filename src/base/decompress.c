#include "base/decompress.h"

#define ZLIB_CONST
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

enum {
    STEP = 256 * 1024,
    GZIP_WRAPPER = 16
};

static bool from_xz(struct bytes packed, size_t limit, struct buffer *out)
{
    CLEANUP(lzma_end) lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    lzma_ret status = lzma_stream_decoder(&stream, limit, 0);
    while (status == LZMA_OK && out->length < limit) {
        stream.next_out = (uint8_t *)buffer_room(out, STEP);
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        out->length += STEP - stream.avail_out;
    }
    return status == LZMA_STREAM_END;
}

static bool from_zstd(struct bytes packed, size_t limit, struct buffer *out)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {.src = packed.data, .size = packed.size};
    size_t wanted = 1;
    for (bool goes_on = stream != NULL; goes_on && out->length < limit;) {
        ZSTD_outBuffer output = {.dst = buffer_room(out, STEP), .size = STEP};
        wanted = ZSTD_decompressStream(stream, &output, &input);
        out->length += output.pos;
        goes_on = !ZSTD_isError(wanted) && (input.pos < input.size || (wanted && output.pos));
    }
    ZSTD_freeDStream(stream);
    return wanted == 0;
}

static bool from_gzip(struct bytes packed, size_t limit, struct buffer *out)
{
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)SMALLER(packed.size, UINT_MAX)};
    int status = inflateInit2(&stream, GZIP_WRAPPER + MAX_WBITS);
    while (status == Z_OK && out->length < limit) {
        stream.next_out = (uint8_t *)buffer_room(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->length += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

struct method {
    const char *magic;
    bool (*run)(struct bytes packed, size_t limit, struct buffer *out);
};

static const struct method *method_of(struct bytes start)
{
    static const struct method methods[] = {
        {"\3757zX", from_xz}, {"\x28\xb5\x2f\xfd", from_zstd}, {"\x1f\x8b", from_gzip}};
    for (size_t i = 0; i < ARRAY_LENGTH(methods); i++) {
        size_t length = strlen(methods[i].magic);
        if (start.size >= length && memcmp(start.data, methods[i].magic, length) == 0)
            return &methods[i];
    }
    return NULL;
}

bool looks_compressed(struct bytes start)
{
    return method_of(start) != NULL;
}

bool decompress(struct bytes packed, size_t limit, struct buffer *out)
{
    const struct method *method = method_of(packed);
    return method && method->run(packed, limit, out);
}
