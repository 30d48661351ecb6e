#include "daemon/history/errors.h"

#include <stdlib.h>

#include "daemon/history/trim.h"

constexpr int KEPT_ROWS = 2000;

typedef struct {
    uint64_t page_id;
    const SessionHit *hit;
} Failure;

static int compare_errors(const Failure *left, const Failure *right)
{
    if (left->page_id != right->page_id)
        return left->page_id < right->page_id ? -1 : 1;
    return left->hit->status - right->hit->status;
}

/* Equal errors follow each other, oldest first. */
static int compare_failures(const void *a, const void *b)
{
    const Failure *left = a, *right = b;
    int order = compare_errors(left, right);
    return order ? order : (left->hit > right->hit) - (left->hit < right->hit);
}

static void list_failures(const Session *session, Failure *failures)
{
    size_t count = 0;
    for (const SessionHit *hit = session->hits; count < session->errors; hit++)
        if (hit->status >= FIRST_ERROR_STATUS)
            failures[count++] = (Failure){session->requests[hit->request].page_id, hit};
    if (count > 1)
        qsort(failures, count, sizeof *failures, compare_failures);
}

static uint64_t *row_of(Tally *tally, const Session *session, const SessionHit *hit, GString *key)
{
    /* printf would take longer than all the rest. */
    char digits[sizeof "65535"], *end = digits + sizeof digits, *first = end;
    for (unsigned rest = hit->status; rest > 0; rest /= 10)
        *--first = (char)('0' + rest % 10);
    Span parts[] = {{first, (size_t)(end - first)},
                    span_of(session->requests[hit->request].page),
                    span_of(session->referrers[hit->referrer])};
    return tally_row(tally, tally_join_key(key, parts, G_N_ELEMENTS(parts)));
}

void errors_add(Tally *tally, const Session *session, GString *key)
{
    if (session->errors == 0)
        return;
    g_autofree Failure *failures = g_new(Failure, session->errors);
    list_failures(session, failures);
    uint64_t *row = nullptr;
    for (const Failure *failure = failures; failure < failures + session->errors; failure++) {
        bool first = failure == failures || compare_errors(failure - 1, failure) != 0;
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

static bool forget_referrer(GString *key)
{
    g_string_truncate(key, (size_t)(errors_referrer(key->str) - key->str));
    return true;
}

/* One row for all the rest would count a scanner's session once for each probe. */
static bool forget_error(GString *)
{
    return false;
}

void errors_trim(Tally *tally)
{
    trim_tally(tally, ERRORS_SESSIONS, KEPT_ROWS, forget_referrer);
    trim_tally(tally, ERRORS_SESSIONS, (size_t)2 * KEPT_ROWS, forget_error);
}
