#include "api/posted.h"

#include "api/posted_hit.h"
#include "api/route.h"
#include "daemon/classify/features.h"
#include "daemon/history/pages.h"
#include "daemon/ingest/field.h"
#include "daemon/ingest/scan.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define EXAMPLE "{\"hits\": [{\"path\": \"/\"}]}"

static json_t *parse_body(GBytes *body, GError **error)
{
    size_t size = 0, mark = strlen(BYTE_ORDER_MARK);
    const char *text = body ? g_bytes_get_data(body, &size) : nullptr;
    size_t skipped = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t fault;
    json_t *root = json_loadb(size ? text + skipped : "", size - skipped,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &fault);
    if (!root)
        call_refuse(error, HTTP_BAD_REQUEST,
                    "the body must be JSON with 'hits', such as " EXAMPLE ": %s, in line %d",
                    fault.text, fault.line);
    return root;
}

static json_t *find_hits(json_t *root)
{
    if (json_is_array(root))
        return root;
    json_t *hits = json_object_get(root, "hits");
    return hits ? hits : json_object_get(root, "pages");
}

static bool read_hit(PostedHit *hit, json_t *value, size_t index, const Calendar *calendar,
                     GError **error)
{
    g_autofree char *place = g_strdup_printf("hits[%zu].", index);
    hit->path = json_string_value(value);
    if (!posted_hit_read(hit, value, place, calendar, error))
        return false;
    return (hit->path && *hit->path) ||
           call_refuse(error, HTTP_BAD_REQUEST,
                       "'%spath' is missing: a hit is a path, or an object that has one", place);
}

/* The PostedHits, in the order given. What the session's own object says holds for each of them,
 * but its referrer only for the first. */
static GArray *read_hits(json_t *root, const Calendar *calendar, GError **error)
{
    json_t *list = find_hits(root);
    if (json_array_size(list) == 0 || json_array_size(list) > POSTED_MAX_HITS) {
        call_refuse(error, HTTP_BAD_REQUEST,
                    "'hits' must be a list of 1 to %d hits, as in " EXAMPLE, POSTED_MAX_HITS);
        return nullptr;
    }
    PostedHit shared = {.method = "GET",
                        .host = "",
                        .referrer = "",
                        .agent = "",
                        .time = POSTED_UNKNOWN,
                        .status = HTTP_OK,
                        .bytes = POSTED_UNKNOWN};
    if (!posted_hit_read(&shared, root, "", calendar, error))
        return nullptr;
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(PostedHit));
    for (size_t i = 0; i < json_array_size(list); i++) {
        PostedHit hit = shared;
        if (!read_hit(&hit, json_array_get(list, i), i, calendar, error))
            return nullptr;
        g_array_append_val(hits, hit);
        shared.time = hit.time;
        shared.referrer = "";
    }
    return g_steal_pointer(&hits);
}

static int compare_times(const void *first, const void *second)
{
    const PostedHit *a = first, *b = second;
    return (a->time > b->time) - (a->time < b->time);
}

/* Hits before the first that has a time take that one. GLib's sort is stable. */
static void order_by_time(GArray *hits)
{
    PostedHit *hit = (PostedHit *)hits->data;
    for (size_t i = hits->len - 1; i > 0; i--)
        if (hit[i - 1].time == POSTED_UNKNOWN)
            hit[i - 1].time = hit[i].time;
    g_array_sort(hits, compare_times);
}

/* The hit's host and path, without the query. With no scheme, a first segment is a host only when
 * it has a dot or a port. The caller frees it. */
static char *address_of(const PostedHit *hit)
{
    g_autofree char *path = g_strndup(hit->path, strcspn(hit->path, "?#"));
    size_t first_segment = strcspn(path, "/");
    if (path[first_segment] && strcspn(path, ".:") < first_segment)
        return page_from_user(path);
    g_autofree char *joined = g_strconcat(hit->host, *path == '/' ? "" : "/", path, nullptr);
    return page_from_user(joined);
}

