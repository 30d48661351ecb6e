#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "daemon/math/random.h"
#include "store/block.h"

static const char *const clients[] = {"192.0.2.7", "::ffff:192.0.2.7", "2001:db8:5:6::1",
                                      "gateway"};
static const char *const networks[] = {"192.0.2.0/24", "192.0.2.0/24", "2001:db8:5::/48", ""};
static const char *const words[] = {"", "GET", "/a b", "caf\xe9", "example.org", "-"};

static Span pick(Random *random, size_t first)
{
    return span_of(words[first + random_below(random, G_N_ELEMENTS(words) - first)]);
}

static Hit random_hit(Random *random, size_t *client)
{
    *client = random_below(random, G_N_ELEMENTS(clients));
    Hit hit = {.client = span_of(clients[*client])};
    hit.time = (int64_t)random_below(random, random_below(random, 50) ? 300000 : HIT_TIME_LIMIT);
    hit.bytes = random_next(random);
    hit.bytes >>= random_below(random, 64);
    hit.status = (uint16_t)random_below(random, 1000);
    hit.method = span_of(words[random_below(random, 2)]);
    hit.host = pick(random, 0);
    hit.path = pick(random, 0);
    hit.referrer = pick(random, 0);
    hit.agent = pick(random, 0);
    return hit;
}

static EncodedBlock *random_block(Random *random, size_t count)
{
    g_autoptr(BlockBuilder) builder = block_builder_new(&(VisitorKey){{1}});
    for (size_t i = 0, client; i < count; i++) {
        Hit hit = random_hit(random, &client);
        block_builder_add(builder, &hit);
    }
    return block_builder_finish(builder);
}

static void assert_holds_the_hits_of(const EncodedBlock *encoded, Random random, size_t count)
{
    g_autoptr(Block) block = block_decode(encoded->data, nullptr);
    assert_int_equal(block->hit_count, count);
    for (size_t i = 0, client; i < count; i++) {
        Hit hit = random_hit(&random, &client);
        Span method, host, path;
        block_split_request(block->requests[block->request[i]], &method, &host, &path);
        const Visitor *visitor = &block->visitors[block->visitor[i]];
        assert_int_equal(block->time[i], hit.time);
        assert_int_equal(block->bytes[i], hit.bytes);
        assert_int_equal(block->status[i], hit.status);
        assert_true(span_equal(method, hit.method) && span_equal(host, hit.host) &&
                    span_equal(path, hit.path));
        assert_true(span_equal(block->referrers[block->referrer[i]], hit.referrer));
        assert_true(span_equal(block->agents[visitor->agent], hit.agent));
        assert_string_equal(network_format(visitor->network, (char[NETWORK_TEXT_SIZE]){}),
                            networks[client]);
        bool in_a_range = false;
        for (guint r = 0; r < encoded->ranges->len; r++) {
            TimeRange range = g_array_index(encoded->ranges, TimeRange, r);
            in_a_range |= range.first <= hit.time && hit.time <= range.last &&
                          range.first / 86400 == range.last / 86400;
        }
        assert_true(in_a_range);
    }
}

static void every_field_comes_back(void **)
{
    for (size_t count = 1; count < 5000; count *= 7) {
        g_autoptr(EncodedBlock) encoded = random_block(&(Random){count}, count);
        assert_holds_the_hits_of(encoded, (Random){count}, count);
    }
}

static void joined_blocks_keep_their_hits_in_order(void **)
{
    Random random = {3};
    g_autoptr(EncodedBlock) first = random_block(&random, 40);
    g_autoptr(EncodedBlock) second = random_block(&random, 60);
    g_autoptr(Block) a = block_decode(first->data, nullptr);
    g_autoptr(Block) b = block_decode(second->data, nullptr);
    g_autoptr(EncodedBlock) joined = block_concatenate((Block *[]){a, b}, 2);
    assert_holds_the_hits_of(joined, (Random){3}, 100);
}

static uint64_t visitor_of(uint8_t key, const char *client, const char *agent)
{
    g_autoptr(BlockBuilder) builder = block_builder_new(&(VisitorKey){{key}});
    block_builder_add(builder, &(Hit){.client = span_of(client), .agent = span_of(agent)});
    g_autoptr(EncodedBlock) encoded = block_builder_finish(builder);
    g_autoptr(Block) block = block_decode(encoded->data, nullptr);
    return block->visitors[0].hash;
}

static void a_visitor_is_an_address_and_an_agent_under_a_key(void **)
{
    uint64_t visitor = visitor_of(1, "192.0.2.7", "A");
    assert_int_equal(visitor_of(1, "::ffff:192.0.2.7", "A"), visitor);
    assert_int_not_equal(visitor_of(1, "192.0.2.8", "A"), visitor);
    assert_int_not_equal(visitor_of(1, "192.0.2.7", "B"), visitor);
    assert_int_not_equal(visitor_of(2, "192.0.2.7", "A"), visitor);
}

static void a_block_that_is_cut_short_is_an_error(void **)
{
    g_autoptr(EncodedBlock) encoded = random_block(&(Random){1}, 20);
    for (size_t size = 0; size < g_bytes_get_size(encoded->data); size++) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(encoded->data, 0, size);
        g_autoptr(GError) error = nullptr;
        assert_null(block_decode(cut, &error));
        assert_non_null(strstr(error->message, "damaged"));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_comes_back),
        cmocka_unit_test(joined_blocks_keep_their_hits_in_order),
        cmocka_unit_test(a_visitor_is_an_address_and_an_agent_under_a_key),
        cmocka_unit_test(a_block_that_is_cut_short_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
