#include "daemon/history/twins.h"

#include <stdlib.h>

static int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int compare_fields(const SessionHit *left, const SessionHit *right)
{
    if (left->request != right->request)
        return compare_numbers(left->request, right->request);
    if (left->referrer != right->referrer)
        return compare_numbers(left->referrer, right->referrer);
    if (left->status != right->status)
        return compare_numbers(left->status, right->status);
    return compare_numbers(left->bytes, right->bytes);
}

static int compare_hits(const void *a, const void *b)
{
    const SessionHit *left = a, *right = b;
    int order = compare_fields(left, right);
    return order ? order : compare_numbers(left->position, right->position);
}

size_t twins_second_length(const SessionHit *hits, size_t count)
{
    size_t length = 1;
    while (length < count && hits[length].second == hits[0].second)
        length++;
    return length;
}

void twins_sort(SessionHit *hits, size_t count)
{
    qsort(hits, count, sizeof *hits, compare_hits);
}

size_t twins_length(const SessionHit *hits, size_t count)
{
    size_t length = 1;
    while (length < count && compare_fields(&hits[length], hits) == 0)
        length++;
    return length;
}

size_t twins_stream_length(const SessionHit *hits, size_t count)
{
    size_t length = 1;
    while (length < count && hits[length].stream == hits[0].stream)
        length++;
    return length;
}
