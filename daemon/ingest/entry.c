#include "daemon/ingest/entry.h"

#include "daemon/ingest/container.h"
#include "daemon/ingest/json_line.h"
#include "daemon/ingest/line.h"
#include "daemon/ingest/message.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/usual.h"
#include "daemon/ingest/wrapper.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
constexpr int BYTE_ORDER_MARK_LENGTH = 3;

constexpr int WRAPPER_LIMIT = 6;

struct EntryReader {
    size_t line_limit;
    bool has_own_format; /* which may look like JSON, with keys of any name */
    bool detects_format;
    UsualReader usual;
    LineParser *lines;
    W3cParser *w3c;
    JsonLineReader *json;
    ContainerReader *containers;
};

/* A line, and what is left of it after each wrapper. */
typedef struct {
    Span texts[WRAPPER_LIMIT + 1];
    int depth;
    const char *outermost;
    ContainerResult container;
} Layers;

EntryReader *entry_reader_new(const ParseOptions *options, size_t line_limit)
{
    EntryReader *reader = g_new(EntryReader, 1);
    reader->line_limit = line_limit;
    reader->has_own_format = strpbrk(options->format, "$%") != nullptr;
    reader->usual = usual_reader(options);
    reader->lines = line_parser_new(options, line_limit);
    reader->detects_format = g_ascii_strcasecmp(options->format, "auto") == 0;
    reader->w3c = w3c_parser_new(reader->lines);
    reader->json = json_line_reader_new(options, line_limit);
    reader->containers = container_reader_new(line_limit);
    return reader;
}

void entry_reader_free(EntryReader *reader)
{
    w3c_parser_free(reader->w3c);
    line_parser_free(reader->lines);
    json_line_reader_free(reader->json);
    container_reader_free(reader->containers);
    g_free(reader);
}

W3cParser *entry_reader_w3c(const EntryReader *reader)
{
    return reader->w3c;
}

static bool is_blank(char byte)
{
    return (unsigned char)byte <= ' ';
}

/* The escape byte stays, as it begins a colour. */
static inline Span trim_start(Span line)
{
    const char *start = line.data, *end = start + line.length;
    while (start < end) {
        if (is_blank(*start) && *start != WRAPPER_ESCAPE)
            start++;
        else if (end - start >= BYTE_ORDER_MARK_LENGTH &&
                 memcmp(start, BYTE_ORDER_MARK, BYTE_ORDER_MARK_LENGTH) == 0)
            start += BYTE_ORDER_MARK_LENGTH;
        else
            break;
    }
    return (Span){start, end - start};
}

Span entry_trim(Span line)
{
    while (line.length && is_blank(line.data[line.length - 1]))
        line.length--;
    return trim_start(line);
}

/* Blanks at the end are left on, since a piece may end in one. */
static void unwrap(EntryReader *reader, Span line, Layers *layers)
{
    layers->depth = 0;
    layers->outermost = nullptr;
    layers->container = CONTAINER_NONE;
    for (;; layers->depth++) {
        Span text = trim_start(line);
        layers->texts[layers->depth] = text;
        if (text.length == 0 || layers->depth == WRAPPER_LIMIT)
            return;
        const char *name = nullptr;
        if (layers->container == CONTAINER_NONE)
            layers->container = container_read(reader->containers, text, &name, &line);
        if (!name)
            name = wrapper_peel(text, &line);
        else if (layers->container != CONTAINER_LINE)
            return;
        if (!name)
            return;
        if (!layers->outermost)
            layers->outermost = name;
    }
}

void entry_reader_resume(EntryReader *reader, Span earlier)
{
    container_reader_reset(reader->containers);
    for (const char *at = earlier.data, *end = at + earlier.length; at < end;) {
        const char *stop = scan_byte(at, end, '\n');
        Layers layers;
        if ((size_t)(stop - at) <= reader->line_limit)
            unwrap(reader, (Span){at, stop - at}, &layers);
        at = stop + 1;
    }
}

static inline bool read_text(EntryReader *reader, Span text, bool plain, Entry *entry)
{
    const Format *format = line_parse(reader->lines, text, plain, &entry->hit, &entry->reason);
    entry->kind = format ? ENTRY_HIT : ENTRY_REJECTED;
    entry->format = format ? format->name : nullptr;
    return format != nullptr;
}

static bool may_be_w3c(const EntryReader *reader, Span text)
{
    return reader->detects_format && w3c_may_fit(reader->w3c, text);
}

static bool read_w3c(EntryReader *reader, Span text, bool plain, Entry *entry)
{
    const Format *format = w3c_parse(reader->w3c, text, plain, &entry->hit, &entry->reason);
    entry->kind = format ? ENTRY_HIT : ENTRY_REJECTED;
    entry->format = format ? format->name : nullptr;
    return format != nullptr;
}

