#include "daemon/history/sections.h"

#include "daemon/history/pages.h"

const Section *sections_find(const HistoryOptions *options, const char *name)
{
    for (guint i = 0; i < options->sections->len; i++) {
        const Section *section = options->sections->pdata[i];
        if (g_ascii_strcasecmp(section->name, name) == 0)
            return section;
    }
    return nullptr;
}

static void append_row(Tally *sums, const char *name, GArray *rows)
{
    const uint64_t *cells = tally_row(sums, span_of(name));
    uint32_t row = (uint32_t)((cells - tally_row_at(sums, 0)) / SECTION_WIDTH);
    g_array_append_val(rows, row);
}

/* Appends the rows of the sections that hold `page`. A configured name hides the one it equals. */
static void find_rows(const HistoryOptions *options, const char *page, Tally *sums, GArray *rows)
{
    g_autofree char *own = page_section(page);
    if (!sections_find(options, own))
        append_row(sums, own, rows);
    for (guint i = 0; i < options->sections->len; i++) {
        const Section *section = options->sections->pdata[i];
        if (page_matches(section->pages, page))
            append_row(sums, section->name, rows);
    }
}

void sections_count(const HistoryOptions *options, const Sequences *day, Tally *sums)
{
    /* Page p is in rows[starts[p]] up to rows[starts[p + 1]]. */
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *starts = g_new0(uint32_t, (size_t)day->page_count + 1);
    for (uint32_t page = 0; page < day->page_count; page++) {
        find_rows(options, day->pages[page], sums, rows);
        starts[page + 1] = rows->len;
    }
    g_autofree uint32_t *counted_through = g_new0(uint32_t, sums->keys.count);
    for (uint32_t i = 0; i < day->count; i++) {
        for (uint32_t at = day->offsets[i]; at < day->offsets[i + 1]; at++) {
            for (uint32_t k = starts[day->steps[at]]; k < starts[day->steps[at] + 1]; k++) {
                uint32_t row = g_array_index(rows, uint32_t, k);
                uint64_t *sum = tally_row_at(sums, row);
                sum[SECTION_SESSIONS] += counted_through[row] <= i ? day->sessions[i] : 0;
                sum[SECTION_PAGE_VIEWS] += day->sessions[i];
                counted_through[row] = i + 1;
            }
        }
    }
}

void sections_add_views(const HistoryOptions *options, const char *page, uint64_t views,
                        Tally *sums)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    find_rows(options, page, sums, rows);
    for (guint i = 0; i < rows->len; i++)
        tally_row_at(sums, g_array_index(rows, uint32_t, i))[SECTION_PAGE_VIEWS] += views;
}

void sections_add_repeats(Tally *repeats, const Session *session)
{
    for (size_t i = 1; i < session->page_views && !session->bot; i++) {
        const Request *request = session_viewed(session, i);
        if (request->page_id != session_viewed(session, i - 1)->page_id)
            continue;
        uint64_t *row = tally_recall(repeats, request->page_id);
        ++*(row ? row : tally_remember(repeats, request->page_id, span_of(request->page)));
    }
}
