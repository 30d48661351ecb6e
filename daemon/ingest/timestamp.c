#include "daemon/ingest/timestamp.h"

#include <limits.h>
#include <time.h>

#include "daemon/ingest/scan.h"
#include "store/day.h"
#include "store/hit.h"

constexpr int CLOCK_LENGTH = 8;
constexpr int EPOCH_FEWEST_DIGITS = 9; /* 1973; a smaller number is more likely something else */
constexpr int EPOCH_SECONDS_DIGITS = 10;
constexpr int EPOCH_MOST_DIGITS = 19;
constexpr int JULIAN_1970 = 719163; /* GDate's number for 1970-01-01 */

static const char *const MONTHS[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
static const char *const UTC_NAMES[] = {"z", "utc", "gmt"};

typedef struct {
    const char *at;
    const char *end;
} Cursor;

/* `word` is in lower case, and matches in any. */
static bool take_word(Cursor *cursor, const char *word)
{
    const char *at = cursor->at;
    for (; *word; word++, at++)
        if (at == cursor->end || g_ascii_tolower(*at) != *word)
            return false;
    cursor->at = at;
    return true;
}

static bool take_number(Cursor *cursor, int fewest_digits, int most_digits, int *value)
{
    int digits = 0;
    *value = 0;
    for (; digits < most_digits && cursor->at < cursor->end && scan_is_digit(*cursor->at); digits++)
        *value = *value * 10 + (*cursor->at++ - '0');
    return digits >= fewest_digits;
}

static bool take_month(Cursor *cursor, int *month)
{
    for (*month = 1; *month <= 12; ++*month)
        if (take_word(cursor, MONTHS[*month - 1]))
            return true;
    return false;
}

/* The date, and the byte that parts it from the clock. */
static bool take_date(Cursor *cursor, int64_t *days)
{
    int year, month, day;
    bool is_iso = cursor->end - cursor->at > 4 && (cursor->at[4] == '-' || cursor->at[4] == '/');
    const char *dash = is_iso && cursor->at[4] == '/' ? "/" : "-";
    bool complete = is_iso ? take_number(cursor, 4, 4, &year) && take_word(cursor, dash) &&
                                 take_number(cursor, 2, 2, &month) && take_word(cursor, dash) &&
                                 take_number(cursor, 2, 2, &day)
                           : take_number(cursor, 1, 2, &day) && take_word(cursor, "/") &&
                                 take_month(cursor, &month) && take_word(cursor, "/") &&
                                 take_number(cursor, 4, 4, &year);
    if (!complete || !g_date_valid_dmy(day, month, year))
        return false;

    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, day, month, year);
    *days = (int64_t)g_date_get_julian(&date) - JULIAN_1970;
    return take_word(cursor, is_iso ? "t" : ":") || take_word(cursor, " ");
}

static void skip_fraction(Cursor *cursor)
{
    if (take_word(cursor, ".") || take_word(cursor, ","))
        while (cursor->at < cursor->end && scan_is_digit(*cursor->at))
            cursor->at++;
}

