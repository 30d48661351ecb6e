#include "daemon/ingest/input.h"

#include <archive.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr unsigned RAW_STEP = 64 << 10;
constexpr unsigned DECODE_STEP = 128 << 10;

/* The window is in parts that malloc keeps for the next file. One that is mapped anew takes half as
 * long to touch as to decode into. */
constexpr unsigned PANE_SIZE = 2 << 20;
constexpr unsigned PANE_COUNT = INPUT_WINDOW / PANE_SIZE;
static_assert(INPUT_WINDOW % PANE_SIZE == 0);

G_DEFINE_QUARK(cleopatra_input_error, input_error)

struct Input {
    int descriptor;
    bool is_pipe;
    bool is_spooled; /* the descriptor is our own temporary file */
    int64_t size;

    pthread_mutex_t lock; /* of all that follows */
    GError *failure;
    struct archive *decoder;
    char *raw;
    _Atomic int64_t raw_offset;
    bool ended;
    char *panes[PANE_COUNT]; /* a ring of the last INPUT_WINDOW decoded bytes */
    _Atomic int64_t decoded; /* the bytes before this may be read without the lock */
};

const char *input_explain(int code)
{
    if (code == EACCES)
        return "Permission denied; run as a user who may read it (for Debian's logs, one in the "
               "group adm)";
    if (code == EISDIR)
        return "it is a directory; name the log files in it";
    return code == ENOENT ? "No such file or directory; check its name" : g_strerror(code);
}

static void fail(Input *input, InputError code, const char *what, const char *cause)
{
    if (!input->failure)
        g_set_error(&input->failure, INPUT_ERROR, (int)code, "%s (%s)", what, cause);
}

static la_ssize_t read_raw([[maybe_unused]] struct archive *decoder, void *context,
                           const void **bytes)
{
    Input *input = context;
    ssize_t length = TEMP_FAILURE_RETRY(
        input->is_pipe ? read(input->descriptor, input->raw, RAW_STEP)
                       : pread(input->descriptor, input->raw, RAW_STEP, input->raw_offset));
    if (length < 0)
        fail(input, INPUT_ERROR_UNREADABLE, "cannot be read", input_explain(errno));
    else
        input->raw_offset += length;
    *bytes = input->raw;
    return length;
}

static void fail_to_decode(Input *input)
{
    const char *cause = archive_error_string(input->decoder);
    fail(input, INPUT_ERROR_DAMAGED, "is cut off or damaged", cause ? cause : "bad data");
    input->ended = true;
}

static void start_decoder(Input *input)
{
    archive_read_free(input->decoder);
    input->decoder = archive_read_new();
    input->raw_offset = 0;
    input->decoded = 0;
    archive_read_support_filter_gzip(input->decoder);
    archive_read_support_filter_bzip2(input->decoder);
    archive_read_support_filter_xz(input->decoder);
    archive_read_support_filter_zstd(input->decoder);
    archive_read_support_format_raw(input->decoder);
    archive_read_support_format_empty(input->decoder);

    struct archive_entry *entry;
    int status = archive_read_open(input->decoder, input, nullptr, read_raw, nullptr);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(input->decoder, &entry);
    input->ended = status == ARCHIVE_EOF;
    if (status < ARCHIVE_OK)
        fail_to_decode(input);
}

Input *input_open(int descriptor, GError **error)
{
    g_autoptr(Input) input = g_new0(Input, 1);
    pthread_mutex_init(&input->lock, nullptr);
    struct stat status;
    input->descriptor = descriptor;
    input->is_pipe = fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode);
    input->raw = g_malloc(RAW_STEP);
    start_decoder(input);
    if (!input_check(input, error))
        return nullptr;

    bool plain = !input->is_pipe && archive_filter_code(input->decoder, 0) == ARCHIVE_FILTER_NONE;
    input->size = plain ? status.st_size : -1;
    for (size_t i = 0; !plain && i < PANE_COUNT; i++)
        input->panes[i] = g_malloc(PANE_SIZE);
    return g_steal_pointer(&input);
}

void input_free(Input *input)
{
    if (!input)
        return;
    if (input->is_spooled)
        close(input->descriptor);
    archive_read_free(input->decoder);
    pthread_mutex_destroy(&input->lock);
    g_clear_error(&input->failure);
    g_free(input->raw);
    for (size_t i = 0; i < PANE_COUNT; i++)
        g_free(input->panes[i]);
    g_free(input);
}

