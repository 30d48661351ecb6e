#include "daemon/history/subjects.h"

#include "daemon/history/pages.h"
#include "daemon/history/sections.h"

constexpr uint32_t NO_ENTRY = UINT32_MAX;

/* Most pages are seen on few days, so each keeps a chain of just those. */
typedef struct {
    uint32_t older;
    uint32_t day;
    uint32_t sessions;
} Entry;

/* A section's id is the bare hash of its name, so it differs from that of a page so named. */
static uint64_t page_id(uint64_t hash)
{
    return path_id_extend(PATH_ROOT, hash);
}

Subjects *subjects_new(const HistoryOptions *options, const History *history)
{
    Subjects *subjects = g_new(Subjects, 1);
    *subjects = (Subjects){.options = options,
                           .history = history,
                           .list = g_array_new(false, false, sizeof(Subject)),
                           .entries = g_array_new(false, false, sizeof(Entry)),
                           .names = g_string_chunk_new(4096)};
    id_map_init(&subjects->numbers);
    for (uint32_t i = 0; i < history->paths->count; i++) {
        const Path *path = &history->paths->paths[i];
        Subject subject = {SUBJECT_PATH, path->page, i, NO_ENTRY};
        if (path->parent >= 0 && id_map_intern(&subjects->numbers, path->id) == subjects->list->len)
            g_array_append_val(subjects->list, subject);
    }
    return subjects;
}

void subjects_free(Subjects *subjects)
{
    if (!subjects)
        return;
    g_array_unref(subjects->list);
    g_array_unref(subjects->entries);
    g_string_chunk_free(subjects->names);
    id_map_destroy(&subjects->numbers);
    g_free(subjects);
}

static void add_entry(Subjects *subjects, SubjectKind kind, uint64_t id, const char *name,
                      Entry entry)
{
    uint32_t number = id_map_intern(&subjects->numbers, id);
    if (number == subjects->list->len) {
        char *copy = g_string_chunk_insert(subjects->names, name);
        Subject subject = {.kind = kind, .name = copy, .newest = NO_ENTRY};
        g_array_append_val(subjects->list, subject);
    }
    Subject *subject = &g_array_index(subjects->list, Subject, number);
    entry.older = subject->newest;
    subject->newest = subjects->entries->len;
    g_array_append_val(subjects->entries, entry);
}

static void add_sections(Subjects *subjects, uint32_t day, const Sequences *sequences)
{
    g_autoptr(Tally) sums = tally_new(SECTION_WIDTH);
    sections_count(subjects->options, sequences, sums);
    for (uint32_t i = 0; i < sums->keys.count; i++) {
        const char *name = sums->keys.entries[i].data;
        Entry entry = {.day = day, .sessions = (uint32_t)tally_row_at(sums, i)[SECTION_SESSIONS]};
        add_entry(subjects, SUBJECT_SECTION, page_hash(name), name, entry);
    }
}

static void add_pages(Subjects *subjects, uint32_t day, const Sequences *sequences)
{
    g_autofree uint32_t *sessions = g_new0(uint32_t, sequences->page_count);
    g_autofree uint32_t *counted_through = g_new0(uint32_t, sequences->page_count);
    for (uint32_t i = 0; i < sequences->count; i++) {
        for (uint32_t at = sequences->offsets[i]; at < sequences->offsets[i + 1]; at++) {
            uint32_t page = sequences->steps[at];
            sessions[page] += counted_through[page] <= i ? sequences->sessions[i] : 0;
            counted_through[page] = i + 1;
        }
    }
    for (uint32_t page = 0; page < sequences->page_count; page++)
        add_entry(subjects, SUBJECT_PAGE, page_id(sequences->page_ids[page]),
                  sequences->pages[page], (Entry){.day = day, .sessions = sessions[page]});
}

void subjects_add_day(Subjects *subjects, size_t day, const Sequences *sequences)
{
    add_sections(subjects, (uint32_t)day, sequences);
    add_pages(subjects, (uint32_t)day, sequences);
}

void subjects_fill(const Subjects *subjects, uint32_t number, double *counts)
{
    const Subject *subject = &g_array_index(subjects->list, Subject, number);
    const History *history = subjects->history;
    for (size_t day = 0; day < history->day_count; day++)
        counts[day] = subject->kind == SUBJECT_PATH
                          ? history->counts[subject->path * history->day_count + day]
                          : 0;
    for (uint32_t at = subject->newest; at != NO_ENTRY;) {
        const Entry *entry = &g_array_index(subjects->entries, Entry, at);
        counts[entry->day] = entry->sessions;
        at = entry->older;
    }
}

static void append_known(const Subjects *subjects, uint64_t id, GArray *numbers)
{
    uint32_t number = id_map_find(&subjects->numbers, id);
    if (number != ID_MAP_ABSENT)
        g_array_append_val(numbers, number);
}

static void append_sections(const Subjects *subjects, const char *page, GArray *numbers)
{
    g_autoptr(Tally) holders = tally_new(SECTION_WIDTH);
    sections_add_views(subjects->options, page, 0, holders);
    for (uint32_t i = 0; i < holders->keys.count; i++)
        append_known(subjects, page_hash(holders->keys.entries[i].data), numbers);
}

GArray *subjects_find_wider(const Subjects *subjects, uint32_t number)
{
    GArray *wider = g_array_new(false, false, sizeof(uint32_t));
    const Subject *subject = &g_array_index(subjects->list, Subject, number);
    if (subject->kind == SUBJECT_PAGE)
        append_sections(subjects, subject->name, wider);
    if (subject->kind != SUBJECT_PATH)
        return wider;
    const Path *paths = subjects->history->paths->paths;
    for (int32_t at = (int32_t)subject->path; at >= 0; at = paths[at].parent)
        append_sections(subjects, paths[at].page, wider);
    for (int32_t at = (int32_t)subject->path; at >= 0; at = paths[at].parent)
        append_known(subjects, page_id(page_hash(paths[at].page)), wider);
    for (int32_t at = paths[subject->path].parent; paths[at].parent >= 0; at = paths[at].parent)
        append_known(subjects, paths[at].id, wider);
    return wider;
}

char *subjects_spell(const Subjects *subjects, uint32_t number)
{
    const Subject *subject = &g_array_index(subjects->list, Subject, number);
    return subject->kind == SUBJECT_PATH ? path_set_pages(subjects->history->paths, subject->path)
                                         : g_strdup(subject->name);
}
