/* Sections: the pages that page_section puts together, and those of each [section NAME]. */
#pragma once

#include "daemon/history/options.h"
#include "store/sequences.h"
#include "store/session.h"
#include "store/tally.h"

typedef struct {
    char *name;
    char *pages; /* for page_matches */
} Section;

enum {
    SECTION_SESSIONS,   /* each once */
    SECTION_PAGE_VIEWS, /* of those sessions */
    SECTION_WIDTH,
};

/* The configured section of that name in any letter case, or nullptr. */
const Section *sections_find(const HistoryOptions *options, const char *name);

/* Adds a day to `sums`, which has SECTION_WIDTH and a row for each section by name. A section that
 * no one visited gets no row. Sequences lack immediate repeats, and so do these page views. */
void sections_count(const HistoryOptions *options, const Sequences *day, Tally *sums);

/* Adds views of `page` to each section that holds it. */
void sections_add_views(const HistoryOptions *options, const char *page, uint64_t views,
                        Tally *sums);

/* Adds to a tally of width 1, by page, the page views that the session's sequence leaves out. */
void sections_add_repeats(Tally *repeats, const Session *session);
