#include "daemon/history/session_scan.h"

#include "daemon/history/sessions.h"
#include "daemon/math/parallel.h"

/* Neighbouring days share blocks, so a worker takes several in a row. */
constexpr int STRETCHES_PER_WORKER = 2;

typedef struct {
    const SessionScan *scan;
    SessionVisitor *visit;
    char *contexts;
    size_t context_size;
    size_t stretches;
} Work;

static bool scan_day(const Work *work, SessionReader *reader, Day day, void *context,
                     GError **error)
{
    const BlockSource *source = &work->scan->blocks;
    g_autoptr(GArray) blocks = source->load(source, session_reader_day_range(reader, day), error);
    return blocks && session_reader_read(reader, day, blocks, work->visit, context, error);
}

static bool scan_stretch(size_t stretch, unsigned worker, void *context, GError **error)
{
    const Work *work = context;
    const SessionScan *scan = work->scan;
    g_autoptr(SessionReader) reader = session_reader_new(scan->options);
    size_t end = (stretch + 1) * scan->days->len / work->stretches;
    for (size_t i = stretch * scan->days->len / work->stretches; i < end; i++) {
        if (scan->stop && *scan->stop)
            break;
        if (!scan_day(work, reader, g_array_index(scan->days, DayTotals, i).day,
                      work->contexts + worker * work->context_size, error))
            return false;
    }
    return true;
}

bool session_scan(const SessionScan *scan, SessionVisitor *visit, void *contexts,
                  size_t context_size, GError **error)
{
    Work work = {scan, visit, contexts, context_size,
                 MIN(scan->days->len, STRETCHES_PER_WORKER * parallel_workers())};
    return parallel_try(work.stretches, scan_stretch, &work, error);
}
