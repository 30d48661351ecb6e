#include "daemon/commands/export_output.h"

#include <errno.h>
#include <stdio.h>

constexpr unsigned FLUSH_BYTES = 64 << 10;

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

bool export_write_row(ExportOutput *output, const Column *columns, const Cell *row, GError **error)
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
    return output->pending->len < FLUSH_BYTES || export_flush(output, error);
}
