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
    GPtrArray *readers; /* one for each worker, which learns each name once */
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
    SessionReader *reader = work->readers->pdata[worker];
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
    g_autoptr(GPtrArray) readers =
        g_ptr_array_new_with_free_func((GDestroyNotify)session_reader_free);
    while (readers->len < parallel_workers())
        g_ptr_array_add(readers, session_reader_new(scan->options));
    size_t stretches = MIN(scan->days->len, STRETCHES_PER_WORKER * readers->len);
    Work work = {scan, visit, contexts, context_size, stretches, readers};
    return parallel_try(work.stretches, scan_stretch, &work, error);
}
