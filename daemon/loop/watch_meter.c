#include "daemon/loop/watch_meter.h"

#include "api/metrics_text.h"
#include "daemon/history/sessions.h"
#include "daemon/watch/activity.h"
#include "store/blocks.h"

/* A table of counts has these for one watch after another. */
typedef enum {
    COUNT_PAGE_VIEWS,
    COUNT_CLIENT_ERRORS,
    COUNT_SERVER_ERRORS,
    COUNT_KINDS,
} CountKind;

struct WatchMeter {
    Store *writer;
    const Settings *settings;
    const atomic_bool *stop;
    int64_t through;
    size_t table_size;
    GHashTable *days; /* Day to its table as last counted */
    _Atomic int64_t *totals;
};

/* The counts of each page, so that globs are matched once for a page and not for each hit. */
typedef struct {
    char *page;
    int64_t counts[COUNT_KINDS];
} PageCounts;

typedef struct {
    IdMap ids;
    GArray *pages; /* PageCounts */
} DayCounts;

WatchMeter *watch_meter_new(Store *writer, const Settings *settings, const atomic_bool *stop,
                            GError **error)
{
    int64_t newest;
    if (!store_newest_block(writer, &newest, error))
        return nullptr;
    size_t table_size = (size_t)settings->watches->len * COUNT_KINDS;
    WatchMeter *meter = g_new(WatchMeter, 1);
    *meter = (WatchMeter){
        .writer = writer,
        .settings = settings,
        .stop = stop,
        .through = newest,
        .table_size = table_size,
        .days = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
        .totals = g_malloc0_n(table_size, sizeof *meter->totals),
    };
    return meter;
}

void watch_meter_free(WatchMeter *meter)
{
    g_hash_table_unref(meter->days);
    g_free(meter->totals);
    g_free(meter);
}

static void add_session(const Session *session, void *context)
{
    DayCounts *day = context;
    for (size_t i = 0; !session->bot && i < session->hit_count; i++) {
        const SessionHit *hit = &session->hits[i];
        const Request *request = &session->requests[hit->request];
        if (!hit->page_view && (hit->status < 400 || hit->status > 599))
            continue;
        uint32_t number = id_map_intern(&day->ids, request->page_id);
        if (number == day->pages->len)
            g_array_append_vals(day->pages, &(PageCounts){.page = g_strdup(request->page)}, 1);
        CountKind error = hit->status < 500 ? COUNT_CLIENT_ERRORS : COUNT_SERVER_ERRORS;
        g_array_index(day->pages, PageCounts, number)
            .counts[hit->page_view ? COUNT_PAGE_VIEWS : error]++;
    }
}

static void add_page(const GPtrArray *watches, const PageCounts *page, int64_t *table)
{
    for (size_t i = 0; i < watches->len; i++) {
        const Watch *watch = watches->pdata[i];
        if (!*watch->pages || watch_covers(watch, page->page))
            for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
                table[i * COUNT_KINDS + kind] += page->counts[kind];
    }
}

/* A new table for the day's hits in the blocks up to `through`. */
static int64_t *count_day(const WatchMeter *meter, SessionReader *reader, Day day, int64_t through,
                          GError **error)
{
    g_autoptr(GArray) blocks =
        store_load_blocks(meter->writer, session_reader_day_range(reader, day), through, error);
    if (!blocks)
        return nullptr;
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(PageCounts));
    DayCounts counts = {.pages = pages};
    id_map_init(&counts.ids);
    bool read = session_reader_read(reader, day, blocks, add_session, &counts, error);
    id_map_destroy(&counts.ids);
    g_autofree int64_t *table = g_new0(int64_t, meter->table_size);
    for (guint i = 0; i < pages->len; i++) {
        add_page(meter->settings->watches, &g_array_index(pages, PageCounts, i), table);
        g_free(g_array_index(pages, PageCounts, i).page);
    }
    return read ? g_steal_pointer(&table) : nullptr;
}

/* A day's count falls when a visitor turns out to be a robot. The totals stay, because Prometheus
 * would take a fall for a restart. */
static bool update_day(WatchMeter *meter, SessionReader *reader, Day day, int64_t newest,
                       GError **error)
{
    const int64_t *before = g_hash_table_lookup(meter->days, GINT_TO_POINTER(day));
    g_autofree int64_t *at_start = nullptr;
    if (!before)
        before = at_start = count_day(meter, reader, day, meter->through, error);
    int64_t *now = before ? count_day(meter, reader, day, newest, error) : nullptr;
    if (!now)
        return false;
    for (size_t i = 0; i < meter->table_size; i++)
        meter->totals[i] += MAX(now[i] - before[i], 0);
    g_hash_table_insert(meter->days, GINT_TO_POINTER(day), now);
    return true;
}

bool watch_meter_update(WatchMeter *meter, GError **error)
{
    if (meter->table_size == 0)
        return true;
    int64_t newest;
    if (!store_newest_block(meter->writer, &newest, error))
        return false;
    g_autoptr(GArray) ranges = store_block_ranges(meter->writer, meter->through, newest, error);
    if (!ranges)
        return false;
    const Calendar *calendar = meter->settings->history.calendar;
    g_autoptr(SessionReader) reader = session_reader_new(&meter->settings->history);
    g_autoptr(GHashTable) done = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        Day last = calendar_day_of(calendar, range.last);
        for (Day day = calendar_day_of(calendar, range.first); day <= last && !*meter->stop; day++)
            if (g_hash_table_add(done, GINT_TO_POINTER(day)) &&
                !update_day(meter, reader, day, newest, error))
                return false;
    }
    meter->through = newest;
    return true;
}

void watch_meter_write(const WatchMeter *meter, GString *text)
{
    const GPtrArray *watches = meter->settings->watches;
    MetricFamily views =
        metrics_begin(text, "watch_page_views_total", "People's views of a watch's pages.");
    for (size_t i = 0; i < watches->len; i++)
        metrics_add(views, meter->totals[i * COUNT_KINDS + COUNT_PAGE_VIEWS], "watch",
                    ((const Watch *)watches->pdata[i])->name, nullptr);
    MetricFamily errors =
        metrics_begin(text, "watch_errors_total", "People's requests for them that failed.");
    for (size_t i = 0; i < watches->len; i++) {
        const char *name = ((const Watch *)watches->pdata[i])->name;
        const _Atomic int64_t *totals = &meter->totals[i * COUNT_KINDS];
        metrics_add(errors, totals[COUNT_CLIENT_ERRORS], "watch", name, "class", "4xx", nullptr);
        metrics_add(errors, totals[COUNT_SERVER_ERRORS], "watch", name, "class", "5xx", nullptr);
    }
}
