#include "daemon/history/transitions.h"

#include "daemon/history/pages.h"

typedef struct {
    bool fits;
    uint32_t sessions[DIRECTION_COUNT];
    uint32_t counted_through[DIRECTION_COUNT]; /* the sequences up to here are in `sessions` */
} Page;

static void count_once(Page *page, Direction direction, const Sequences *day, uint32_t sequence)
{
    if (page->counted_through[direction] <= sequence)
        page->sessions[direction] += day->sessions[sequence];
    page->counted_through[direction] = sequence + 1;
}

/* Tells whether the sequence has a page that fits. */
static bool count_sequence(Page *pages, const Sequences *day, uint32_t sequence)
{
    uint32_t first = day->offsets[sequence], end = day->offsets[sequence + 1];
    bool seen = false;
    for (uint32_t at = first; at < end; at++) {
        Page *page = &pages[day->steps[at]];
        if (!page->fits)
            continue;
        seen = true;
        if (at == first)
            count_once(page, DIRECTION_ENTRY, day, sequence);
        else
            count_once(&pages[day->steps[at - 1]], DIRECTION_PREVIOUS, day, sequence);
        if (at + 1 == end)
            count_once(page, DIRECTION_EXIT, day, sequence);
        else
            count_once(&pages[day->steps[at + 1]], DIRECTION_NEXT, day, sequence);
    }
    return seen;
}

uint32_t transitions_count(const Sequences *day, const char *glob, Tally *sums)
{
    g_autofree Page *pages = g_new0(Page, day->page_count);
    for (uint32_t i = 0; i < day->page_count; i++)
        pages[i].fits = page_matches(glob, day->pages[i]);
    uint32_t sessions = 0;
    for (uint32_t i = 0; i < day->count; i++)
        sessions += count_sequence(pages, day, i) ? day->sessions[i] : 0;
    for (uint32_t i = 0; i < day->page_count; i++)
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
            if (pages[i].sessions[direction] > 0)
                tally_row(sums, span_of(day->pages[i]))[direction] += pages[i].sessions[direction];
    return sessions;
}
