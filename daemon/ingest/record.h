/* The fields of one line as they were logged, and the way from them to a Hit. */
#pragma once

#include "daemon/ingest/options.h"
#include "daemon/ingest/reject.h"
#include "daemon/ingest/variable.h"
#include "store/hit.h"

/* Each text is unescaped, holds no NUL, and is followed by SCAN_WIDTH readable bytes. */
typedef struct {
    unsigned present; /* a bit for each Field that is logged; the other texts are not read */
    bool is_utc;      /* whether the format defines a time without offset as UTC */
    bool host_in_url; /* whether it is the server that writes each target as a full URL */
    Span texts[FIELD_COUNT];
} Record;

static inline void record_set(Record *record, Field field, Span text)
{
    record->present |= 1u << field;
    record->texts[field] = text;
}

static inline bool record_has(const Record *record, Field field)
{
    return record->present & 1u << field;
}

/* It belongs to one thread. What it remembers of earlier records changes only its speed. */
typedef struct RecordReader RecordReader;

/* `options` is borrowed. A record's texts may total FIELD_GROWTH times `line_limit`. */
RecordReader *record_reader_new(const ParseOptions *options, size_t line_limit);
void record_reader_free(RecordReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordReader, record_reader_free)

/* Needs a client or a forwarded field, a time, and a request or a target. A missing status is 0,
 * and a missing method GET. The hit lasts until the next call. */
bool record_finish(RecordReader *reader, const Record *record, Hit *hit, RejectReason *reason);

/* The two halves of record_finish, for a caller that wants to know early about the time. */
bool record_read_time(RecordReader *reader, const Record *record, int64_t *time);
bool record_read_rest(RecordReader *reader, const Record *record, Hit *hit, RejectReason *reason);
