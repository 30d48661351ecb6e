#include "store/address.h"

#include <arpa/inet.h>
#include <glib.h>

constexpr int IPV4_OFFSET = 12;
constexpr int IPV4_NETWORK_BYTES = 3;
constexpr int IPV6_NETWORK_BYTES = 6;
constexpr int FAMILY_SHIFT = 56;

static const Address ipv4_prefix = {{[10] = 0xff, [11] = 0xff}};

static bool is_ipv4(const Address *address)
{
    return memcmp(address, &ipv4_prefix, IPV4_OFFSET) == 0;
}

bool address_parse(Span text, Address *address)
{
    char copy[INET6_ADDRSTRLEN];
    if (text.length == 0 || text.length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, text.data, text.length) = '\0';
    *address = ipv4_prefix;
    return inet_pton(AF_INET, copy, address->bytes + IPV4_OFFSET) == 1 ||
           inet_pton(AF_INET6, copy, address->bytes) == 1;
}

Network address_network(const Address *address)
{
    bool ipv4 = is_ipv4(address);
    const uint8_t *prefix = address->bytes + (ipv4 ? IPV4_OFFSET : 0);
    Network network = 0;
    for (size_t i = 0; i < (ipv4 ? IPV4_NETWORK_BYTES : IPV6_NETWORK_BYTES); i++)
        network = network << 8 | prefix[i];
    return network | (Network)(ipv4 ? 4 : 6) << FAMILY_SHIFT;
}

static AddressRange network_range(Network network)
{
    bool ipv4 = network >> FAMILY_SHIFT == 4;
    size_t start = ipv4 ? IPV4_OFFSET : 0;
    size_t end = start + (ipv4 ? IPV4_NETWORK_BYTES : IPV6_NETWORK_BYTES);
    AddressRange range = {ipv4 ? ipv4_prefix : (Address){{}}, 8 * (unsigned)end};
    for (size_t i = end; i > start; i--, network >>= 8)
        range.first.bytes[i - 1] = (uint8_t)network;
    return range;
}

bool address_range_parse(const char *text, AddressRange *range)
{
    const char *slash = strchrnul(text, '/');
    Span address = {text, (size_t)(slash - text)};
    if (!address_parse(address, &range->first))
        return false;
    guint64 longest = memchr(address.data, ':', address.length) ? 128 : 32;
    guint64 bits = longest;
    if (*slash && !g_ascii_string_to_unsigned(slash + 1, 10, 0, longest, &bits, nullptr))
        return false;
    range->bits = (unsigned)(128 - longest + bits);
    return true;
}

static bool same_prefix(const Address *a, const Address *b, unsigned bits)
{
    unsigned whole = bits / 8, rest = bits % 8;
    return memcmp(a, b, whole) == 0 &&
           (rest == 0 || (a->bytes[whole] ^ b->bytes[whole]) >> (8 - rest) == 0);
}

bool address_range_contains(const AddressRange *range, const Address *address)
{
    return same_prefix(&range->first, address, range->bits);
}

bool address_range_meets(const AddressRange *range, Network network)
{
    AddressRange other = network_range(network);
    return network != 0 && same_prefix(&range->first, &other.first, MIN(range->bits, other.bits));
}

char *network_format(Network network, char text[NETWORK_TEXT_SIZE])
{
    text[0] = '\0';
    if (network == 0)
        return text;
    AddressRange range = network_range(network);
    if (is_ipv4(&range.first))
        inet_ntop(AF_INET, range.first.bytes + IPV4_OFFSET, text, NETWORK_TEXT_SIZE);
    else
        inet_ntop(AF_INET6, range.first.bytes, text, NETWORK_TEXT_SIZE);
    g_strlcat(text, is_ipv4(&range.first) ? "/24" : "/48", NETWORK_TEXT_SIZE);
    return text;
}