static bool take_offset(Cursor *cursor, int *seconds_east)
{
    take_word(cursor, " ");
    *seconds_east = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(UTC_NAMES); i++)
        if (take_word(cursor, UTC_NAMES[i]))
            return true;

    bool west = take_word(cursor, "-");
    int hours, minutes = 0;
    if (!(west || take_word(cursor, "+")) || !take_number(cursor, 2, 2, &hours))
        return false;
    if ((take_word(cursor, ":") || cursor->at < cursor->end) &&
        !take_number(cursor, 2, 2, &minutes))
        return false;
    *seconds_east = (west ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

static uint64_t bits_below(size_t count)
{
    return (UINT64_C(1) << count) - 1;
}

/* Reads all of a stamp but its clock. A failure leaves the cache as it was. */
static bool fill_cache(TimestampCache *cache, Span text)
{
    Cursor cursor = {text.data, text.data + text.length};
    int64_t days;
    if (!take_date(&cursor, &days) || cursor.end - cursor.at < CLOCK_LENGTH)
        return false;
    size_t clock = cursor.at - text.data;
    cursor.at += CLOCK_LENGTH;
    skip_fraction(&cursor);
    size_t digits = clock + CLOCK_LENGTH + 1, digits_end = cursor.at - text.data;
    int seconds_east = 0;
    bool has_offset = cursor.at < cursor.end;
    if ((has_offset && !take_offset(&cursor, &seconds_east)) || cursor.at != cursor.end)
        return false;

    memcpy(cache->text, text.data, TIMESTAMP_CACHE_SIZE);
    cache->length = text.length <= TIMESTAMP_CACHE_SIZE ? text.length : 0;
    cache->clock = clock;
    cache->fraction = cache->length ? bits_below(digits_end) & ~bits_below(digits) : 0;
    cache->fixed = bits_below(cache->length) & ~(UINT64_C(0xff) << clock) & ~cache->fraction;
    cache->has_offset = has_offset;
    cache->midnight = days * SECONDS_PER_DAY - seconds_east;
    return true;
}

static inline bool is_cached(const TimestampCache *cache, Span text)
{
    uint64_t equal =
        scan_bits((ScanVector)(scan_load(text.data) == scan_load(cache->text))) |
        scan_bits((ScanVector)(scan_load(text.data + 16) == scan_load(cache->text + 16))) << 16;
    if (G_UNLIKELY(cache->fraction) &&
        cache->fraction & ~(scan_digits(text.data) | scan_digits(text.data + 16) << 16))
        return false;
    return text.length == cache->length && text.length > 0 && (cache->fixed & ~equal) == 0;
}

/* Seconds since midnight from hh:mm:ss, all eight bytes at once; -1 when it is no time of day. */
static inline int read_clock(const char *text)
{
    const uint64_t colons = UINT64_C(0x0000ff0000ff0000);
    uint64_t digits = scan_word(text) ^ scan_word("00:00:00");
    uint64_t above_nine =
        (digits | (digits + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0);
    uint64_t pairs = digits * 10 + (digits >> 8);
    int hours = pairs & 0xff, minutes = pairs >> 24 & 0xff, seconds = pairs >> 48 & 0xff;
    if (above_nine || digits & colons || hours > 23 || minutes > 59 || seconds > 60)
        return -1;
    /* A leap second stays in its own day. */
    return hours * 3600 + minutes * 60 + MIN(seconds, 59);
}

/* The number of digits tells the unit: each finer one adds three. */
static bool read_epoch(Span text, int64_t *time)
{
    Cursor cursor = {text.data, text.data + text.length};
    while (cursor.at < cursor.end && scan_is_digit(*cursor.at))
        cursor.at++;
    size_t digits = cursor.at - text.data;
    skip_fraction(&cursor);
    if (cursor.at != cursor.end || digits < EPOCH_FEWEST_DIGITS || digits > EPOCH_MOST_DIGITS)
        return false;
    while (digits > EPOCH_SECONDS_DIGITS)
        digits -= 3;
    *time = 0;
    for (size_t i = 0; i < digits; i++)
        *time = *time * 10 + (text.data[i] - '0');
    return digits >= EPOCH_FEWEST_DIGITS;
}

static int64_t from_local(TimestampCache *cache, const Calendar *zone, int64_t local)
{
    int64_t minute = local - local % 60;
    if (zone != cache->zone || minute != cache->local_minute) {
        cache->zone = zone;
        cache->local_minute = minute;
        cache->zone_shift = calendar_from_local(zone, minute) - minute;
    }
    return local + cache->zone_shift;
}

static inline bool read_cached(TimestampCache *cache, Span text, const Calendar *zone,
                               int64_t *time)
{
    int clock = read_clock(text.data + cache->clock);
    *time = cache->midnight + clock;
    if (!cache->has_offset && zone)
        *time = from_local(cache, zone, *time);
    return clock >= 0 && *time >= 0 && *time < HIT_TIME_LIMIT;
}

[[gnu::noinline]]
static bool read_any(TimestampCache *cache, Span text, const Calendar *zone, int64_t *time)
{
    return is_cached(cache, text) || fill_cache(cache, text) ? read_cached(cache, text, zone, time)
                                                             : read_epoch(text, time);
}

/* The usual case makes no call, and so saves no registers. */
bool timestamp_parse(TimestampCache *cache, Span text, const Calendar *zone, int64_t *time)
{
    return G_LIKELY(is_cached(cache, text) && cache->has_offset)
               ? read_cached(cache, text, zone, time)
               : read_any(cache, text, zone, time);
}

size_t timestamp_respell(const char *pattern, Span text, char out[TIMESTAMP_SIZE])
{
    char stamp[TIMESTAMP_SIZE] = {}, piece[TIMESTAMP_SIZE];
    memcpy(stamp, text.data, MIN(text.length, sizeof stamp - 1));
    struct tm parts = {.tm_gmtoff = LONG_MIN};
    const char *at = stamp;
    while (*pattern) {
        size_t length = strcspn(pattern, TIMESTAMP_FRACTION);
        g_strlcpy(piece, pattern, MIN(length + 1, sizeof piece));
        if (!(at = strptime(at, piece, &parts)))
            return 0;
        pattern += length;
        if (*pattern) {
            pattern++;
            at += strspn(at, "0123456789");
        }
    }
    const char *spelling = parts.tm_gmtoff == LONG_MIN ? "%F %T" : "%F %T%z";
    return strftime(out, TIMESTAMP_SIZE, spelling, &parts) ? (size_t)(at - stamp) : 0;
}
