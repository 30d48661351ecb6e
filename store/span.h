/* Bytes borrowed from a buffer that someone else owns. Not NUL-terminated. */
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Span;

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

/* Returns the end of the copy. */
static inline char *span_copy(char *to, Span text)
{
    return text.length > 0 ? mempcpy(to, text.data, text.length) : to;
}

static inline bool span_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
