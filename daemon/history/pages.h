/* What a request's path is called in the history, and whether it counts as a page. */
#pragma once

#include "daemon/history/options.h"
#include "store/session.h"

typedef struct {
    GRegex *pattern;
    char *replacement;
} PageRewrite;

/* Reads "REGEX REPLACEMENT". */
PageRewrite *page_rewrite_parse(const char *text, GError **error);
void page_rewrite_free(PageRewrite *rewrite);

/* Sets `page` to the name that a request has in the history, and tells what kind it is. */
RequestKind page_of_request(const HistoryOptions *options, const char *method, Span host, Span path,
                            GString *page);

/* The normalised name of a page as a user typed it, with or without a host. A name from the
 * history stays as it is. The caller frees it. */
char *page_from_user(const char *text);

/* The part of a page's name that follows the host. */
const char *page_path(const char *page);

/* Whether `page` fits `glob`, where * is any text. A glob that starts with / fits any host.
 * Spaces, which no page holds, part alternatives. */
bool page_matches(const char *glob, const char *page);

/* The glob of a page's section: its host and first segment, then a slash and a star. A page with no
 * slash after that segment is a section of its own. The caller frees it. */
char *page_section(const char *page);
