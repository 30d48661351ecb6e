#include <sodium.h>

#include "store/block_encode.h"
#include "store/dictionary.h"

constexpr int FIRST_CAPACITY = 1024;
constexpr int AGENT_GUESSES = 1024;

struct BlockBuilder {
    VisitorKey key;
    Block block; /* the columns; the dictionaries are filled in at the end */
    uint32_t capacity;
    Dictionary clients; /* tagged with the agent: one entry per visitor */
    Dictionary agents;
    Dictionary requests;
    Dictionary referrers;
    GString *request_text;
    Packer *packer;
    uint32_t last_agents[AGENT_GUESSES]; /* by the hash of a client; any number will do */
};

BlockBuilder *block_builder_new(const VisitorKey *key)
{
    BlockBuilder *builder = g_new0(BlockBuilder, 1);
    builder->key = *key;
    dictionary_init(&builder->clients);
    dictionary_init(&builder->agents);
    dictionary_init(&builder->requests);
    dictionary_init(&builder->referrers);
    builder->request_text = g_string_new(nullptr);
    builder->packer = packer_new();
    return builder;
}

void block_builder_free(BlockBuilder *builder)
{
    g_free(builder->block.visitors);
    g_free(builder->block.time);
    g_free(builder->block.bytes);
    g_free(builder->block.visitor);
    g_free(builder->block.request);
    g_free(builder->block.referrer);
    g_free(builder->block.status);
    dictionary_destroy(&builder->clients);
    dictionary_destroy(&builder->agents);
    dictionary_destroy(&builder->requests);
    dictionary_destroy(&builder->referrers);
    g_string_free(builder->request_text, true);
    packer_free(builder->packer);
    g_free(builder);
}

[[gnu::noinline]]
static void grow_columns(BlockBuilder *builder)
{
    Block *block = &builder->block;
    builder->capacity = MAX(FIRST_CAPACITY, 2 * builder->capacity);
    block->visitors = g_renew(Visitor, block->visitors, builder->capacity);
    block->time = g_renew(int64_t, block->time, builder->capacity);
    block->bytes = g_renew(uint64_t, block->bytes, builder->capacity);
    block->visitor = g_renew(uint32_t, block->visitor, builder->capacity);
    block->request = g_renew(uint32_t, block->request, builder->capacity);
    block->referrer = g_renew(uint32_t, block->referrer, builder->capacity);
    block->status = g_renew(uint16_t, block->status, builder->capacity);
}

/* Adds a hit with its referrer, and returns its row for the caller to fill in the visitor. */
static inline uint32_t add_row(BlockBuilder *builder, const Hit *hit, Span request)
{
    /* Both slots are on their way from memory before either is needed. */
    uint32_t request_hash = dictionary_hash(&builder->requests, request);
    uint32_t referrer_hash = dictionary_hash(&builder->referrers, hit->referrer);
    Block *block = &builder->block;
    if (block->hit_count == builder->capacity)
        grow_columns(builder);
    uint32_t row = block->hit_count++;
    block->time[row] = hit->time;
    block->bytes[row] = hit->bytes;
    block->status[row] = hit->status;
    block->request[row] = dictionary_intern_hashed(&builder->requests, request, request_hash, 0);
    block->referrer[row] =
        dictionary_intern_hashed(&builder->referrers, hit->referrer, referrer_hash, 0);
    return row;
}

[[gnu::noinline]]
static Span copy_request(BlockBuilder *builder, const Hit *hit)
{
    size_t length = hit->method.length + 1 + hit->path.length;
    length += hit->host.length > 0 ? 1 + hit->host.length : 0;
    if (builder->request_text->len < length)
        g_string_set_size(builder->request_text, length);
    char *start = builder->request_text->str, *next = span_copy(start, hit->method);
    *next++ = ' ';
    next = span_copy(next, hit->path);
    *next++ = '\0';
    span_copy(next, hit->host);
    return (Span){start, length};
}

/* A request is stored as "METHOD path", then a NUL and the host if there is one. */
static Span join_request(BlockBuilder *builder, const Hit *hit)
{
    const Span *method = &hit->method;
    if (hit->host.length == 0 && method->length > 0 &&
        method->data + method->length + 1 == hit->path.data && hit->path.data[-1] == ' ')
        return (Span){method->data, method->length + 1 + hit->path.length};
    return copy_request(builder, hit);
}

/* Returns what precedes the first `separator` in `*text`, and leaves what follows it. */
static Span cut_at(Span *text, char separator)
{
    const char *found = memchr(text->data, separator, text->length);
    Span before = {text->data, found ? (size_t)(found - text->data) : text->length};
    size_t taken = before.length + (found != nullptr);
    *text = (Span){text->data + taken, text->length - taken};
    return before;
}

