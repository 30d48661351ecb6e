/* A sequence is read page by page. Each page extends the paths matched so far, and there are two
 * ways to find out which: look up each matched path's child, or go through the paths that end in
 * that page. Taking the shorter list each time keeps both wide trees and long sessions cheap. */
#include "daemon/history/support.h"

#include <string.h>

#include "daemon/history/pages.h"
#include "store/id_map.h"

typedef struct {
    uint32_t root;       /* the one-page path, or ID_MAP_ABSENT */
    uint32_t first, end; /* in `endings`: the longer paths that end in this page */
    uint64_t last_seen;  /* the sequence that `tried` is about */
    uint32_t tried;      /* how many matched paths this page has been tried on */
} Page;

typedef struct {
    uint32_t path, parent;
} Ending;

struct SupportCounter {
    const PathSet *set;
    IdMap path_numbers;
    IdMap page_numbers;
    Page *pages;
    Ending *endings;

    uint64_t sequence;    /* counts the sequences read, from 1 */
    uint64_t *matched_in; /* per path: the last sequence that supported it */
    uint32_t *matched;
    uint32_t matched_count;
};

static void index_pages(SupportCounter *counter)
{
    const PathSet *set = counter->set;
    g_autofree uint32_t *page_of = g_new(uint32_t, set->count);
    for (size_t i = 0; i < set->count; i++)
        page_of[i] = id_map_intern(&counter->page_numbers, page_hash(set->paths[i].page));
    Page *pages = counter->pages = g_new0(Page, counter->page_numbers.count + 1);
    for (size_t i = 0; i < set->count; i++)
        pages[page_of[i]].end += set->paths[i].parent >= 0;
    for (uint32_t i = 0, start = 0; i < counter->page_numbers.count; i++) {
        uint32_t count = pages[i].end;
        pages[i] = (Page){.root = ID_MAP_ABSENT, .first = start, .end = start};
        start += count;
    }
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->paths[i].parent < 0)
            pages[page_of[i]].root = i;
        else
            counter->endings[pages[page_of[i]].end++] = (Ending){i, (uint32_t)set->paths[i].parent};
    }
}

SupportCounter *support_counter_new(const PathSet *paths)
{
    SupportCounter *counter = g_new(SupportCounter, 1);
    *counter = (SupportCounter){.set = paths,
                                .endings = g_new(Ending, paths->count),
                                .matched_in = g_new0(uint64_t, paths->count),
                                .matched = g_new(uint32_t, paths->count + 1)};
    id_map_init(&counter->path_numbers);
    id_map_init(&counter->page_numbers);
    for (size_t i = 0; i < paths->count; i++)
        id_map_intern(&counter->path_numbers, paths->paths[i].id);
    index_pages(counter);
    return counter;
}

void support_counter_free(SupportCounter *counter)
{
    if (!counter)
        return;
    id_map_destroy(&counter->path_numbers);
    id_map_destroy(&counter->page_numbers);
    g_free(counter->pages);
    g_free(counter->endings);
    g_free(counter->matched_in);
    g_free(counter->matched);
    g_free(counter);
}

static void match(SupportCounter *counter, uint32_t path)
{
    if (path == ID_MAP_ABSENT || counter->matched_in[path] == counter->sequence)
        return;
    counter->matched_in[path] = counter->sequence;
    counter->matched[counter->matched_count++] = path;
}

/* It takes no branch on which of them match, as none could be foreseen. */
static void match_endings(SupportCounter *counter, const Page *page)
{
    uint64_t sequence = counter->sequence, *matched_in = counter->matched_in;
    uint32_t count = counter->matched_count;
    for (const Ending *ending = counter->endings + page->first, *end = counter->endings + page->end;
         ending < end; ending++) {
        uint64_t own = matched_in[ending->path], parents = matched_in[ending->parent];
        counter->matched[count] = ending->path;
        count += (unsigned)(parents == sequence) & (own != sequence);
        matched_in[ending->path] = own ^ ((own ^ sequence) & -(uint64_t)(parents == sequence));
    }
    counter->matched_count = count;
}

