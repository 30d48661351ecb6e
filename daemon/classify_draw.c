#include "daemon/classify_draw.h"

#include "daemon/history/sessions.h"
#include "daemon/math/parallel.h"
#include "store/blocks.h"

/* Neighbouring days share blocks, so a worker takes several in a row. */
#define STRETCHES_PER_WORKER 2

typedef struct {
    Store *store;
    const HistoryOptions *options;
    const HistoryState *state;
    const atomic_bool *stop;
    Sample *const *samples;
    GArray *days; /* DayTotals */
    size_t stretch_count;
    GError **errors; /* per stretch */
} Draw;

typedef struct {
    const Draw *draw;
    uint64_t visitor; /* these three are of the last session */
    int64_t start;
    uint32_t repeat;
} Stretch;

static void offer_session(const Session *session, void *context)
{
    Stretch *stretch = context;
    int64_t start = session->day_start + session->hits[0].second;
    bool again = session->visitor == stretch->visitor && start == stretch->start;
    *stretch = (Stretch){stretch->draw, session->visitor, start, again ? stretch->repeat + 1 : 0};
    int32_t clock_time = calendar_clock_time(stretch->draw->options->calendar, start);
    for (size_t target = 0; target < TARGET_COUNT; target++)
        sample_offer(stretch->draw->samples[target], session, clock_time, stretch->repeat);
}

static bool draw_day(const Draw *draw, SessionReader *reader, Day day, GError **error)
{
    g_autoptr(GArray) blocks = store_load_blocks(draw->store, session_reader_day_range(reader, day),
                                                 draw->state->rolled_through, error);
    return blocks &&
           session_reader_read(reader, day, blocks, offer_session, &(Stretch){.draw = draw}, error);
}

static void draw_stretch(size_t index, unsigned worker G_GNUC_UNUSED, void *context)
{
    const Draw *draw = context;
    g_autoptr(SessionReader) reader = session_reader_new(draw->options);
    size_t end = (index + 1) * draw->days->len / draw->stretch_count;
    for (size_t i = index * draw->days->len / draw->stretch_count; i < end; i++) {
        if (draw->stop && *draw->stop)
            return;
        if (!draw_day(draw, reader, g_array_index(draw->days, DayTotals, i).day,
                      &draw->errors[index]))
            return;
    }
}

bool classify_draw(Store *reader, const HistoryOptions *options, const HistoryState *state,
                   const atomic_bool *stop, Sample *const samples[TARGET_COUNT], GError **error)
{
    g_autoptr(GArray) days = store_load_days(reader, state->first_day, state->last_day, error);
    if (!days)
        return false;
    size_t stretch_count = MIN(days->len, STRETCHES_PER_WORKER * parallel_workers());
    g_autofree GError **errors = g_new0(GError *, stretch_count);
    Draw draw = {reader, options, state, stop, samples, days, stretch_count, errors};
    parallel_for(stretch_count, draw_stretch, &draw);

    bool complete = true;
    for (size_t i = 0; i < stretch_count; i++) {
        if (errors[i])
            g_propagate_error(complete ? error : NULL, errors[i]);
        complete = complete && !errors[i];
    }
    return complete;
}
