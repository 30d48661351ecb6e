#include "daemon/print/log.h"

#include <glib.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

constexpr int WARNINGS_PER_MINUTE = 60;

static bool to_journal;

static struct {
    pthread_mutex_t lock;
    bool is_limited;
    int64_t minute_ends_at;
    int64_t count;
} warnings = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The variable is inherited also where standard error has been sent elsewhere. */
static bool is_journal(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    g_autofree char *stream =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return g_strcmp0(stream, g_getenv("JOURNAL_STREAM")) == 0;
}

/* A message may quote a file name or a log, so no control character gets through. */
static void print_line(const char *priority, const char *label, const char *message)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    g_autoptr(GString) line = g_string_new(to_journal ? priority : "cleopatra: ");
    g_string_append(line, label);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(character) ? '?' : character);
    }
    fprintf(stderr, "%s\n", line->str);
}

static void print_warning(const char *message)
{
    pthread_mutex_lock(&warnings.lock);
    int64_t now = g_get_monotonic_time();
    if (!warnings.is_limited || now >= warnings.minute_ends_at) {
        warnings.minute_ends_at = now + G_TIME_SPAN_MINUTE;
        warnings.count = 0;
    }
    int64_t count = ++warnings.count;
    pthread_mutex_unlock(&warnings.lock);

    if (count <= WARNINGS_PER_MINUTE)
        print_line(SD_WARNING, "warning: ", message);
    else if (count == WARNINGS_PER_MINUTE + 1)
        print_line(SD_WARNING, "warning: ",
                   "more warnings are left out for up to a minute; /v1/status has those that last");
}

static void on_message([[maybe_unused]] const char *domain, GLogLevelFlags level,
                       const char *message, [[maybe_unused]] void *context)
{
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL))
        print_line(SD_CRIT, "internal error: ", message);
    else if (level & G_LOG_LEVEL_WARNING)
        print_warning(message);
    else if (level & G_LOG_LEVEL_MESSAGE)
        print_line(SD_INFO, "", message);
}

void log_open()
{
    to_journal = is_journal(STDERR_FILENO);
    g_log_set_default_handler(on_message, nullptr);
}

void log_limit_warnings()
{
    pthread_mutex_lock(&warnings.lock);
    warnings.is_limited = true;
    pthread_mutex_unlock(&warnings.lock);
}

void log_failure(const char *message)
{
    print_line(SD_ERR, "", message);
}
