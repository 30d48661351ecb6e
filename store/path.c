#include "store/path.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

constexpr int TEXT_CHUNK = 4096;

uint64_t page_hash(const char *page)
{
    return page_hash_span(span_of(page));
}

uint64_t page_hash_span(Span page)
{
    return XXH3_64bits(page.data, page.length);
}

PathId path_id_extend(PathId parent, uint64_t page_hash)
{
    uint64_t pair[] = {GUINT64_TO_LE(parent), GUINT64_TO_LE(page_hash)};
    return XXH3_64bits(pair, sizeof pair);
}

char *path_id_format(PathId id, char text[PATH_ID_TEXT_SIZE])
{
    g_snprintf(text, PATH_ID_TEXT_SIZE, "%016" PRIx64, id);
    return text;
}

bool path_id_parse(const char *text, PathId *id)
{
    return strlen(text) == PATH_ID_TEXT_SIZE - 1 &&
           g_ascii_string_to_unsigned(text, 16, 0, G_MAXUINT64, id, nullptr);
}

PathSet *path_set_new(size_t count)
{
    PathSet *set = g_new0(PathSet, 1);
    set->paths = g_new0(Path, count + 1);
    set->count = count;
    set->text = g_string_chunk_new(TEXT_CHUNK);
    return set;
}

void path_set_free(PathSet *set)
{
    if (!set)
        return;
    g_free(set->paths);
    g_string_chunk_free(set->text);
    g_free(set);
}

char *path_set_pages(const PathSet *set, size_t index)
{
    const Path *path = &set->paths[index];
    GString *pages = g_string_new(path->page);
    while (path->parent >= 0) {
        path = &set->paths[path->parent];
        g_string_prepend(g_string_prepend_c(pages, ' '), path->page);
    }
    return g_string_free(pages, false);
}

History *history_new(PathSet *paths, const DayTotals *days, size_t day_count)
{
    History *history = g_new(History, 1);
    *history = (History){.paths = paths,
                         .day_count = day_count,
                         .days = g_new(Day, day_count + 1),
                         .group_sizes = g_new(uint32_t, day_count + 1),
                         .counts = g_new0(uint32_t, paths->count *day_count + 1)};
    for (size_t i = 0; i < day_count; i++) {
        history->days[i] = days[i].day;
        history->group_sizes[i] = (uint32_t)days[i].sessions;
    }
    return history;
}

void history_set_day(History *history, size_t day_index, const uint32_t *counts)
{
    for (size_t path = 0; path < history->paths->count; path++)
        history->counts[path * history->day_count + day_index] = counts[path];
}

void history_free(History *history)
{
    if (!history)
        return;
    path_set_free(history->paths);
    g_free(history->days);
    g_free(history->group_sizes);
    g_free(history->counts);
    g_free(history);
}
