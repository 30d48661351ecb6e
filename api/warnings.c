#include "api/warnings.h"

#include <inttypes.h>

#include "daemon/history/crowd.h"
#include "daemon/history/summaries.h"
#include "store/tallies.h"

/* Scanners leave a few bad lines in any log. More than this share points to another format. */
constexpr double NOTABLE_REJECT_SHARE = 0.01;

constexpr int RECENT_DAYS = 7;

G_GNUC_PRINTF(2, 3) static void add_warning(json_t *warnings, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = row_printable(sentence);
    json_array_append_new(warnings, json_string(printable));
}

static void warn_of_source(json_t *warnings, const SourceStatus *source, int64_t now)
{
    int64_t recently = now - (int64_t)RECENT_DAYS * SECONDS_PER_DAY;
    if (source->problem)
        add_warning(warnings, "%s", source->problem);
    if (source->read_at > recently && source->recent_lines > 0 &&
        (double)source->recent_rejected > NOTABLE_REJECT_SHARE * (double)source->recent_lines)
        add_warning(warnings,
                    "%" PRId64 " of the last %" PRId64 " lines of %s were rejected; `cleopatra "
                    "check` shows why they did not parse, and log.format takes the server's own "
                    "format",
                    source->recent_rejected, source->recent_lines, source->name);
    if (source->earlier_format && source->format_changed_at > recently)
        add_warning(warnings,
                    "the format of %s changed from %s to %s; both are read, and `cleopatra check` "
                    "shows whether a field was lost",
                    source->name, source->earlier_format, source->format);
}

static void add_networks([[maybe_unused]] Day day, Span key, const uint64_t *row, void *sums)
{
    uint64_t *sum = tally_row(sums, key);
    for (size_t i = 0; i < CROWD_WIDTH; i++)
        sum[i] += row[i];
}

/* It looks back no further than it must, so that the warning ends soon after its cause. */
static bool warn_of_crowd(json_t *warnings, const Call *call, const GArray *days, GError **error)
{
    g_autoptr(Tally) sums = tally_new(CROWD_WIDTH);
    size_t taken = 0;
    for (size_t i = days->len; i-- > 0 && taken < RECENT_DAYS && !crowd_can_be_judged(sums);) {
        Day day = g_array_index(days, DayTotals, i).day;
        if (day > call->today)
            continue;
        taken++;
        if (!store_read_tallies(call->store, summary_name(SUMMARY_NETWORKS), CROWD_WIDTH, day, day,
                                add_networks, sums, error))
            return false;
    }
    g_autofree char *sentence = crowd_warning(sums);
    if (sentence)
        add_warning(warnings, "%s", sentence);
    return true;
}

static void warn_of_future(json_t *warnings, const GArray *days, Day today)
{
    int64_t hits = 0;
    for (size_t i = 0; i < days->len; i++) {
        const DayTotals *totals = &g_array_index(days, DayTotals, i);
        hits += totals->day > today ? totals->hits : 0;
    }
    if (hits)
        add_warning(warnings,
                    "hits dated after today are in no history yet (%" PRId64
                    " of them); check the web server's clock",
                    hits);
}

json_t *warnings_gather(const Call *call, const ReadingStatus *reading, const HistoryState *history,
                        const GArray *days, GError **error)
{
    g_autoptr(json_t) warnings = json_array();
    for (size_t i = 0; call->live.warnings && i < call->live.warnings->len; i++)
        add_warning(warnings, "%s", (const char *)call->live.warnings->pdata[i]);
    for (size_t i = 0; i < reading->sources->len; i++)
        warn_of_source(warnings, &g_array_index(reading->sources, SourceStatus, i),
                       call->context->now);
    warn_of_future(warnings, days, call->today);
    if (history->paths_left_out)
        add_warning(warnings, "history.max_paths leaves out %" PRId64 " of the paths that qualify",
                    history->paths_left_out);
    return warn_of_crowd(warnings, call, days, error) ? g_steal_pointer(&warnings) : nullptr;
}
