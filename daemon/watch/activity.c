#include "daemon/watch/activity.h"

#include "daemon/history/pages.h"

constexpr int REMEMBERED_DAYS =
    7; /* for how long a 404 is a failure of a page that used to be served */
constexpr int USED_SESSIONS = 350; /* that a section served in those days */
constexpr int VISIT_PAUSE = 1800;  /* seconds; after it, a source's visitor counts anew */

/* Lets each session count once in a pulse. */
typedef struct {
    Pulse *pulse;
    uint64_t last_session[MEASURE_COUNT];
} Counter;

typedef struct {
    Day first_served, last_served;
    guint first_counter, end_counter; /* in Activity.counters */
} Page;

static void counter_free(void *counter)
{
    pulse_free(((Counter *)counter)->pulse);
    g_free(counter);
}

Activity *activity_new(const GPtrArray *watches)
{
    Activity *activity = g_new0(Activity, 1);
    for (size_t scope = 0; scope < WATCH_SCOPE_COUNT; scope++)
        activity->pulses[scope] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, counter_free);
    activity->sections = pulse_new();
    activity->lines = pulse_new();
    activity->watches = watches;
    id_map_init(&activity->page_ids);
    activity->pages = g_array_new(false, false, sizeof(Page));
    activity->counters = g_ptr_array_new();
    return activity;
}

void activity_free(Activity *activity)
{
    for (size_t scope = 0; scope < WATCH_SCOPE_COUNT; scope++)
        g_hash_table_unref(activity->pulses[scope]);
    pulse_free(activity->sections);
    pulse_free(activity->lines);
    id_map_destroy(&activity->page_ids);
    g_array_unref(activity->pages);
    g_ptr_array_unref(activity->counters);
    g_free(activity);
}

static Counter *counter_of(Activity *activity, WatchScope scope, const char *name)
{
    Counter *counter = g_hash_table_lookup(activity->pulses[scope], name);
    if (!counter) {
        counter = g_new0(Counter, 1);
        counter->pulse = pulse_new();
        g_hash_table_insert(activity->pulses[scope], g_strdup(name), counter);
    }
    return counter;
}

Pulse *activity_pulse(Activity *activity, WatchScope scope, const char *name)
{
    return counter_of(activity, scope, name)->pulse;
}

bool watch_covers(const Watch *watch, const char *page)
{
    for (char **glob = watch->pages; *glob; glob++)
        if (page_matches(*glob, page))
            return true;
    return false;
}

/* Its section's counter comes first. */
static Page *add_page(Activity *activity, const Request *request)
{
    GPtrArray *counters = activity->counters;
    Page page = {DAY_MAX, DAY_MIN, counters->len, 0};
    g_autofree char *section = page_section(request->page);
    g_ptr_array_add(counters, counter_of(activity, WATCH_SECTION, section));
    g_ptr_array_add(counters, counter_of(activity, WATCH_SITE, ACTIVITY_SITE));
    for (guint i = 0; i < activity->watches->len; i++) {
        const Watch *watch = activity->watches->pdata[i];
        if (watch_covers(watch, request->page))
            g_ptr_array_add(counters, counter_of(activity, WATCH_NAMED, watch->name));
    }
    page.end_counter = counters->len;
    g_array_append_val(activity->pages, page);
    return &g_array_index(activity->pages, Page,
                          id_map_intern(&activity->page_ids, request->page_id));
}

static void count(Activity *activity, const Page *page, Slot slot, Measure measure)
{
    for (guint i = page->first_counter; i < page->end_counter; i++) {
        Counter *counter = activity->counters->pdata[i];
        if (counter->last_session[measure] == activity->sessions)
            continue;
        counter->last_session[measure] = activity->sessions;
        pulse_mark(counter->pulse, slot, measure);
        if (i == page->first_counter)
            pulse_mark(activity->sections, slot, measure);
    }
}

