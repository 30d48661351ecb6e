/* Client addresses, and the networks that are stored in their place. */
#pragma once

#include <stdint.h>

#include "store/span.h"

/* An IPv6 address, or an IPv4 address in its ::ffff:a.b.c.d form. */
typedef struct {
    uint8_t bytes[16];
} Address;

typedef struct {
    Address first;
    unsigned bits; /* of the 128 */
} AddressRange;

/* A /24 or /48: the family (4 or 6) in the top byte, the prefix in the low bytes.
 * 0 stands for a client that was logged by name. */
typedef uint64_t Network;

constexpr int NETWORK_TEXT_SIZE = 24;

/* Reads a bare address: no port, brackets or zone. */
bool address_parse(Span text, Address *address);
Network address_network(const Address *address);

/* Reads "192.0.2.0/24", "2001:db8::/32" or a bare address. */
bool address_range_parse(const char *text, AddressRange *range);
bool address_range_contains(const AddressRange *range, const Address *address);

/* Whether the range and the network share any address. */
bool address_range_meets(const AddressRange *range, Network network);

/* Writes "192.0.2.0/24", or "" for network 0, and returns `text`. */
char *network_format(Network network, char text[NETWORK_TEXT_SIZE]);
