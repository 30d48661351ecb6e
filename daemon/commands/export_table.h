/* The columns of `export sessions`, and a session's row. */
#pragma once

#include "daemon/classify/targets.h"
#include "daemon/commands/export_output.h"

/* The columns that stand first, except in ARFF: there a learner would take them for features. */
enum {
    EXPORT_DAY,
    EXPORT_VISITOR,
};

/* Read-only once made, so threads may share it. */
typedef struct ExportTable ExportTable;

/* `target` may be nullptr. */
ExportTable *export_table_new(const Target *target);
void export_table_free(ExportTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportTable, export_table_free)

/* A new row, whose visitor is left to the caller, or nullptr when the target skips the session. Its
 * texts are in the table or in `texts`. */
Cell *export_table_row(const ExportTable *table, const Question *question, GStringChunk *texts);

void export_table_write_header(const ExportTable *table, ExportOutput *output);
void export_table_append_row(const ExportTable *table, const Cell *row, ExportOutput *output);
