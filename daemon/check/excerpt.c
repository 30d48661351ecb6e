#include "daemon/check/excerpt.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "daemon/ingest/batch.h"
#include "daemon/ingest/content.h"

void excerpt_free(Excerpt *excerpt)
{
    if (!excerpt)
        return;
    g_string_free(excerpt->text, true);
    g_clear_error(&excerpt->damage);
    g_free(excerpt);
}

static void append_part(GString *text, Input *input, int64_t offset, size_t wanted)
{
    size_t start = text->len;
    g_string_set_size(text, start + wanted);
    g_string_truncate(text, start + input_read(input, offset, text->str + start, wanted));
}

static void drop_open_line(GString *text)
{
    const char *newline = memrchr(text->str, '\n', text->len);
    if (newline)
        g_string_truncate(text, (size_t)(newline + 1 - text->str));
    else
        g_string_append_c(text, '\n');
}

static void append_end(GString *text, Input *input)
{
    size_t start = text->len;
    append_part(text, input, input_size(input) - EXCERPT_PART, EXCERPT_PART);
    const char *newline = memchr(text->str + start, '\n', text->len - start);
    g_string_erase(text, (gssize)start, newline ? newline + 1 - (text->str + start) : -1);
}

static Excerpt *read_descriptor(int descriptor, GError **error)
{
    g_autoptr(Content) content = content_open(descriptor, error);
    if (!content)
        return nullptr;
    g_autoptr(Excerpt) excerpt = g_new0(Excerpt, 1);
    GString *text = excerpt->text = g_string_new(nullptr);
    const size_t limit = 2 * (size_t)EXCERPT_PART;
    append_part(text, content->input, 0, limit + 1);
    excerpt->is_whole = text->len <= limit;
    if (!excerpt->is_whole) {
        /* The end of a W3C log may have other columns, named in the part that is left out. */
        excerpt->has_end = input_size(content->input) >= 0 &&
                           !memmem(text->str, text->len, "#Fields:", strlen("#Fields:"));
        drop_open_line(excerpt->has_end ? g_string_truncate(text, EXCERPT_PART) : text);
        if (excerpt->has_end)
            append_end(text, content->input);
    }
    if (!input_check(content->input, &excerpt->damage))
        drop_open_line(text);
    size_t length = text->len;
    memset(g_string_set_size(text, length + BATCH_PADDING)->str + length, 0, BATCH_PADDING);
    g_string_truncate(text, length);
    return g_steal_pointer(&excerpt);
}

Excerpt *excerpt_read(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return read_descriptor(STDIN_FILENO, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE, "cannot be opened: %s",
                    input_explain(errno));
        return nullptr;
    }
    Excerpt *excerpt = read_descriptor(descriptor, error);
    close(descriptor);
    return excerpt;
}

void excerpt_parse(const Excerpt *excerpt, const ParseOptions *options, EntryVisitor *visit,
                   void *context)
{
    const VisitorKey no_key = {};
    g_autoptr(BatchParser) parser = batch_parser_new(options, &no_key);
    for (const char *at = excerpt->text->str, *end = at + excerpt->text->len; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        Span line = {at, (size_t)((newline ? newline : end) - at)};
        Entry entry = batch_parser_inspect(parser, line);
        if (entry.kind != ENTRY_BLANK)
            visit(&entry, line, context);
        at += line.length + 1;
    }
}