static bool is_json(Span text)
{
    if (*text.data != '{')
        return false;
    Span rest = trim_start((Span){text.data + 1, text.length - 1});
    return rest.length && *rest.data == '"';
}

static void read_unwrapped(EntryReader *reader, Span text, bool plain, Entry *entry)
{
    if (text.length == 0 || *text.data == '#') {
        entry->kind = ENTRY_SKIPPED;
        w3c_take_directive(reader->w3c, text);
    } else if (!is_json(text)) {
        if (!read_text(reader, text, plain, entry) && may_be_w3c(reader, text))
            read_w3c(reader, text, plain, entry);
    } else if (!reader->has_own_format || !read_text(reader, text, plain, entry)) {
        json_line_read(reader->json, text, plain, entry);
    }
}

/* What looked like a wrapper may be the start of the format itself. */
static bool read_outer_layers(EntryReader *reader, const Layers *layers, Entry *entry)
{
    for (int depth = layers->depth - 1; depth >= 0; depth--) {
        Entry outer = {.wrapper = depth ? layers->outermost : nullptr};
        Span text = entry_trim(layers->texts[depth]);
        if (text.length <= reader->line_limit && read_text(reader, text, false, &outer)) {
            *entry = outer;
            return true;
        }
    }
    return false;
}

/* Within a wrapper, any program may say anything; so there it is a request that needs a sign. */
static bool is_message(const Entry *entry)
{
    if (is_json(entry->text))
        return entry->wrapper && entry->reason == REJECT_UNKNOWN_FORMAT &&
               !message_tells_of_request(entry->text);
    return message_is_marked(entry->text) ||
           (entry->wrapper && !message_tells_of_request(entry->text));
}

static void refuse(Entry *entry, RejectReason reason)
{
    entry->kind = ENTRY_REJECTED;
    entry->reason = reason;
}

static bool read_usual(EntryReader *reader, Span text, Entry *entry)
{
    const char *end = text.data + text.length;
    entry->kind = ENTRY_HIT;
    return usual_read(&reader->usual, text.data, end + 1, &entry->hit, &entry->format) == end;
}

static void read_layers(EntryReader *reader, const Layers *layers, bool plain, Entry *entry)
{
    Span text = entry->text;
    const char *end = text.data + text.length;
    if (layers->container == CONTAINER_LINE)
        plain = scan_any(text.data, end, '\\', '\0', '\0') == end;
    if (entry->wrapper && plain && read_usual(reader, text, entry))
        return;
    read_unwrapped(reader, text, plain, entry);
    if (entry->kind == ENTRY_REJECTED && !read_outer_layers(reader, layers, entry) &&
        is_message(entry))
        entry->kind = ENTRY_SKIPPED;
}

[[gnu::noinline]]
static void read_any(EntryReader *reader, Span line, bool plain, Entry *entry)
{
    Layers layers;
    unwrap(reader, line, &layers);
    entry->wrapper = layers.outermost;
    entry->text = entry_trim(layers.texts[layers.depth]);
    if (layers.container == CONTAINER_PIECE)
        entry->kind = ENTRY_SKIPPED;
    else if (layers.container == CONTAINER_DAMAGED)
        refuse(entry, REJECT_BAD_JSON);
    else if (layers.container == CONTAINER_TOO_LONG)
        refuse(entry, REJECT_PARTIAL);
    else if (entry->text.length > reader->line_limit)
        refuse(entry, REJECT_TOO_LONG);
    else
        read_layers(reader, &layers, plain, entry);
}

/* Most lines begin with an address, and so cannot begin with a stamp or a syslog version. */
static bool may_be_address(Span text)
{
    return text.length > 4 && scan_is_digit(text.data[0]) && text.data[1] != ' ' &&
           text.data[4] != '-';
}

static inline bool read_bare(EntryReader *reader, Span text, bool plain, Entry *entry)
{
    if (may_be_address(text))
        return read_text(reader, text, plain, entry);
    return scan_is_digit(text.data[0]) && may_be_w3c(reader, text) &&
           read_w3c(reader, text, plain, entry);
}

void entry_read(EntryReader *reader, Span line, bool plain, Entry *entry)
{
    bool is_trim =
        line.length > 0 && scan_is_digit(*line.data) && !is_blank(line.data[line.length - 1]);
    Span text = entry->text = G_LIKELY(is_trim) ? line : entry_trim(line);
    entry->wrapper = nullptr;
    if (text.length == 0)
        entry->kind = ENTRY_BLANK;
    else if (text.length > reader->line_limit)
        refuse(entry, REJECT_TOO_LONG);
    else if (!read_bare(reader, text, plain, entry))
        read_any(reader, line, plain, entry);
}
