#include "daemon/ingest/content.h"

#include <xxhash.h>

#include "daemon/ingest/batch.h"

/* How much of the first line after the header is in the prefix. */
constexpr int PREFIX_LENGTH = 40;

static const struct {
    size_t offset;
    Span magic;
    const char *advice;
} foreign_kinds[] = {
    {0, {"\xff\xfe", 2}, "is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
    {0, {"\xfe\xff", 2}, "is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
    {0, {"PK\3\4", 4}, "is a zip archive; unpack the logs in it first"},
    {257, {"ustar\0", 6}, "is a tar archive; unpack the logs in it first"},
    {257, {"ustar  \0", 8}, "is a tar archive; unpack the logs in it first"},
    {0, {"SQLite format 3\0", 16}, "is a database, not a log"},
};

static bool check_kind(const Content *content, GError **error)
{
    const char *head = content->head, *last = head + content->head_length - 1;
    const char *first_return = memchr(head, '\r', content->head_length);
    if (first_return && first_return < last && g_ascii_isgraph(first_return[1]) &&
        !memchr(head, '\n', content->head_length) && !memchr(head, '\0', content->head_length)) {
        g_set_error_literal(error, INPUT_ERROR, INPUT_ERROR_REFUSED,
                            "ends its lines with CR alone; convert it with `tr '\\r' '\\n'`");
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_kinds); i++) {
        Span magic = foreign_kinds[i].magic;
        size_t offset = foreign_kinds[i].offset;
        if (offset + magic.length <= content->head_length &&
            span_equal(magic, (Span){content->head + offset, magic.length})) {
            g_set_error_literal(error, INPUT_ERROR, INPUT_ERROR_REFUSED, foreign_kinds[i].advice);
            return false;
        }
    }
    return true;
}

static uint64_t hash_head(const Content *content, int64_t position)
{
    return XXH3_64bits(content->head, MIN((size_t)position, content->head_length));
}

/* Many files share a header, so the prefix reaches into the line after it. It goes no further than
 * that line, so it is whole by the time there is a bookmark. */
static size_t measure_prefix(const Content *content)
{
    const char *line = content->head, *end = line + content->head_length, *newline;
    while ((newline = memchr(line, '\n', (size_t)(end - line))) &&
           memchr(line, '#', MIN((size_t)(newline - line), sizeof "\xef\xbb\xbf")))
        line = newline + 1;
    return (size_t)(line - content->head + MIN((newline ? newline : end) - line, PREFIX_LENGTH));
}

Content *content_open(int descriptor, GError **error)
{
    Input *input = input_open(descriptor, error);
    if (!input)
        return nullptr;
    g_autoptr(Content) content = g_new(Content, 1);
    content->input = input;
    content->head_length = input_read(input, 0, content->head, CONTENT_SAMPLE);
    content->prefix_hash = hash_head(content, (int64_t)measure_prefix(content));
    return check_kind(content, error) ? g_steal_pointer(&content) : nullptr;
}

void content_free(Content *content)
{
    if (content)
        input_free(content->input);
    g_free(content);
}

/* False when the input ends before `position`. */
static bool hash_bytes_before(Input *input, int64_t position, uint64_t *hash)
{
    size_t length = MIN((size_t)position, CONTENT_SAMPLE);
    g_autofree char *bytes = g_malloc(CONTENT_SAMPLE);
    if (input_read(input, position - (int64_t)length, bytes, length) < length)
        return false;
    *hash = XXH3_64bits(bytes, length);
    return true;
}

static const Bookmark *find_stamp(const Content *content, const GArray *bookmarks, uint64_t stamp)
{
    for (size_t i = 0; stamp != 0 && i < bookmarks->len; i++) {
        const Bookmark *bookmark = &g_array_index(bookmarks, Bookmark, i);
        if (bookmark->archive_stamp == stamp &&
            bookmark->head_hash == hash_head(content, bookmark->position))
            return bookmark;
    }
    return nullptr;
}

static bool compare(Content *content, const Bookmark *bookmark, Recognition *recognition,
                    GError **error)
{
    if (MIN((size_t)bookmark->position, CONTENT_SAMPLE) > content->head_length) {
        recognition->may_be_partial = true;
        return true;
    }
    if (bookmark->head_hash != hash_head(content, bookmark->position))
        return true;
    if (bookmark->position > CONTENT_SAMPLE && !input_make_seekable(content->input, error))
        return false;

    uint64_t tail_hash;
    if (!hash_bytes_before(content->input, bookmark->position, &tail_hash)) {
        recognition->may_be_partial = true;
        recognition->longer = bookmark;
    } else if (tail_hash == bookmark->tail_hash) {
        recognition->bookmark = bookmark;
    }
    return true;
}

bool content_recognise(Content *content, const GArray *bookmarks, uint64_t archive_stamp,
                       Recognition *recognition, GError **error)
{
    *recognition = (Recognition){.bookmark = find_stamp(content, bookmarks, archive_stamp)};
    if (recognition->bookmark)
        return true;
    for (size_t i = 0; i < bookmarks->len && !recognition->may_be_partial; i++)
        if (!compare(content, &g_array_index(bookmarks, Bookmark, i), recognition, error))
            return false;

    /* Reading may go back over an open line, and hash what precedes it. */
    int64_t position = recognition->bookmark ? recognition->bookmark->position : 0;
    input_seek(content->input, MAX(0, position - 2 * (int64_t)LINE_LIMIT));
    return true;
}

static bool head_is_unchanged(Content *content, int64_t position)
{
    uint64_t hash;
    return input_size(content->input) < 0 ||
           (hash_bytes_before(content->input, MIN(position, CONTENT_SAMPLE), &hash) &&
            hash == hash_head(content, position));
}

bool content_mark(Content *content, int64_t position, Bookmark *bookmark, GError **error)
{
    bookmark->position = position;
    bookmark->prefix_hash = content->prefix_hash;
    bookmark->head_hash = hash_head(content, position);
    if (hash_bytes_before(content->input, position, &bookmark->tail_hash) &&
        head_is_unchanged(content, position))
        return true;
    g_set_error_literal(error, INPUT_ERROR, INPUT_ERROR_CHANGED, "changed while it was read");
    return false;
}
