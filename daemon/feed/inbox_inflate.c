#include "daemon/feed/inbox_inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include "api/route.h"

#define GZIP_MAGIC "\x1f\x8b"
constexpr int GZIP_WINDOW = 16 + MAX_WBITS;

/* The files that `cat` has joined are one body. */
static int inflate_members(z_stream *stream)
{
    int status = inflateInit2(stream, GZIP_WINDOW);
    while (status == Z_OK) {
        status = inflate(stream, Z_FINISH);
        if (status == Z_STREAM_END && stream->avail_in > 0)
            status = inflateReset(stream);
    }
    inflateEnd(stream);
    return status;
}

static bool check_inflated(int status, size_t length, GError **error)
{
    if (status == Z_MEM_ERROR)
        return call_refuse(error, HTTP_UNAVAILABLE, "memory is short; send the body again");
    if (length > INBOX_MAX_TEXT)
        return call_refuse(error, HTTP_TOO_LARGE, "the body may inflate to at most %d bytes",
                           INBOX_MAX_TEXT);
    return status == Z_STREAM_END ||
           call_refuse(error, HTTP_BAD_REQUEST, "the body is not gzip, or is damaged or cut off");
}

/* zlib, unlike the reader of log files, verifies the checksum: a sender can try again. */
GBytes *inbox_inflate(const ApiDelivery *delivery, GError **error)
{
    size_t size;
    const Bytef *body = g_bytes_get_data(delivery->body, &size);
    if (size == 0 || (!delivery->gzip && memcmp(body, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0))
        return g_bytes_ref(delivery->body);

    /* Only the pages that are written to take memory. */
    g_autofree Bytef *text = g_try_malloc(INBOX_MAX_TEXT + API_BODY_PADDING);
    z_stream stream = {
        .next_in = body, .avail_in = size, .next_out = text, .avail_out = INBOX_MAX_TEXT + 1};
    int status = text ? inflate_members(&stream) : Z_MEM_ERROR;
    size_t length = INBOX_MAX_TEXT + 1 - stream.avail_out;
    if (!check_inflated(status, length, error) || !text)
        return nullptr;
    memset(text + length, 0, API_BODY_PADDING);
    return g_bytes_new_take(g_steal_pointer(&text), length);
}
