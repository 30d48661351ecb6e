#include "daemon/history/errors.h"

#include "daemon/history/trim.h"

constexpr int KEPT_ROWS = 2000;

typedef struct {
    uint64_t page_id;
    const SessionHit *hit;
} Failure;

static int compare_errors(const void *a, const void *b)
{
    const Failure *left = a, *right = b;
    if (left->page_id != right->page_id)
        return left->page_id < right->page_id ? -1 : 1;
    return left->hit->status - right->hit->status;
}

/* Equal errors follow each other, oldest first, since GLib's sort is stable. nullptr without any.
 */
static GArray *find_failures(const Session *session)
{
    GArray *failures = nullptr;
    for (const SessionHit *hit = session->hits; hit < session->hits + session->hit_count; hit++) {
        if (G_LIKELY(hit->status < FIRST_ERROR_STATUS))
            continue;
        failures = failures ? failures : g_array_new(false, false, sizeof(Failure));
        g_array_append_vals(failures, &(Failure){session->requests[hit->request].page_id, hit}, 1);
    }
    if (failures)
        g_array_sort(failures, compare_errors);
    return failures;
}

static uint64_t *row_of(Tally *tally, const Session *session, const SessionHit *hit, GString *key)
{
    char status[sizeof "65535 "];
    g_snprintf(status, sizeof status, "%u ", hit->status);
    g_string_append(g_string_assign(key, status), session->requests[hit->request].page);
    g_string_append(g_string_append_c(key, ' '), session->referrers[hit->referrer]);
    return tally_row(tally, (Span){key->str, key->len});
}

void errors_add(Tally *tally, const Session *session, GString *key)
{
    g_autoptr(GArray) failures = find_failures(session);
    uint64_t *row = nullptr;
    for (guint i = 0; failures && i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        bool first = i == 0 || compare_errors(failure - 1, failure) != 0;
        if (first || failure[-1].hit->referrer != failure->hit->referrer)
            row = row_of(tally, session, failure->hit, key);
        row[ERRORS_HITS]++;
        row[ERRORS_SESSIONS] += first && !session->bot;
    }
}

const char *errors_referrer(const char *key)
{
    for (int spaces = 0; *key && spaces < 2; key++)
        spaces += *key == ' ';
    return key;
}

static void forget_referrer(GString *key)
{
    g_string_truncate(key, (size_t)(errors_referrer(key->str) - key->str));
}

/* One row for all the rest would count a scanner's session once for each probe. */
static void forget_error(GString *key)
{
    g_string_truncate(key, 0);
}

void errors_trim(Tally *tally)
{
    trim_tally(tally, ERRORS_SESSIONS, KEPT_ROWS, forget_referrer);
    trim_tally(tally, ERRORS_SESSIONS, (size_t)2 * KEPT_ROWS, forget_error);
}
