#include "daemon/commands/export_output.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#include "daemon/math/parallel.h"

/* What one core formats at a time. */
constexpr size_t ROWS_PER_PART = 256;

bool export_flush(ExportOutput *output, GError **error)
{
    GString *pending = output->pending;
    if (fwrite(pending->str, 1, pending->len, stdout) != pending->len || fflush(stdout) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot write the export: %s",
                    g_strerror(errno));
        return false;
    }
    g_string_truncate(pending, 0);
    return true;
}

void export_write_header(ExportOutput *output, const Column *columns)
{
    if (output->format == EXPORT_CSV)
        row_append_csv_header(output->pending, columns);
}

static void append_arff(GString *out, const Column *columns, const Cell *row)
{
    for (size_t i = 0; columns[i].name; i++) {
        if (cell_is_null(&columns[i], &row[i]))
            g_string_append_c(out, '?');
        else
            cell_append(out, columns[i].type, &row[i]);
        g_string_append_c(out, columns[i + 1].name ? ',' : '\n');
    }
}

void export_append_row(ExportOutput *output, const Column *columns, const Cell *row)
{
    switch (output->format) {
    case EXPORT_CSV:
        row_append_csv(output->pending, columns, row);
        break;
    case EXPORT_JSONL:
        row_append_json(output->pending, columns, row);
        g_string_append_c(output->pending, '\n');
        break;
    case EXPORT_ARFF:
        append_arff(output->pending, columns, row);
        break;
    }
}

typedef struct {
    ExportFormat format;
    size_t count;
    ExportRow *append;
    const void *context;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn; /* the part to be written next */
    bool failed;
} Writing;

/* Parts are started in order, so the one whose turn it is has a thread. */
static bool write_part(size_t part, unsigned, void *context, GError **error)
{
    Writing *writing = context;
    g_autoptr(GString) text = g_string_new(nullptr);
    ExportOutput output = {writing->format, text};
    for (size_t i = part * ROWS_PER_PART; i < MIN((part + 1) * ROWS_PER_PART, writing->count); i++)
        writing->append(i, &output, writing->context);

    pthread_mutex_lock(&writing->lock);
    while (writing->turn != part && !writing->failed)
        pthread_cond_wait(&writing->turn_passed, &writing->lock);
    bool fails = !writing->failed && !export_flush(&output, error);
    writing->failed |= fails;
    writing->turn++;
    pthread_cond_broadcast(&writing->turn_passed);
    pthread_mutex_unlock(&writing->lock);
    return !fails;
}

bool export_write_rows(ExportOutput *output, size_t count, ExportRow *append, const void *context,
                       GError **error)
{
    Writing writing = {output->format,
                       count,
                       append,
                       context,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turn_passed = PTHREAD_COND_INITIALIZER};
    size_t parts = (count + ROWS_PER_PART - 1) / ROWS_PER_PART;
    return export_flush(output, error) && parallel_try(parts, write_part, &writing, error);
}