int64_t input_size(const Input *input)
{
    return input->size;
}

int64_t input_consumed(const Input *input, int64_t offset)
{
    int64_t decoded = input->decoded;
    if (input->size >= 0 || offset == 0)
        return offset;
    return (int64_t)((double)input->raw_offset * (double)offset / (double)MAX(decoded, offset));
}

/* Where `offset` lies in the window. *length is cut to the end of its pane. */
static char *find_in_window(const Input *input, int64_t offset, size_t *length)
{
    size_t start = (size_t)(offset % PANE_SIZE);
    *length = MIN(*length, PANE_SIZE - start);
    return input->panes[offset / PANE_SIZE % PANE_COUNT] + start;
}

static void decode_step(Input *input)
{
    size_t room = DECODE_STEP;
    char *place = find_in_window(input, input->decoded, &room);
    la_ssize_t length = archive_read_data(input->decoder, place, room);
    if (length < 0)
        fail_to_decode(input);
    else if (length == 0)
        input->ended = true;
    else
        input->decoded += length;
}

void input_read_ahead(Input *input, int64_t end)
{
    if (input->size >= 0 || input->decoded >= end)
        return;
    pthread_mutex_lock(&input->lock);
    while (input->decoded < end && !input->ended)
        decode_step(input);
    pthread_mutex_unlock(&input->lock);
}

static size_t read_window(Input *input, int64_t offset, char *buffer, size_t wanted)
{
    input_read_ahead(input, offset + (int64_t)wanted);
    int64_t available = input->decoded - offset;
    size_t length = (size_t)CLAMP(available, 0, (int64_t)wanted);
    for (size_t done = 0, step; done < length; done += step) {
        step = length - done;
        const char *place = find_in_window(input, offset + (int64_t)done, &step);
        memcpy(buffer + done, place, step);
    }
    return length;
}

static size_t read_file(Input *input, int64_t offset, char *buffer, size_t wanted)
{
    size_t length = (size_t)CLAMP(input->size - offset, 0, (int64_t)wanted);
    size_t done = 0;
    ssize_t step = 1;
    while (done < length && step > 0) {
        step = TEMP_FAILURE_RETRY(
            pread(input->descriptor, buffer + done, length - done, offset + (int64_t)done));
        done += (size_t)MAX(step, 0);
    }
    if (step > 0)
        return done;

    const char *cause = g_strerror(errno);
    pthread_mutex_lock(&input->lock);
    if (step < 0)
        fail(input, INPUT_ERROR_UNREADABLE, "cannot be read", cause);
    else
        fail(input, INPUT_ERROR_CHANGED, "changed while it was read", "it was truncated");
    pthread_mutex_unlock(&input->lock);
    return done;
}

size_t input_read(Input *input, int64_t offset, char *buffer, size_t length)
{
    return input->size >= 0 ? read_file(input, offset, buffer, length)
                            : read_window(input, offset, buffer, length);
}

bool input_check(Input *input, GError **error)
{
    pthread_mutex_lock(&input->lock);
    bool healthy = !input->failure;
    if (!healthy)
        g_propagate_error(error, g_error_copy(input->failure));
    pthread_mutex_unlock(&input->lock);
    return healthy;
}

static bool copy_content(Input *input, int descriptor)
{
    g_autofree char *piece = g_malloc(DECODE_STEP);
    int64_t offset = 0;
    size_t length;
    while ((length = read_window(input, offset, piece, DECODE_STEP)) > 0) {
        ssize_t written = write(descriptor, piece, length);
        if (written < 0)
            return false;
        offset += written;
    }
    return true;
}

bool input_make_seekable(Input *input, GError **error)
{
    if (!input->is_pipe || input->is_spooled)
        return true;
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "cleopatra-XXXXXX", nullptr);
    int descriptor = g_mkstemp(path);
    if (descriptor < 0 || unlink(path) != 0 || !copy_content(input, descriptor)) {
        g_set_error(error, INPUT_ERROR, INPUT_ERROR_UNREADABLE,
                    "begins like a log that was read before, and cannot be held in %s to be "
                    "compared (%s); set TMPDIR to a directory with room",
                    g_get_tmp_dir(), g_strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    input->descriptor = descriptor;
    input->is_spooled = true;
    input->size = input->decoded;
    return true;
}

void input_seek(Input *input, int64_t offset)
{
    if (input->size < 0 && input->decoded - offset > INPUT_WINDOW)
        start_decoder(input);
}
