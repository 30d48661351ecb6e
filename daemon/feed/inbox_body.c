#include "daemon/feed/inbox_body.h"

#include <time.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "daemon/feed/feed_commit.h"
#include "daemon/feed/inbox_inflate.h"
#include "store/streams.h"

static_assert(API_BODY_PADDING >= BATCH_PADDING);
static_assert(API_MAX_LINES_BODY <= INBOX_MAX_TEXT && INBOX_MAX_TEXT <= BLOCK_INPUT_LIMIT);

struct BodyWriter {
    Store *store;
    const Settings *settings;
    GHashTable *parsers; /* ParseOptions to BatchParser */
};

/* What the sender's receipts say of a text. */
typedef struct {
    Receipt known;   /* the longest earlier body that it begins with; or all 0 */
    bool may_repeat; /* a longer body began alike, so this may be its first part */
} Retry;

BodyWriter *body_writer_new(Store *store, const Settings *settings)
{
    BodyWriter *writer = g_new(BodyWriter, 1);
    *writer = (BodyWriter){
        store, settings,
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)batch_parser_free)};
    return writer;
}

void body_writer_free(BodyWriter *writer)
{
    g_hash_table_unref(writer->parsers);
    g_free(writer);
}

static const ParseOptions *options_of(const Settings *settings, const char *source)
{
    for (guint i = 0; i < settings->sites->len; i++) {
        const Site *site = settings->sites->pdata[i];
        if (g_ascii_strcasecmp(site->name, source) == 0)
            return &site->parse;
    }
    return &settings->parse;
}

static BatchParser *parser_for(BodyWriter *writer, const ParseOptions *options)
{
    BatchParser *parser = g_hash_table_lookup(writer->parsers, options);
    if (!parser) {
        parser = batch_parser_new(options, store_visitor_key(writer->store));
        g_hash_table_insert(writer->parsers, (void *)options, parser);
    }
    return parser;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Header lines are passed over, since every body may begin with the same ones. */
static uint64_t hash_head(Span text)
{
    const char *start = text.data, *end = text.data + text.length;
    for (;;) {
        const char *stop = start;
        while (stop < end && !ends_line(*stop))
            stop++;
        if (stop == end || (stop > start && *start != '#'))
            return XXH3_64bits(start, (size_t)(stop - start));
        start = stop + 1;
    }
}

static Receipt receipt_for(Span text, const ParseOptions *options)
{
    while (text.length > 0 && ends_line(text.data[text.length - 1]))
        text.length--;
    return (Receipt){
        .head_hash = hash_head(text),
        .length = text.length,
        .text_hash = XXH3_64bits(text.data, text.length),
        .settings_hash = XXH3_64bits(options->fingerprint, strlen(options->fingerprint)),
    };
}

static int64_t count_all(ReceiptLines lines)
{
    return lines.parsed + lines.rejected + lines.skipped;
}

/* One equal line at the start is more likely a visitor's repeat than a sender's. A body that gave
 * no hit gets another chance under other settings. */
static bool may_begin_with(const char *text, const Receipt *whole, const Receipt *earlier)
{
    if (earlier->lines.parsed == 0 && earlier->settings_hash != whole->settings_hash)
        return false;
    return earlier->length == whole->length ||
           (earlier->lines.parsed > 1 && ends_line(text[earlier->length]));
}

/* A sender that tries again starts at the same line, but may put more or fewer in the body. */
static Retry find_retry(const char *text, const Receipt *whole, const GArray *receipts)
{
    Retry retry = {};
    XXH3_state_t hash = {};
    XXH3_64bits_reset(&hash);
    size_t hashed = 0;
    for (guint i = 0; i < receipts->len && !retry.may_repeat; i++) {
        const Receipt *earlier = &g_array_index(receipts, Receipt, i);
        if (earlier->length > whole->length) {
            retry.may_repeat = earlier->lines.parsed > 0;
        } else if (may_begin_with(text, whole, earlier)) {
            XXH3_64bits_update(&hash, text + hashed, earlier->length - hashed);
            hashed = earlier->length;
            if (XXH3_64bits_digest(&hash) == earlier->text_hash)
                retry.known = *earlier;
        }
    }
    return retry;
}

static Batch *parse_text(BatchParser *parser, Sender *sender, const char *text, size_t length)
{
    batch_parser_set_header(parser, sender->header);
    batch_parser_feed(parser, text, length);
    Batch *batch = batch_parser_finish(parser);
    if (batch->header) {
        g_free(sender->header);
        sender->header = g_strdup(batch->header);
    }
    return batch;
}

static ReceiptLines add_lines(ReceiptLines lines, const Batch *batch)
{
    lines.parsed += batch->parsed;
    lines.skipped += batch->skipped;
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        lines.rejected += batch->rejected[reason];
    return lines;
}

/* Within a stream every hit counts. What may repeat starts another, for the roll-up to judge. */
static bool store_batch(Store *store, Sender *sender, const Batch *batch, bool may_repeat,
                        GError **error)
{
    if ((sender->stream == 0 || may_repeat) &&
        !store_add_stream(store, sender->source, &sender->stream, error))
        return false;
    return feed_commit_batch(store, sender->source, sender->stream, batch, time(nullptr), error);
}

bool body_writer_add(BodyWriter *writer, ApiDelivery *delivery, GBytes *text, bool *added_hits,
                     GError **error)
{
    const ParseOptions *options = options_of(writer->settings, delivery->source);
    Span whole = {g_bytes_get_data(text, nullptr), g_bytes_get_size(text)};
    if (whole.length == 0)
        return true;
    Receipt receipt = receipt_for(whole, options);
    g_autoptr(Sender) sender = store_load_sender(writer->store, delivery->source, error);
    g_autoptr(GArray) receipts =
        sender ? store_load_receipts(writer->store, sender, receipt.head_hash, error) : nullptr;
    if (!receipts)
        return false;

    Retry retry = find_retry(whole.data, &receipt, receipts);
    size_t known = retry.known.length;
    delivery->lines = retry.known.lines;
    delivery->repeated = count_all(retry.known.lines);
    if (known == receipt.length)
        return true;

    g_autoptr(Batch) batch =
        parse_text(parser_for(writer, options), sender, whole.data + known, whole.length - known);
    delivery->lines = receipt.lines = add_lines(retry.known.lines, batch);
    *added_hits |= batch->parsed > 0;
    return store_batch(writer->store, sender, batch, retry.may_repeat, error) &&
           store_add_receipt(writer->store, sender, &receipt, error);
}
