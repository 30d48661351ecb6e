#include "api/posted_hit.h"

#include <math.h>

#include "api/period.h"
#include "api/route.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/timestamp.h"
#include "store/hit.h"

constexpr int MAX_SPELLINGS = 6;
constexpr double MAX_BYTES = 1e15;

typedef struct {
    const char *spellings[MAX_SPELLINGS]; /* in lower case, without "_" and "-" */
    const char *expected;
    size_t offset;
    bool (*read)(const char *text, const Calendar *calendar,
                 int64_t *number); /* nullptr for text */
} Field;

static bool read_whole_number(const char *text, double least, double most, int64_t *number)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (*end || value != floor(value) || value < least || value > most)
        return false;
    *number = (int64_t)value;
    return true;
}

static bool read_status(const char *text, [[maybe_unused]] const Calendar *calendar,
                        int64_t *status)
{
    return read_whole_number(text, 100, 999, status);
}

static bool read_bytes(const char *text, [[maybe_unused]] const Calendar *calendar, int64_t *bytes)
{
    return read_whole_number(g_str_equal(text, "-") ? "0" : text, 0, MAX_BYTES, bytes);
}

static bool read_time(const char *text, const Calendar *calendar, int64_t *time)
{
    g_autofree char *padded = g_strdup_printf("%s%*s", text, SCAN_WIDTH, "");
    if (timestamp_parse(&(TimestampCache){}, (Span){padded, strlen(text)}, calendar, time))
        return true;
    bool is_epoch = text[strspn(text, "0123456789.")] == '\0';
    padded[is_epoch ? strcspn(text, ".") : strlen(text)] = '\0';
    TimeRange period;
    if (!period_parse(calendar, padded, &period) || period.first < 0)
        return false;
    *time = period.first;
    return true;
}

static const Field FIELDS[] = {
    {{"path", "page", "url", "uri", "requesturi"}, "text", offsetof(PostedHit, path), nullptr},
    {{"method", "requestmethod"}, "text", offsetof(PostedHit, method), nullptr},
    {{"host", "hostname", "vhost"}, "text", offsetof(PostedHit, host), nullptr},
    {{"referrer", "referer", "httpreferer"}, "text", offsetof(PostedHit, referrer), nullptr},
    {{"agent", "useragent", "httpuseragent", "ua"}, "text", offsetof(PostedHit, agent), nullptr},
    {{"time", "timestamp", "ts", "timelocal", "timeiso8601"},
     "an RFC 3339 time, a log's time stamp, or epoch seconds or milliseconds, from 1970 on",
     offsetof(PostedHit, time),
     read_time},
    {{"status", "statuscode"},
     "a whole number from 100 to 999",
     offsetof(PostedHit, status),
     read_status},
    {{"bytes", "size", "bytessent", "bodybytessent"},
     "a whole number from 0 to 10^15",
     offsetof(PostedHit, bytes),
     read_bytes},
};

static const Field *find_field(const char *key)
{
    g_autoptr(GString) plain = g_string_new(nullptr);
    for (; *key; key++)
        if (g_ascii_isalnum(*key))
            g_string_append_c(plain, g_ascii_tolower(*key));
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (g_strv_contains(FIELDS[i].spellings, plain->str))
            return &FIELDS[i];
    return nullptr;
}

static bool read_field(PostedHit *hit, const Field *field, const json_t *value,
                       const Calendar *calendar)
{
    void *member = (char *)hit + field->offset;
    const char *text = json_string_value(value);
    if (json_is_null(value) || (text && !*text))
        return true;
    if (!field->read) {
        *(const char **)member = text;
        return text != nullptr;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_is_number(value))
        text = g_ascii_dtostr(digits, sizeof digits, json_number_value(value));
    return text && field->read(text, calendar, member);
}

bool posted_hit_read(PostedHit *hit, json_t *object, const char *place, const Calendar *calendar,
                     GError **error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const Field *field = find_field(key);
        if (field && !read_field(hit, field, json_object_iter_value(at), calendar))
            return call_refuse(error, HTTP_BAD_REQUEST, "'%s%.40s' must be %s", place, key,
                               field->expected);
    }
    return true;
}
