#include "daemon/ingest/container.h"

#include "daemon/ingest/field.h"
#include "daemon/ingest/json.h"
#include "daemon/ingest/outline.h"
#include "daemon/ingest/wrapper.h"

#define DOCKER_START "{\"log\":"

typedef struct {
    GString *text;
    size_t stored_length; /* with the wrappers */
} Pieces;

struct ContainerReader {
    Pieces output, errors; /* the pieces of the two streams may alternate */
    char *scratch;
};

typedef struct {
    Span text;
    bool is_error_stream;
    bool is_partial;
} Payload;

ContainerReader *container_reader_new(size_t line_limit)
{
    ContainerReader *reader = g_new0(ContainerReader, 1);
    reader->output.text = g_string_new("");
    reader->errors.text = g_string_new("");
    reader->scratch = g_malloc(FIELD_GROWTH * line_limit + SCAN_WIDTH);
    return reader;
}

void container_reader_free(ContainerReader *reader)
{
    g_string_free(reader->output.text, true);
    g_string_free(reader->errors.text, true);
    g_free(reader->scratch);
    g_free(reader);
}

void container_reader_reset(ContainerReader *reader)
{
    reader->output.stored_length = reader->errors.stored_length = 0;
}

bool container_is_likely(Span start)
{
    const char *end = start.data + start.length;
    return outline_contains(start.data, end, DOCKER_START) ||
           outline_contains(start.data, end, " stdout ") ||
           outline_contains(start.data, end, " stderr ");
}

/* STAMP stdout F text, where P in place of F marks a piece. */
static bool read_cri(const char *start, const char *end, Payload *payload)
{
    const char *stream = wrapper_skip_stamp(start, end);
    const char *flags = stream ? outline_skip(stream, end, "stdaaa ") : nullptr;
    if (!flags || flags == end || (*flags != 'F' && *flags != 'P'))
        return false;
    end -= end[-1] == '\r';
    const char *space = scan_near(flags, end, ' ', ' ', ' ');
    const char *text = MIN(space + 1, end);
    *payload = (Payload){{text, end - text}, stream[3] == 'e', *flags == 'P'};
    return true;
}

/* The opening quote of Docker's "log". In an access log, that key would not come first. */
static const char *find_docker_text(const char *start, const char *end)
{
    const char *at = outline_skip(start, end, DOCKER_START);
    if (!at)
        return nullptr;
    at += at < end && *at == ' ';
    return at < end && *at == '"' ? at : nullptr;
}

static bool is_docker_error(const char *after_text, const char *end)
{
    return !outline_skip(after_text, end, "\",\"stream\":\"stdout\"") &&
           outline_contains(after_text, end, "\"stderr\"");
}

/* {"log":"text\n","stream":"stdout","time":"STAMP"}, where a piece lacks the newline. */
static bool read_docker(const char *quote, const char *end, char *scratch, Payload *payload)
{
    while (g_ascii_isspace(end[-1]))
        end--;
    const char *stop = json_find_quote(quote + 1, end);
    if (end - stop < 2 || end[-1] != '}' || (stop[1] != ',' && stop[1] != '}'))
        return false;
    Span text = json_unescape((Span){quote + 1, stop - (quote + 1)}, &scratch);
    bool is_whole = text.length && text.data[text.length - 1] == '\n';
    *payload = (Payload){text, is_docker_error(stop, end), !is_whole};
    return true;
}

static ContainerResult join(Pieces *pieces, Payload payload, size_t stored_length, Span *inside)
{
    static const char PADDING[SCAN_WIDTH] = {};
    if (pieces->stored_length == 0)
        g_string_truncate(pieces->text, 0);
    pieces->stored_length += stored_length;
    bool fits = pieces->stored_length <= CONTAINER_PIECES_LIMIT;
    if (fits)
        g_string_append_len(pieces->text, payload.text.data, (gssize)payload.text.length);
    if (payload.is_partial)
        return fits ? CONTAINER_PIECE : CONTAINER_TOO_LONG;
    pieces->stored_length = 0;
    g_string_append_len(pieces->text, PADDING, sizeof PADDING);
    *inside = (Span){pieces->text->str, pieces->text->len - sizeof PADDING};
    return fits ? CONTAINER_LINE : CONTAINER_TOO_LONG;
}

ContainerResult container_read(ContainerReader *reader, Span line, const char **name, Span *inside)
{
    const char *end = line.data + line.length;
    const char *quote = find_docker_text(line.data, end);
    Payload payload;
    if (!quote && !read_cri(line.data, end, &payload))
        return CONTAINER_NONE;
    *name = quote ? "docker" : "cri";
    if (quote && !read_docker(quote, end, reader->scratch, &payload))
        return CONTAINER_DAMAGED;
    Pieces *pieces = payload.is_error_stream ? &reader->errors : &reader->output;
    if (payload.is_partial || pieces->stored_length)
        return join(pieces, payload, line.length, inside);
    *inside = payload.text;
    return CONTAINER_LINE;
}
