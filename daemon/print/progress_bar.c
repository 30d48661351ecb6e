#include "daemon/print/progress_bar.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr int BAR_WIDTH = 16;
constexpr int DEFAULT_COLUMNS = 80;
constexpr int REDRAW_MICROSECONDS = 100000;
#define ERASE_REST "\033[K"

ProgressBar progress_bar_start(int64_t total)
{
    return (ProgressBar){
        .is_shown = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .started = g_get_monotonic_time(),
        .total = total,
    };
}

/* A line that wraps cannot be drawn over. */
static int usable_columns()
{
    struct winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS) - 1;
}

void progress_bar_say(ProgressBar *bar, const char *text)
{
    if (!bar->is_shown)
        return;
    fprintf(stderr, "\r%.*s" ERASE_REST, usable_columns(), text);
    bar->drawn_at = g_get_monotonic_time();
}

void progress_bar_clear(ProgressBar *bar)
{
    if (bar->drawn_at != 0)
        progress_bar_say(bar, "");
    bar->drawn_at = 0;
}

static void append_share(GString *line, double share, double seconds_left)
{
    g_string_append_c(line, '[');
    for (int cell = 1; cell <= BAR_WIDTH; cell++)
        g_string_append_c(line, cell <= share * BAR_WIDTH ? '#' : '-');
    int64_t seconds = (int64_t)(seconds_left + 0.5);
    g_string_append_printf(line, "] %3d%%  %" PRId64 ":%02" PRId64 " left  ", (int)(100 * share),
                           seconds / 60, seconds % 60);
}

void progress_bar_advance(ProgressBar *bar, int64_t bytes, int64_t lines)
{
    bar->done += bytes;
    int64_t now = g_get_monotonic_time();
    if (!bar->is_shown || bar->done == 0 || now - bar->drawn_at < REDRAW_MICROSECONDS)
        return;
    double done = (double)bar->done;
    double rate = done * G_USEC_PER_SEC / (double)MAX(now - bar->started, 1);
    g_autoptr(GString) line = g_string_new(nullptr);
    if (bar->total >= 0) {
        double total = (double)MAX(bar->total, bar->done);
        append_share(line, done / total, (total - done) / rate);
    }
    g_string_append_printf(line, "%.1f MB  %.1f MB/s  %" PRId64 " lines", done / 1e6, rate / 1e6,
                           lines);
    progress_bar_say(bar, line->str);
}

void progress_bar_skip(ProgressBar *bar, int64_t bytes)
{
    if (bar->total >= 0)
        bar->total = MAX(bar->total - bytes, 0);
}
