#include "api/assets.h"

#include "api/response.h"

#define PREFIX "/web/"

/* The Makefile writes the bundle: for each file its name, a NUL, its size in digits, a NUL and its
 * bytes. An empty name ends it. */
static const unsigned char web_bundle[] = {
#embed "web.bundle" suffix(, 0)
};

static const struct {
    const char *extension;
    const char *content_type;
} types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const char *content_type_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i].extension))
            return types[i].content_type;
    return "application/octet-stream";
}

static GBytes *find_file(const char *wanted)
{
    for (const char *name = (const char *)web_bundle; *name;) {
        char *digits_end;
        size_t size = g_ascii_strtoull(name + strlen(name) + 1, &digits_end, 10);
        const char *content = digits_end + 1;
        if (g_str_equal(name, wanted))
            return g_bytes_new_static(content, size);
        name = content + size;
    }
    return nullptr;
}

bool assets_cover(const char *path)
{
    return g_str_equal(path, "/") || g_str_has_prefix(path, PREFIX);
}

ApiResponse *assets_answer(const char *path)
{
    const char *name = g_str_equal(path, "/") ? "index.html" : path + strlen(PREFIX);
    GBytes *content = find_file(name);
    return content ? response_new_bytes(HTTP_OK, content_type_of(name), content)
                   : api_problem(HTTP_NOT_FOUND, "the dashboard has no file %.200s", path);
}