void block_split_request(Span request, Span *method, Span *host, Span *path)
{
    *path = cut_at(&request, '\0');
    *host = request;
    *method = cut_at(path, ' ');
}

[[gnu::flatten]]
void block_builder_add(BlockBuilder *builder, const Hit *hit)
{
    uint32_t client = dictionary_hash(&builder->clients, hit->client);
    uint32_t row = add_row(builder, hit, join_request(builder, hit));
    /* A client keeps its agent, which is long: comparing it costs less than hashing it. */
    uint32_t *agent = &builder->last_agents[client % AGENT_GUESSES];
    if (*agent >= builder->agents.count || !span_equal(builder->agents.entries[*agent], hit->agent))
        *agent = dictionary_intern(&builder->agents, hit->agent);
    uint32_t visitor = dictionary_intern_hashed(&builder->clients, hit->client, client, *agent);
    builder->block.visitor[row] = visitor;
    builder->block.visitors[visitor].agent = *agent;
}

static XXH128_canonical_t digest_of(Span text)
{
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits(text.data, text.length));
    return digest;
}

/* A visitor is the SipHash of the address and of the agent's digest. The digest stands in for the
 * agent because it is short, and is worked out once for all who share it. */
static void identify_visitors(BlockBuilder *builder)
{
    g_autofree XXH128_canonical_t *agents = g_new(XXH128_canonical_t, builder->agents.count);
    for (uint32_t i = 0; i < builder->agents.count; i++)
        agents[i] = digest_of(builder->agents.entries[i]);

    for (uint32_t i = 0; i < builder->clients.count; i++) {
        Visitor *visitor = &builder->block.visitors[i];
        struct {
            Address address;
            XXH128_canonical_t agent;
        } identity = {.agent = agents[visitor->agent]};
        if (address_parse(builder->clients.entries[i], &identity.address)) {
            visitor->network = address_network(&identity.address);
        } else {
            XXH128_canonical_t name = digest_of(builder->clients.entries[i]);
            memcpy(&identity.address, &name, sizeof identity.address);
            visitor->network = 0;
        }
        uint64_t hash;
        crypto_shorthash((unsigned char *)&hash, (const unsigned char *)&identity, sizeof identity,
                         builder->key.bytes);
        visitor->hash = GUINT64_FROM_LE(hash);
    }
}

static EncodedBlock *encode_and_empty(BlockBuilder *builder)
{
    Block *block = &builder->block;
    block->visitor_count = builder->clients.count;
    block->agents = builder->agents.entries;
    block->agent_count = builder->agents.count;
    block->requests = builder->requests.entries;
    block->request_count = builder->requests.count;
    block->referrers = builder->referrers.entries;
    block->referrer_count = builder->referrers.count;
    EncodedBlock *encoded = block_encode(block, builder->packer);

    block->hit_count = 0;
    dictionary_clear(&builder->clients);
    dictionary_clear(&builder->agents);
    dictionary_clear(&builder->requests);
    dictionary_clear(&builder->referrers);
    return encoded;
}

EncodedBlock *block_builder_finish(BlockBuilder *builder)
{
    if (builder->block.hit_count == 0)
        return nullptr;
    identify_visitors(builder);
    return encode_and_empty(builder);
}

/* The address is gone by now, so the visitor's hash stands in for it. */
static void add_stored_hit(BlockBuilder *builder, const Block *source, uint32_t i)
{
    Hit hit = {.time = source->time[i],
               .bytes = source->bytes[i],
               .status = source->status[i],
               .referrer = source->referrers[source->referrer[i]]};
    uint32_t row = add_row(builder, &hit, source->requests[source->request[i]]);
    Visitor visitor = source->visitors[source->visitor[i]];
    visitor.agent = dictionary_intern(&builder->agents, source->agents[visitor.agent]);
    Span hash = {(const char *)&visitor.hash, sizeof visitor.hash};
    uint32_t number = dictionary_intern_tagged(&builder->clients, hash, visitor.agent);
    builder->block.visitor[row] = number;
    builder->block.visitors[number] = visitor;
}

EncodedBlock *block_concatenate(Block *const *blocks, size_t count)
{
    g_autoptr(BlockBuilder) builder = block_builder_new(&(VisitorKey){});
    for (size_t b = 0; b < count; b++)
        for (uint32_t i = 0; i < blocks[b]->hit_count; i++)
            add_stored_hit(builder, blocks[b], i);
    return encode_and_empty(builder);
}
