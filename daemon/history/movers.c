#include "daemon/history/movers.h"

#include <math.h>
#include <string.h>

/* How often chance may list anything at all. */
constexpr double FALSE_ALARM_RATE = 0.01;

/* With fewer sessions in the two periods, a subject is neither tested nor counted as a test. */
constexpr int LEAST_SESSIONS = 10;

/* The baseline has no unit. Scaled by this, it is a whole that no count comes near. */
constexpr double BASELINE_SCALE = 1e12;

typedef struct {
    const Subjects *subjects;
    const ChangeDays *days;
    double *group_sizes, *ordinary;
    double *counts, *wider_counts; /* room for a subject's days */
    double day_counts[STRETCH_COUNT], sessions[STRETCH_COUNT];
    uint32_t tested;
} Search;

static void search_init(Search *search, const double *baseline)
{
    const ChangeDays *days = search->days;
    search->group_sizes = g_new(double, days->count);
    search->ordinary = g_new(double, days->count);
    search->counts = g_new(double, days->count);
    search->wider_counts = g_new(double, days->count);
    for (size_t day = 0; day < days->count; day++) {
        search->group_sizes[day] = search->subjects->history->group_sizes[day];
        search->ordinary[day] = BASELINE_SCALE * baseline[day];
        search->day_counts[days->stretches[day]]++;
        search->sessions[days->stretches[day]] += search->group_sizes[day];
    }
}

static void search_clear(Search *search)
{
    g_free(search->group_sizes);
    g_free(search->ordinary);
    g_free(search->counts);
    g_free(search->wider_counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Fills the search's counts and adds them to `totals`. Tells whether they are enough to test. */
static bool load_subject(Search *search, uint32_t subject, double totals[STRETCH_COUNT])
{
    subjects_fill(search->subjects, subject, search->counts);
    for (size_t day = 0; day < search->days->count; day++)
        totals[search->days->stretches[day]] += search->counts[day];
    return totals[STRETCH_BEFORE] + totals[STRETCH_AFTER] >= LEAST_SESSIONS;
}

/* The deviations by which the loaded counts moved that way within `wholes`, or 0 when chance would
 * give as much to one of those tested. */
static double evidence_of(const Search *search, const double *wholes, bool rose)
{
    double deviations = change_deviations(search->days, search->counts, wholes) * (rose ? 1 : -1);
    return erfc(deviations / G_SQRT2) * search->tested < FALSE_ALARM_RATE ? deviations : 0;
}

/* A share also moves when the rest of the site does, so it must move against ordinary traffic too.
 * The score is the weaker evidence times the doublings, with a session a day added to each side. */
static bool judge(Search *search, uint32_t subject, Mover *mover)
{
    double totals[STRETCH_COUNT] = {};
    load_subject(search, subject, totals);
    *mover = (Mover){.subject = subject, .repeats = ID_MAP_ABSENT};
    for (Stretch period = STRETCH_BEFORE; period <= STRETCH_AFTER; period++) {
        mover->sessions[period] = totals[period] / search->day_counts[period];
        mover->shares[period] = totals[period] / search->sessions[period];
    }
    mover->rose = mover->shares[STRETCH_AFTER] > mover->shares[STRETCH_BEFORE];
    double evidence = evidence_of(search, search->group_sizes, mover->rose);
    if (evidence > 0)
        evidence = fmin(evidence, evidence_of(search, search->ordinary, mover->rose));
    double ratio = (mover->sessions[STRETCH_AFTER] + 1) / (mover->sessions[STRETCH_BEFORE] + 1);
    mover->score = 1 + evidence * fabs(log2(ratio));
    return evidence > 0;
}

static int by_subject(const void *a, const void *b)
{
    uint32_t left = ((const Mover *)a)->subject, right = ((const Mover *)b)->subject;
    return (left > right) - (left < right);
}

/* A mover repeats a wider one that went the same way, unless it gained on that one as well. */
static void find_repeated(Search *search, GArray *movers, Mover *mover)
{
    g_autoptr(GArray) wider = subjects_find_wider(search->subjects, mover->subject);
    subjects_fill(search->subjects, mover->subject, search->counts);
    for (guint i = 0; i < wider->len; i++) {
        Mover key = {.subject = g_array_index(wider, uint32_t, i)};
        guint at;
        if (!g_array_binary_search(movers, &key, by_subject, &at) ||
            g_array_index(movers, Mover, at).rose != mover->rose)
            continue;
        subjects_fill(search->subjects, key.subject, search->wider_counts);
        if (evidence_of(search, search->wider_counts, mover->rose) == 0) {
            mover->repeats = key.subject;
            mover->score = 1 - 1 / mover->score;
            return;
        }
    }
}

/* A page such as /about is also a section by that name, and one row tells both. */
static bool is_namesake(const Subjects *subjects, const Mover *mover)
{
    return mover->kind == SUBJECT_PAGE && mover->repeats != ID_MAP_ABSENT &&
           g_str_equal(mover->name, g_array_index(subjects->list, Subject, mover->repeats).name);
}

static void merge_namesakes(const Subjects *subjects, GArray *movers)
{
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < movers->len; i++) {
        Mover *page = &g_array_index(movers, Mover, i);
        guint at;
        if (!is_namesake(subjects, page) ||
            !g_array_binary_search(movers, &(Mover){.subject = page->repeats}, by_subject, &at))
            continue;
        Mover *section = &g_array_index(movers, Mover, at);
        if (section->sessions[STRETCH_BEFORE] == page->sessions[STRETCH_BEFORE] &&
            section->sessions[STRETCH_AFTER] == page->sessions[STRETCH_AFTER]) {
            section->kind = SUBJECT_PAGE;
            g_array_append_val(pages, i);
        }
    }
    for (guint i = pages->len; i-- > 0;)
        g_array_remove_index_fast(movers, g_array_index(pages, guint, i));
}

static int by_rank(const void *a, const void *b)
{
    const Mover *left = a, *right = b;
    if (left->score != right->score)
        return left->score < right->score ? 1 : -1;
    return left->kind != right->kind ? (int)left->kind - (int)right->kind
                                     : strcmp(left->name, right->name);
}

static void mover_clear(void *mover)
{
    g_free(((Mover *)mover)->name);
}

GArray *movers_find(const Subjects *subjects, const ChangeDays *days, const double *baseline)
{
    GArray *movers = g_array_new(false, false, sizeof(Mover));
    g_array_set_clear_func(movers, mover_clear);
    g_auto(Search) search = {.subjects = subjects, .days = days};
    search_init(&search, baseline);
    if (search.day_counts[STRETCH_BEFORE] == 0 || search.day_counts[STRETCH_AFTER] == 0)
        return movers;
    g_autofree bool *is_tested = g_new(bool, subjects->list->len);
    for (uint32_t i = 0; i < subjects->list->len; i++) {
        is_tested[i] = load_subject(&search, i, (double[STRETCH_COUNT]){});
        search.tested += is_tested[i];
    }
    for (uint32_t i = 0; i < subjects->list->len; i++) {
        Mover mover;
        if (!is_tested[i] || !judge(&search, i, &mover))
            continue;
        mover.kind = g_array_index(subjects->list, Subject, i).kind;
        mover.name = subjects_spell(subjects, i);
        g_array_append_val(movers, mover);
    }
    for (guint i = 0; i < movers->len; i++)
        find_repeated(&search, movers, &g_array_index(movers, Mover, i));
    merge_namesakes(subjects, movers);
    g_array_sort(movers, by_rank);
    return movers;
}
