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

bool export_write_row(ExportOutput *output, const Column *columns, const Cell *row, GError **error);
bool export_flush(ExportOutput *output, GError **error);
