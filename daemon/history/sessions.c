#include "daemon/history/sessions.h"

#include "daemon/history/merge.h"

/* No person views more pages than this in one session. */
constexpr int HUMAN_PAGE_VIEWS = 10000;

struct SessionReader {
    const HistoryOptions *options;
    DayHits day;
    GArray *views; /* room for the Session.views of any one visitor */
};

SessionReader *session_reader_new(const HistoryOptions *options)
{
    SessionReader *reader = g_new(SessionReader, 1);
    reader->options = options;
    day_hits_init(&reader->day, options);
    reader->views = g_array_new(false, false, sizeof(uint32_t));
    return reader;
}

void session_reader_free(SessionReader *reader)
{
    if (!reader)
        return;
    day_hits_destroy(&reader->day);
    g_array_unref(reader->views);
    g_free(reader);
}

TimeRange session_reader_day_range(const SessionReader *reader, Day day)
{
    const Calendar *calendar = reader->options->calendar;
    return (TimeRange){calendar_day_start(calendar, day),
                       calendar_day_start(calendar, day + 1) - 1};
}

static bool is_listed_network(const GArray *ranges, Network network)
{
    for (guint i = 0; i < ranges->len; i++)
        if (address_range_meets(&g_array_index(ranges, AddressRange, i), network))
            return true;
    return false;
}

/* Fills in the session that begins at `hits`, which has `count` of the visitor's hits left. */
static void cut_session(Session *session, const SessionHit *hits, size_t count, int64_t gap,
                        uint32_t *views)
{
    bool robots_txt = false;
    size_t length = 0, page_views = 0, errors = 0;
    do {
        robots_txt |= session->requests[hits[length].request].robots_txt;
        views[page_views] = (uint32_t)length;
        page_views += hits[length].page_view;
        errors += hits[length].status >= FIRST_ERROR_STATUS;
        length++;
    } while (length < count && gap > 0 && hits[length].second - hits[length - 1].second <= gap);
    session->hits = hits;
    session->hit_count = length;
    session->page_views = page_views;
    session->views = views;
    session->errors = errors;
    session->bot = session->declared || robots_txt || page_views > HUMAN_PAGE_VIEWS;
}

/* `session` comes with its day filled in. */
static void visit_loaded(SessionReader *reader, const Overlap *overlap, Session session,
                         SessionVisitor *visit, void *context)
{
    const DayHits *day = &reader->day;
    session.requests = (const Request *)day->names.described->data;
    session.referrers = (const char *const *)day->names.referrer_texts->pdata;
    session.referrer_hosts = (const uint64_t *)day->names.referrer_hosts->data;
    for (uint32_t i = 0; i < day->visitors->len; i++) {
        const DayVisitor *visitor = &g_array_index(day->visitors, DayVisitor, i);
        session.visitor = day->hashes.ids[i];
        session.network = visitor->network;
        session.agent = day->names.agents.entries[visitor->agent].data;
        const Claim *claim = &g_array_index(day->names.claims, Claim, visitor->agent);
        session.robot = claim->robot.kind ? &claim->robot : nullptr;
        session.declared = session.robot || claim->listed ||
                           is_listed_network(reader->options->bot_networks, visitor->network);
        size_t count;
        SessionHit *hits = day_hits_of(day, i, &count);
        if (overlap)
            count = merge_streams(overlap, day, hits, count);
        if (reader->views->len < count)
            g_array_set_size(reader->views, (guint)count);
        for (size_t done = 0; done < count; done += session.hit_count) {
            cut_session(&session, hits + done, count - done, reader->options->session_gap,
                        (uint32_t *)reader->views->data);
            visit(&session, context);
        }
    }
}

static void observe_loaded(const DayHits *day, Overlap *overlap)
{
    for (uint32_t i = 0; i < day->visitors->len; i++) {
        size_t count;
        const SessionHit *hits = day_hits_of(day, i, &count);
        overlap_observe(overlap, hits, count);
    }
}

bool session_reader_read(SessionReader *reader, Day day, const GArray *blocks,
                         SessionVisitor *visit, void *context, GError **error)
{
    TimeRange range = session_reader_day_range(reader, day);
    uint32_t partitions, loaded = 0;
    if (!day_hits_begin(&reader->day, blocks, range, &partitions, error) ||
        !day_hits_load(&reader->day, blocks, range, loaded, partitions, error))
        return false;

    /* The evidence must be whole before any hit is dropped. The second round starts at the
     * partition that is still loaded, so a day that fits in memory is loaded once. */
    g_autoptr(Overlap) overlap = overlap_new(reader->day.streams);
    if (overlap) {
        observe_loaded(&reader->day, overlap);
        while (loaded + 1 < partitions) {
            if (!day_hits_load(&reader->day, blocks, range, ++loaded, partitions, error))
                return false;
            observe_loaded(&reader->day, overlap);
        }
        overlap_decide(overlap);
    }
    for (uint32_t i = 0; i < partitions; i++) {
        if (i > 0 && !day_hits_load(&reader->day, blocks, range, (loaded + i) % partitions,
                                    partitions, error))
            return false;
        visit_loaded(reader, overlap, (Session){.day = day, .day_start = range.first}, visit,
                     context);
    }
    return true;
}