/* No path holds a page twice, so what this step matches cannot extend by it again. */
static void step(SupportCounter *counter, uint32_t page_number)
{
    const Path *paths = counter->set->paths;
    Page *page = &counter->pages[page_number];
    uint32_t tried = page->last_seen == counter->sequence ? page->tried : 0;
    uint32_t matched = counter->matched_count;
    /* A look-up costs about as much as checking four paths. */
    if ((page->end - page->first) / 4 <= matched - tried) {
        match_endings(counter, page);
    } else {
        uint64_t hash = counter->page_numbers.ids[page_number];
        for (uint32_t i = tried; i < matched; i++)
            match(counter, id_map_find(&counter->path_numbers,
                                       path_id_extend(paths[counter->matched[i]].id, hash)));
    }
    match(counter, page->root);
    page->last_seen = counter->sequence;
    page->tried = counter->matched_count;
}

void support_counter_match(SupportCounter *counter, const Sequences *day, SupportVisitor *visit,
                           void *context)
{
    g_autofree uint32_t *numbers = g_new(uint32_t, day->page_count);
    for (uint32_t i = 0; i < day->page_count; i++)
        numbers[i] = id_map_find(&counter->page_numbers, day->page_ids[i]);
    for (uint32_t i = 0; i < day->count; i++) {
        counter->sequence++;
        counter->matched_count = 0;
        for (uint32_t at = day->offsets[i]; at < day->offsets[i + 1]; at++)
            if (numbers[day->steps[at]] != ID_MAP_ABSENT)
                step(counter, numbers[day->steps[at]]);
        visit(day->sessions[i], counter->matched, counter->matched_count, context);
    }
}

const uint32_t *support_counter_match_session(SupportCounter *counter, const Session *session,
                                              size_t *path_count)
{
    counter->sequence++;
    counter->matched_count = 0;
    for (size_t i = 0; i < session->hit_count; i++) {
        const SessionHit *hit = &session->hits[i];
        uint32_t page =
            id_map_find(&counter->page_numbers, session->requests[hit->request].page_id);
        if (hit->page_view && page != ID_MAP_ABSENT)
            step(counter, page);
    }
    *path_count = counter->matched_count;
    return counter->matched;
}

static void add_to_counts(uint32_t sessions, const uint32_t *paths, size_t path_count, void *counts)
{
    for (size_t i = 0; i < path_count; i++)
        ((uint32_t *)counts)[paths[i]] += sessions;
}

void support_counter_count(SupportCounter *counter, const Sequences *day, uint32_t *counts)
{
    for (size_t i = 0; i < counter->set->count; i++)
        counts[i] = 0;
    support_counter_match(counter, day, add_to_counts, counts);
}

void support_add_steps(const Sequences *day, const char *const *pages, size_t page_count,
                       uint64_t *sessions)
{
    g_autofree bool *fits = g_new(bool, page_count * day->page_count);
    for (size_t wanted = 0; wanted < page_count; wanted++)
        for (uint32_t i = 0; i < day->page_count; i++)
            fits[wanted * day->page_count + i] = page_matches(pages[wanted], day->pages[i]);
    for (uint32_t i = 0; i < day->count; i++) {
        size_t found = 0;
        for (uint32_t at = day->offsets[i]; at < day->offsets[i + 1] && found < page_count; at++)
            found += fits[found * day->page_count + day->steps[at]];
        for (size_t reached = 0; reached < found; reached++)
            sessions[reached] += day->sessions[i];
    }
}

uint32_t support_of(const Sequences *day, const char *const *pages, size_t page_count)
{
    g_autofree uint64_t *sessions = g_new0(uint64_t, page_count);
    support_add_steps(day, pages, page_count, sessions);
    return (uint32_t)sessions[page_count - 1];
}
