#include "api/transfer.h"

#define ZLIB_CONST
#include <inttypes.h>
#include <xxhash.h>
#include <zlib.h>

#include "api/response.h"

enum {
    MIN_GZIP_BYTES = 512,
    GZIP_LEVEL = 3,
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* zlib's way to ask for a gzip header */
    GZIP_MEMORY_LEVEL = 8,
};

static bool has_weight(const char *parameters)
{
    const char *equals = parameters ? strchr(parameters, '=') : nullptr;
    return !equals || g_ascii_strtod(equals + 1, nullptr) > 0;
}

bool transfer_accepts_gzip(const char *accept_encoding)
{
    if (!accept_encoding)
        return false;
    bool accepts_any = false;
    g_auto(GStrv) items = g_strsplit(accept_encoding, ",", -1);
    for (char **item = items; *item; item++) {
        char *parameters = *item;
        const char *coding = g_strstrip(strsep(&parameters, ";"));
        if (!g_ascii_strcasecmp(coding, "gzip") || !g_ascii_strcasecmp(coding, "x-gzip"))
            return has_weight(parameters);
        if (g_str_equal(coding, "*"))
            accepts_any = has_weight(parameters);
    }
    return accepts_any;
}

/* nullptr unless the result is shorter. */
static GBytes *compress_body(const void *plain, size_t size)
{
    z_stream stream = {.next_in = plain, .avail_in = (uInt)size, .avail_out = (uInt)size};
    if (size < MIN_GZIP_BYTES || size > UINT_MAX ||
        deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return nullptr;
    g_autofree Bytef *packed = g_malloc(size);
    stream.next_out = packed;
    bool fits = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return fits ? g_bytes_new(packed, stream.total_out) : nullptr;
}

/* The tag comes from the content, so it outlasts a restart and commits that change other things. */
void transfer_prepare(ApiResponse *response, bool gzip)
{
    size_t size;
    const void *plain = g_bytes_get_data(response->body, &size);
    uint64_t hash = XXH3_64bits(plain, size);
    for (size_t i = 0; i < response->headers->len; i++) {
        const char *value = g_array_index(response->headers, ApiHeader, i).value;
        hash = XXH3_64bits_withSeed(value, strlen(value), hash);
    }
    GBytes *packed = gzip ? compress_body(plain, size) : nullptr;
    if (packed) {
        g_bytes_unref(response->body);
        response->body = packed;
        response_add_header(response, "Content-Encoding", g_strdup("gzip"));
    }
    response->tag = g_strdup_printf("\"%016" PRIx64 "%s\"", hash, packed ? "-gzip" : "");
    response_add_header(response, "Vary", g_strdup("Accept-Encoding"));
}

/* A tag has its quotes, so a search finds it in a list and behind the W/ of a weak one. */
bool transfer_is_unchanged(const ApiResponse *response, const char *if_none_match)
{
    return response->tag && if_none_match &&
           (g_str_equal(if_none_match, "*") || strstr(if_none_match, response->tag));
}
