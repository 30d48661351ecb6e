/* Writes rows to standard output, a buffer at a time. */
#pragma once

#include "api/row.h"

typedef enum {
    EXPORT_CSV,
    EXPORT_JSONL,
    EXPORT_ARFF, /* for reals, and for texts that are one word and need no quotes */
} ExportFormat;

typedef struct {
    ExportFormat format;
    GString *pending;
} ExportOutput;

/* Not for ARFF, whose header needs more than columns tell. */
void export_write_header(ExportOutput *output, const Column *columns);

void export_append_row(ExportOutput *output, const Column *columns, const Cell *row);

/* Appends the row with this number. Several threads call it at once, each with its own output. */
typedef void ExportRow(size_t index, ExportOutput *output, const void *context);

/* Writes rows 0 up to count - 1, formatted on all cores. */
bool export_write_rows(ExportOutput *output, size_t count, ExportRow *append, const void *context,
                       GError **error);
bool export_flush(ExportOutput *output, GError **error);
