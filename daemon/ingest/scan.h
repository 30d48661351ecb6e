/* Finds bytes in log text, many at a time. Every function here may read up to SCAN_WIDTH bytes
 * past the end of its text. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

constexpr int SCAN_WIDTH = 64;

typedef signed char ScanVector __attribute__((vector_size(16)));

static inline ScanVector scan_load(const char *at)
{
    ScanVector vector;
    memcpy(&vector, at, sizeof vector);
    return vector;
}

/* Eight bytes, the first one lowest. */
static inline uint64_t scan_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return GUINT64_FROM_LE(word);
}

/* One bit per lane of a comparison's result, the first lane lowest. */
static inline uint64_t scan_bits_portable(ScanVector lanes)
{
    const uint64_t own_bit = UINT64_C(0x8040201008040201);
    const uint64_t sum_of_bytes = UINT64_C(0x0101010101010101);
    const char *bytes = (const char *)&lanes;
    uint64_t low = (scan_word(bytes) & own_bit) * sum_of_bytes >> 56;
    uint64_t high = (scan_word(bytes + 8) & own_bit) * sum_of_bytes >> 56;
    return low | high << 8;
}

static inline uint64_t scan_bits(ScanVector lanes)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)lanes);
#else
    return scan_bits_portable(lanes);
#endif
}

/* The lanes that hold a byte from `first` to `last`. The range is moved to the lowest values, so
 * that one comparison does. */
static inline ScanVector scan_within(ScanVector bytes, char first, char last)
{
    typedef unsigned char Wrapping __attribute__((vector_size(sizeof(ScanVector))));
    ScanVector moved = (ScanVector)((Wrapping)bytes + (unsigned char)(INT8_MIN - first));
    return moved < (signed char)(INT8_MIN + 1 + last - first);
}

/* One bit for each digit among sixteen bytes. */
static inline uint64_t scan_digits(const char *at)
{
    return scan_bits(scan_within(scan_load(at), '0', '9'));
}

static inline uint64_t scan_matches(const char *at, char a, char b, char c)
{
    ScanVector bytes = scan_load(at);
    return scan_bits(
        (ScanVector)((bytes == (int8_t)a) | (bytes == (int8_t)b) | (bytes == (int8_t)c)));
}

/* The same for SCAN_WIDTH bytes. */
[[gnu::always_inline]]
static inline uint64_t scan_wide(const char *at, char a, char b, char c)
{
    return scan_matches(at, a, b, c) | scan_matches(at + 16, a, b, c) << 16 |
           scan_matches(at + 32, a, b, c) << 32 | scan_matches(at + 48, a, b, c) << 48;
}

/* The first of three bytes, or `end`. Wide steps, since it is the loop's exit that costs. */
[[gnu::always_inline]]
static inline const char *scan_any(const char *at, const char *end, char a, char b, char c)
{
    for (; at < end; at += SCAN_WIDTH) {
        uint64_t found = scan_wide(at, a, b, c);
        if (found)
            return MIN(at + __builtin_ctzll(found), end);
    }
    return end;
}

/* The same as scan_any, and faster where the byte is most often among the first sixteen. */
[[gnu::always_inline]]
static inline const char *scan_near(const char *at, const char *end, char a, char b, char c)
{
    uint64_t found = scan_matches(at, a, b, c);
    return found ? MIN(at + __builtin_ctzll(found), end) : scan_any(at + 16, end, a, b, c);
}

[[gnu::always_inline]]
static inline const char *scan_byte(const char *at, const char *end, char byte)
{
    return scan_any(at, end, byte, byte, byte);
}

/* Copies the text before the first of two bytes to *out, which moves past it, and returns that byte
 * or `end`. It may write a vector beyond. */
[[gnu::always_inline]]
static inline const char *scan_copy(const char *at, const char *end, char a, char b, char **out)
{
    for (uint64_t found = 0; !found && at < end;) {
        found = scan_matches(at, a, b, b);
        size_t length = found ? (size_t)__builtin_ctzll(found) : sizeof(ScanVector);
        length = MIN(length, (size_t)(end - at));
        memmove(*out, at, sizeof(ScanVector)); /* *out may follow right after `end` */
        *out += length;
        at += length;
    }
    return at;
}

/* One to eight digits at once: neighbours are joined into pairs, then fours, then the whole. */
static inline uint64_t scan_number(const char *at, size_t length)
{
    uint64_t word = scan_word(at) << (64 - 8 * length);
    word = (word & 0x0f0f0f0f0f0f0f0f) * (1 + (10 << 8)) >> 8;
    word = (word & 0x00ff00ff00ff00ff) * (1 + (100 << 16)) >> 16;
    return (word & 0x0000ffff0000ffff) * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* As g_ascii_isdigit, without its table. */
static inline gboolean scan_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}
