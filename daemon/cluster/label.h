/* A name for a cluster that a person can read. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Names the sections in which most of the members' sessions end, and counts the others. The i-th
 * member ends at pages[i]. The caller frees the label. */
char *label_from_sections(const char *const *pages, const int64_t *sessions, size_t count);
