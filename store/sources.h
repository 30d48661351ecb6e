/* Where lines came from, and what became of them. */
#pragma once

#include "store/store.h"

/* The outcomes of a line that became a hit, and of one that tells of no request. Any other outcome
 * is the reason for a reject. */
#define OUTCOME_PARSED "parsed"

/* The reason for a line of a day whose hits have been pruned. */
#define OUTCOME_EXPIRED "expired"
#define OUTCOME_SKIPPED "skipped"

/* All text is valid UTF-8. */
typedef struct {
    char *name;
    bool followed;        /* by the daemon that ran last */
    char *format;         /* nullptr before the first hit */
    int64_t newest_hit;   /* this and the next are seconds since 1970; 0 before the first hit */
    int64_t read_at;      /* when lines were last stored */
    int64_t unread_bytes; /* the lag: how much of the file was still to be read then */
    int64_t parsed;
    int64_t rejected;
    int64_t skipped;
    int64_t recent_lines; /* about the last thousand, or the last commit if that is more */
    int64_t recent_rejected;
    char *earlier_format; /* nullptr unless the format has changed */
    int64_t format_changed_at;
    char *problem; /* one sentence, or nullptr */
} SourceStatus;

typedef struct {
    char *reason;
    int64_t lines;
    char *example; /* masked; may be nullptr */
} RejectCount;

typedef struct {
    int64_t read; /* parsed + rejected + skipped */
    int64_t parsed;
    int64_t rejected;
    int64_t skipped;
    GArray *rejects; /* RejectCount, most lines first */
    int64_t source_count;
    GArray *sources; /* SourceStatus: with a problem, then followed, then by newest hit */
} ReadingStatus;

/* The totals are over all sources; at most `source_limit` are listed. */
ReadingStatus *store_reading_status(Store *store, size_t source_limit, GError **error);
void reading_status_free(ReadingStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadingStatus, reading_status_free)

/* The rest is for the writer, within store_write. */

/* Adds the source if it is new. */
bool store_find_source(Store *store, const char *name, int64_t *source, GError **error);

typedef struct {
    const char *format;       /* nullptr keeps the last */
    const char *other_format; /* another that the same lines had; or nullptr */
    int64_t newest_hit;
    int64_t read_at;
    int64_t unread_bytes;
} SourceProgress;

/* Call it after the lines are counted. */
bool store_note_progress(Store *store, int64_t source, const SourceProgress *progress,
                         GError **error);

/* Adds `lines`, which may be negative, to the count of the stream's source. */
bool store_count_lines(Store *store, int64_t stream, const char *outcome, int64_t lines,
                       const char *example, GError **error);

/* Marks a source as followed, with its current problem or nullptr. */
bool store_follow_source(Store *store, const char *name, const char *problem, GError **error);

/* Takes that mark from one source, or with nullptr from all. One that gave no line is dropped. */
bool store_unfollow_source(Store *store, const char *name, GError **error);