static Request describe_request(Names *names, const PostedHit *hit, const char *usual_host)
{
    g_autofree char *address = address_of(hit);
    g_autofree char *method = g_ascii_strup(hit->method, -1);
    const char *path = page_path(address);
    Span host = {address, (size_t)(path - address)};
    if (usual_host && (!*usual_host || host.length == 0))
        host = span_of(usual_host);
    return names_describe(names, span_of(method), host,
                          span_of(g_string_chunk_insert(names->text, path)));
}

static uint32_t add_referrer(Names *names, const char *referrer)
{
    g_autofree char *padded = g_strdup_printf("%s%*s", referrer, SCAN_WIDTH, "");
    g_autofree char *scratch = g_strdup(padded);
    char *unused = scratch;
    return names_add_referrer(names, field_referrer((Span){padded, strlen(referrer)}, &unused));
}

static void add_hit(PostedSession *posted, const PostedHit *given, const char *usual_host)
{
    Session *session = &posted->session;
    Request request = describe_request(&posted->names, given, usual_host);
    SessionHit hit = {
        .bytes = MAX(given->bytes, 0),
        .second = MAX(given->time, 0) - session->day_start,
        .request = posted->requests->len,
        .referrer = add_referrer(&posted->names, given->referrer),
        .status = given->status,
        .page_view = request_is_page_view(&request, given->status),
    };
    g_array_append_val(posted->requests, request);
    g_array_append_val(posted->hits, hit);
    session->page_views += hit.page_view;
    posted->known |= (given->time == POSTED_UNKNOWN ? 0 : FACT_TIME) |
                     (given->bytes == POSTED_UNKNOWN ? 0 : FACT_BYTES);
    if (!*session->agent)
        session->agent = g_string_chunk_insert_const(posted->names.text, given->agent);
}

static PostedSession *build_session(const GArray *hits, const HistoryOptions *options,
                                    const char *usual_host)
{
    const PostedHit *given = (const PostedHit *)hits->data;
    PostedSession *posted = g_new0(PostedSession, 1);
    names_init(&posted->names, options, nullptr);
    posted->requests = g_array_new(false, false, sizeof(Request));
    posted->hits = g_array_new(false, false, sizeof(SessionHit));
    Session *session = &posted->session;
    session->agent = "";
    session->day = calendar_day_of(options->calendar, MAX(given->time, 0));
    session->day_start = calendar_day_start(options->calendar, session->day);
    for (size_t i = 0; i < hits->len; i++)
        add_hit(posted, &given[i], usual_host);

    uint32_t agent = names_add_agent(&posted->names, span_of(session->agent));
    const Claim *claim = &g_array_index(posted->names.claims, Claim, agent);
    session->declared = claim->robot.kind || claim->listed;
    session->hits = (const SessionHit *)posted->hits->data;
    session->hit_count = hits->len;
    session->requests = (const Request *)posted->requests->data;
    session->referrers = (const char *const *)posted->names.referrer_texts->pdata;
    return posted;
}

PostedSession *posted_session_read(GBytes *body, const HistoryOptions *options,
                                   const char *usual_host, GError **error)
{
    g_autoptr(json_t) root = parse_body(body, error);
    g_autoptr(GArray) hits = root ? read_hits(root, options->calendar, error) : nullptr;
    if (!hits)
        return nullptr;
    order_by_time(hits);
    const PostedHit *given = (const PostedHit *)hits->data;
    if (given[hits->len - 1].time - given[0].time > SECONDS_PER_DAY) {
        call_refuse(error, HTTP_BAD_REQUEST,
                    "the 'time' of one session's hits must lie within 24 hours");
        return nullptr;
    }
    return build_session(hits, options, usual_host);
}

void posted_session_free(PostedSession *posted)
{
    names_destroy(&posted->names);
    g_array_unref(posted->requests);
    g_array_unref(posted->hits);
    g_free(posted);
}
