#include "daemon/ingest/proxy.h"

#include "daemon/ingest/field.h"
#include "store/address.h"

/* IIS writes a blank as a plus, and CloudFront as %20. */
static Span without_blanks(const char *start, const char *end)
{
    if (end - start >= 3 && memcmp(start, "%20", 3) == 0)
        start += 3;
    while (start < end && (*start == ' ' || *start == '+'))
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return (Span){start, end - start};
}

static Span take_last(Span *list)
{
    const char *comma = memrchr(list->data, ',', list->length);
    Span last = without_blanks(comma ? comma + 1 : list->data, list->data + list->length);
    list->length = comma ? (size_t)(comma - list->data) : 0;
    return field_client(last);
}

static bool is_trusted(const GArray *trusted, const Address *address)
{
    for (guint i = 0; trusted && i < trusted->len; i++)
        if (address_range_contains(&g_array_index(trusted, AddressRange, i), address))
            return true;
    return false;
}

Span proxy_find_client(const GArray *trusted, Span forwarded, Span peers)
{
    Span client = take_last(&peers);
    if (peers.length + forwarded.length == 0)
        return client;
    /* A peer on a Unix socket is as near as one on loopback. */
    Address address;
    if (!address_parse(span_equal(client, span_of("unix")) ? span_of("127.0.0.1") : client,
                       &address))
        return client;
    while (peers.length + forwarded.length > 0 && is_trusted(trusted, &address)) {
        Span before = take_last(peers.length ? &peers : &forwarded);
        if (!address_parse(before, &address))
            break;
        client = before;
    }
    return client;
}