static bool is_in_used_section(const Activity *activity, const Page *page, Slot day_start)
{
    const Pulse *pulse = ((Counter *)activity->counters->pdata[page->first_counter])->pulse;
    Slot length = REMEMBERED_DAYS * SLOTS_PER_DAY;
    return pulse_sum(pulse, MEASURE_SESSIONS, day_start, length) >=
           pulse_sum(pulse, MEASURE_FAILURES, day_start, length) + USED_SESSIONS;
}

/* Scanners draw errors from what was never meant to be asked for. So a page must have been served
 * lately to fail, though for a 5xx it is enough that its section is in use. */
static bool is_failure(const Activity *activity, const Page *page, const Session *session,
                       const SessionHit *hit)
{
    bool known =
        page->first_served < session->day && page->last_served >= session->day - REMEMBERED_DAYS;
    bool is_page = session->requests[hit->request].kind == REQUEST_PAGE;
    if (hit->status / 100 == 5)
        return known ||
               (is_page && is_in_used_section(activity, page, slot_of(session->day_start)));
    return known && is_page && (hit->status == 404 || hit->status == 410);
}

static void add_hit(Activity *activity, const Session *session, const SessionHit *hit)
{
    const Request *request = &session->requests[hit->request];
    if (request->kind == REQUEST_ASSET || request->kind == REQUEST_IGNORED)
        return;
    uint32_t number = id_map_find(&activity->page_ids, request->page_id);
    Page *page = number == ID_MAP_ABSENT ? nullptr : &g_array_index(activity->pages, Page, number);
    if (!page && request->kind == REQUEST_PAGE && (hit->page_view || hit->status / 100 == 5))
        page = add_page(activity, request);
    if (!page || !(hit->page_view || is_failure(activity, page, session, hit)))
        return;
    Slot slot = slot_of(session->day_start + hit->second);
    count(activity, page, slot, MEASURE_SESSIONS);
    if (hit->page_view) {
        page->first_served = MIN(page->first_served, session->day);
        page->last_served = MAX(page->last_served, session->day);
    } else {
        count(activity, page, slot, MEASURE_FAILURES);
    }
}

void activity_add_session(const Session *session, void *context)
{
    Activity *activity = context;
    activity->sessions++;
    for (size_t i = 0; !session->bot && i < session->hit_count; i++)
        add_hit(activity, session, &session->hits[i]);
}

static void mark_source(Activity *activity, Pulse *own, Slot slot, Measure measure)
{
    pulse_mark(activity->lines, slot, measure);
    if (own)
        pulse_mark(own, slot, measure);
}

void activity_add_block(Activity *activity, const Block *block, TimeRange range, const char *source)
{
    Pulse *own = source ? activity_pulse(activity, WATCH_SOURCE, source) : nullptr;
    g_autofree int64_t *last_seen = g_new0(int64_t, block->visitor_count);
    Slot marked = SLOT_NONE;
    for (uint32_t i = 0; i < block->hit_count; i++) {
        int64_t time = block->time[i];
        if (time < range.first || time > range.last)
            continue;
        if (slot_of(time) != marked)
            mark_source(activity, own, marked = slot_of(time), MEASURE_LINES);
        if (time - last_seen[block->visitor[i]] > VISIT_PAUSE)
            mark_source(activity, own, marked, MEASURE_SESSIONS);
        last_seen[block->visitor[i]] = time;
    }
}

static GPtrArray *all_pulses(const Activity *activity)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_add(all, activity->sections);
    g_ptr_array_add(all, activity->lines);
    for (size_t scope = 0; scope < WATCH_SCOPE_COUNT; scope++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, activity->pulses[scope]);
        for (void *counter; g_hash_table_iter_next(&iterator, nullptr, &counter);)
            g_ptr_array_add(all, ((Counter *)counter)->pulse);
    }
    return all;
}

void activity_settle(Activity *activity)
{
    g_autoptr(GPtrArray) all = all_pulses(activity);
    for (guint i = 0; i < all->len; i++)
        pulse_settle(all->pdata[i]);
}

void activity_cut(Activity *activity, Slot slot)
{
    g_autoptr(GPtrArray) all = all_pulses(activity);
    for (guint i = 0; i < all->len; i++)
        pulse_cut(all->pdata[i], slot);
}
